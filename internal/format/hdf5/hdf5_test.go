package hdf5_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
	"github.com/recheck/recheck/policy"
)

const oneAndAHalf = "\x00\x00\x00\x00\x00\x00\xf8\x3f"

func TestFile(t *testing.T) {
	file, summed := typedtest.File(t, "reference.h5"), typedtest.File(t, "equal-latest.h5")
	formattest.Run(t, formattest.Suite{
		Format: "hdf5", File: file, Equal: typedtest.Files(t, "equal-*"),
		Changed: map[string][]byte{
			"$.members.signal.data[0]":              typedtest.File(t, "changed-value.h5"),
			"$.members.signal.attributes.unit.data": typedtest.File(t, "changed-unit.h5"),
			"$.members.signal.type":                 typedtest.File(t, "changed-type.h5"),
			"trailing":                              append(bytes.Clone(file), "more"...),
		},
		Invalid: map[string][]byte{
			"cut short": file[:len(file)-1], "not an HDF5 file": []byte("signal\n1.5\n"),
			"OHDR fails its checksum":         bytes.Replace(summed, []byte("mV"), []byte("uV"), 1),
			"unpacked: it fails its checksum": bytes.Replace(summed, []byte("\x3f\xf8\x00"), []byte("\x3f\xf9\x00"), 1),
		},
		Excessive: map[string][]byte{
			"what the file expands to": typedtest.File(t, "excessive.h5"),
			"scale-offset":             typedtest.File(t, "unknown-filter.h5"),
			"stored in other files":    typedtest.File(t, "external.h5"),
		},
		LeftOut: typedtest.Outside(t, file, "\x89HDF", oneAndAHalf, "signal", "unit", "mV"),
	})
}

// With each of these bits flipped, h5py reads zeros for a chunk, finds no dataset, or gives an attribute or a fill value another meaning.
func TestKeysAndLengthsAreChecked(t *testing.T) {
	const firstKey, chunkEntry = 24, 40
	for _, c := range []struct {
		near   string
		offset int
		bit    byte
		want   string
	}{
		{"TREE\x01", firstKey + 24, 4, "a chunk is not where its keys lead"},
		{"TREE\x01", firstKey + 2*chunkEntry + 8, 1, "keys"},
		{"TREE\x00", firstKey + 16, 8, `the name "d" is not where its keys lead`},
		{"\x05\x00\x08\x00\x01\x00\x00\x00\x02", 11, 2, "a fill value has impossible settings"},
		{"HEAP", 17, 1, "is damaged"},
		{"units", -6, 2, "is damaged"},
		{"units", -6, 1, "is not of the length that is given for it"},
	} {
		file := typedtest.File(t, "keys.h5")
		file[bytes.Index(file, []byte(c.near))+c.offset] ^= c.bit
		if _, err := typedtest.View(t, "hdf5", file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestALayoutOfVersion2GivesTheSameView(t *testing.T) {
	file := typedtest.File(t, "reference.h5")
	want, _ := typedtest.View(t, "hdf5", file)
	const start = "\x08\x00\x18\x00\x00\x00\x00\x00"
	layout := file[bytes.Index(file, []byte(start+"\x03\x01"))+len(start):]
	copy(layout, "\x02\x02\x01\x00\x00\x00\x00\x00"+string(layout[2:10])+"\x02\x00\x00\x00\x03\x00\x00\x00")
	if got, err := typedtest.View(t, "hdf5", file); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestASparseArrayIsCompared(t *testing.T) {
	file := typedtest.File(t, "sparse.h5")
	side := compare.Side{Files: fstest.MapFS{"file": {Data: file}}}
	report, err := compare.Run(t.Context(), side, side, &policy.Policy{Formats: map[string]policy.Format{"file": "hdf5"}}, compare.Options{})
	if err != nil || report.Verdict != compare.Match {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestAgreesWithH5py(t *testing.T) { typedtest.AgreesWithReader(t, "hdf5", "*") }

func TestOldAndNewStructuresGiveOneView(t *testing.T) {
	typedtest.SameViews(t, "hdf5", "types-earliest.h5", "types-latest.h5")
}

func TestIsRecognized(t *testing.T) { typedtest.Recognized(t, "hdf5", typedtest.Files(t, "equal-*")) }

func FuzzView(f *testing.F) { typedtest.Fuzz(f, "hdf5", "[retkp]*.h5") }

func TestEdits(t *testing.T) {
	for name, count := range map[string]int{"reference.h5": 5, "equal-chunked.h5": 5, "equal-latest.h5": 0} {
		t.Run(name, func(t *testing.T) { typedtest.Edits(t, "hdf5", typedtest.File(t, name), count) })
	}
}
