package netcdf_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

func TestClassic(t *testing.T) {
	file := typedtest.File(t, "reference.nc")
	equal := typedtest.Files(t, "equal-*")
	equal["rounded up"] = append(bytes.Clone(file), make([]byte, 100)...)
	formattest.Run(t, formattest.Suite{
		Format: "netcdf", File: file, Equal: equal,
		Changed: map[string][]byte{
			"$.members.heat.data[3]":               typedtest.File(t, "changed-value.nc"),
			"$.members.heat.attributes.units.data": typedtest.File(t, "changed-units.nc"),
			"$.members.heat.dimensions[1]":         typedtest.File(t, "changed-axis.nc"),
			"trailing":                             append(bytes.Clone(file), "more"...),
		},
		Invalid:   map[string][]byte{"cut short": file[:len(file)-1], "ends inside the NetCDF header": file[:50], "not a NetCDF file": []byte("heat\n1.5\n")},
		Excessive: map[string][]byte{"what the file expands to": append([]byte("CDF\x01\x7f\xff\xff\xff"), file[8:]...)},
		LeftOut:   typedtest.Outside(t, file, "CDF\x01\x00\x00\x00\x02", "\x3f\xf8\x00\x00\x00\x00\x00\x00", "a run", "heat", "time", "abcd", "\xff\xfc\x00\x05\x00\x06"),
	})
}

func TestVersion4(t *testing.T) {
	typedtest.SameViews(t, "netcdf", "four.nc", "four-packed.nc")
	view, err := typedtest.View(t, "netcdf", typedtest.File(t, "four.nc"))
	if err != nil || strings.Contains(view, "_NCProperties") {
		t.Errorf("%v, or the library's version is in %s", err, view)
	}
	if other, err := typedtest.View(t, "netcdf", typedtest.File(t, "four-axis.nc")); err != nil || other == view {
		t.Errorf("%v, or another dimension of the same length is not found", err)
	}
}

func TestOrderOfDefinitionIsLeftOut(t *testing.T) {
	typedtest.SameViews(t, "netcdf", "defined.nc", "defined-order.nc")
}

func TestFillingMattersOnlyWhereItHidesAValue(t *testing.T) {
	typedtest.SameViews(t, "netcdf", "defined-small.nc", "defined-small-unfilled.nc")
	for name, want := range map[string]bool{"defined.nc": true, "defined-unfilled.nc": false} {
		if view, err := typedtest.View(t, "netcdf", typedtest.File(t, name)); err != nil || strings.Contains(view, `"missing":255`) != want {
			t.Errorf("%s: got %s, %v", name, view, err)
		}
	}
}

func TestAgreesWithNetCDF4(t *testing.T) { typedtest.AgreesWithReader(t, "netcdf", "*") }

func TestIsRecognized(t *testing.T) {
	typedtest.Recognized(t, "netcdf", typedtest.Files(t, "[re]*.nc"))
}

func FuzzView(f *testing.F) { typedtest.Fuzz(f, "netcdf", "[reo]*.nc") }

func TestEdits(t *testing.T) {
	for name, count := range map[string]int{"reference.nc": 8, "one-record-variable.nc": 9, "four.nc": 8, "four-packed.nc": 8} {
		t.Run(name, func(t *testing.T) { typedtest.Edits(t, "netcdf", typedtest.File(t, name), count) })
	}
}
