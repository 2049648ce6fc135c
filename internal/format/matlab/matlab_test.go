package matlab_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

func TestVariables(t *testing.T) {
	file, packed := typedtest.File(t, "reference.mat"), typedtest.File(t, "equal-packed.mat")
	spoiled := bytes.Clone(packed)
	spoiled[len(spoiled)-1] ^= 1
	formattest.Run(t, formattest.Suite{
		Format: "mat", File: file,
		Equal: map[string][]byte{"compressed, in another order": packed, "another time": bytes.Replace(file, []byte("Created on"), []byte("Written on"), 1)},
		Changed: map[string][]byte{
			"$.fit.data[1]": typedtest.File(t, "changed-value.mat"), "$.fit.shape": typedtest.File(t, "changed-shape.mat"),
			"$.fit.type": typedtest.File(t, "changed-class.mat"), "$.unit.data[0]": bytes.Replace(file, []byte("mV"), []byte("uV"), 1),
		},
		Invalid:   map[string][]byte{"lies outside the file": file[:len(file)-1], "not a MATLAB file": []byte("fit\n1.5\n"), "checksum": spoiled},
		Excessive: map[string][]byte{"twice": append(bytes.Clone(file), file[128:]...)},
		LeftOut:   typedtest.Outside(t, file, "\x00\x00\x00\x00\x00\x00\xf8\x3f", "fit", "unit", "mV"),
	})
}

func TestVersion4(t *testing.T) {
	file := typedtest.File(t, "equal-4.mat")
	formattest.Run(t, formattest.Suite{
		Format: "mat", File: file, Equal: map[string][]byte{"version 5": typedtest.File(t, "reference.mat")},
		Changed:   map[string][]byte{"$.fit.data[1]": typedtest.File(t, "changed-value.mat"), "$.unit.data[0]": bytes.Replace(file, []byte("mV"), []byte("uV"), 1)},
		Invalid:   map[string][]byte{"lies outside the file": file[:len(file)-1]},
		Excessive: map[string][]byte{"version 4": typedtest.File(t, "sparse-4.mat")},
		LeftOut:   typedtest.Outside(t, file, string(file[:32]), "unit", "mV"),
	})
	// MATLAB itself stores a text as doubles, and this file is big-endian too.
	text := "\x00\x00\x03\xe9\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x02x\x00" + "\x40\x50\x40\x00\x00\x00\x00\x00"
	if view, err := typedtest.View(t, "mat", []byte(text)); err != nil || view != `{"x":{"shape":[1,1],"type":"char","data":["A"]}}` {
		t.Errorf("got %s, %v", view, err)
	}
}

// MATLAB stores whole doubles in the narrowest type that holds them, and this file is big-endian too.
func TestNumbersAreOfTheirClassHoweverTheyAreStored(t *testing.T) {
	file := strings.Repeat(" ", 124) + "\x01\x00MI" + "\x00\x00\x00\x0e\x00\x00\x00\x30" + "\x00\x00\x00\x06\x00\x00\x00\x08\x00\x00\x00\x06\x00\x00\x00\x00" +
		"\x00\x00\x00\x05\x00\x00\x00\x08\x00\x00\x00\x01\x00\x00\x00\x02" + "\x00\x01\x00\x01x\x00\x00\x00" + "\x00\x04\x00\x03\xff\xfe\x01\x00"
	if view, err := typedtest.View(t, "mat", []byte(file)); err != nil || view != `{"x":{"shape":[1,2],"type":"float64","data":[-2.0,256.0]}}` {
		t.Errorf("got %s, %v", view, err)
	}
}

func TestVersion73LeavesOutOnlyItsTime(t *testing.T) {
	typedtest.SameViews(t, "mat", "hdf5-monday.mat", "hdf5-tuesday.mat")
	if view, err := typedtest.View(t, "mat", typedtest.File(t, "hdf5-other.mat")); err != nil || !strings.Contains(view, `"data":[2.5`) {
		t.Errorf("got %s, %v", view, err)
	}
}

func TestEdits(t *testing.T) {
	for name, count := range map[string]int{"reference.mat": 5, "equal-packed.mat": 5, "equal-4.mat": 5, "types-4.mat": 3, "types.mat": 41, "hdf5-other.mat": 1} {
		t.Run(name, func(t *testing.T) { typedtest.Edits(t, "mat", typedtest.File(t, name), count) })
	}
}

func TestAgreesWithSciPy(t *testing.T) { typedtest.AgreesWithReader(t, "mat", "*") }

func TestIsRecognized(t *testing.T) {
	typedtest.Recognized(t, "mat", typedtest.Files(t, "[rteh]*.mat"))
}

func FuzzView(f *testing.F) { typedtest.Fuzz(f, "mat", "[rte]*.mat") }
