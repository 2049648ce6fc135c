package npy_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/npy"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
	"github.com/recheck/recheck/policy"
)

func TestArray(t *testing.T) {
	array := func(dtype, shape, data string) []byte {
		file, err := npy.Encode([]byte(`{"dtype":"` + dtype + `","shape":[` + shape + `],"data":[` + data + `]}`))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	file := array("<f8", "2,2", "1,2,3,4")
	formattest.Run(t, formattest.Suite{
		Format: "npy", File: file,
		Equal:   map[string][]byte{"column-major": bytes.Replace(array("<f8", "2,2", "1,3,2,4"), []byte("False"), []byte("True "), 1)},
		Changed: map[string][]byte{"$.data[3]": array("<f8", "2,2", "1,2,3,5"), "$.shape": array("<f8", "4", "1,2,3,4"), "$.dtype": array("<f4", "2,2", "1,2,3,4")},
		Invalid: map[string][]byte{
			"ends inside the npy data": file[:len(file)-1], "not an npy file": []byte("a text that is long enough"),
			"the file ends inside": bytes.Replace(array("<f8", "100000,100000", "1"), []byte("False"), []byte("True "), 1),
			"trailing bytes":       slices.Concat(file, []byte("x")), "ends inside the npy header": slices.Concat(file, file[:20]),
		},
		// The header's minor version, and the white space that pads it.
		LeftOut: func(offset int) bool { return offset == 7 || file[offset] == '\n' },
		Excessive: map[string][]byte{
			"more than 2^40 elements": array("<f8", "10000000,10000000", "1"),
		},
	})
	t.Run("several arrays in one file", func(t *testing.T) {
		last := array("<i4", "2", "5,6")
		several := slices.Concat(file, file, last)
		formattest.Run(t, formattest.Suite{
			Format: "npy", File: several,
			Changed: map[string][]byte{"$.more[1].data[1]": slices.Concat(file, file, array("<i4", "2", "5,7")), "$.more": file},
			LeftOut: func(offset int) bool { return offset%len(file) == 7 || several[offset] == '\n' },
		})
	})
}

// A control may stand an altered view in for a file. Evidence may not.
func TestAViewIsNoArray(t *testing.T) {
	side := compare.Side{Files: fstest.MapFS{"a": {Data: []byte(engine.ViewMarker + `{"dtype":"<f8","shape":[1],"data":[1.0]}`)}}}
	report, err := compare.Run(t.Context(), side, side, &policy.Policy{Formats: map[string]policy.Format{"a": policy.NPY}}, compare.Options{Controls: true})
	if err != nil || report.Verdict != compare.Invalid || !strings.Contains(report.Findings[0].Message, "not an npy file") {
		t.Errorf("got %+v, %v", report, err)
	}
}

func FuzzView(f *testing.F) {
	file := func(header, data string) string {
		return "\x93NUMPY\x01\x00" + string(rune(len(header))) + "\x00" + header + data
	}
	typedtest.FuzzTexts(f, "npy",
		file("{'descr': '>f2', 'fortran_order': True, 'shape': (2, 2), }\n", "01234567"),
		file("{'descr': '<U1', 'fortran_order': False, 'shape': (), }\n", "a\x00\x00\x00"))
}
