package hdf5_test

import (
	"bytes"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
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

func TestAgreesWithH5py(t *testing.T) { typedtest.AgreesWithReader(t, "hdf5", "*") }

func TestOldAndNewStructuresGiveOneView(t *testing.T) {
	typedtest.SameViews(t, "hdf5", "types-earliest.h5", "types-latest.h5")
}

func TestIsRecognized(t *testing.T) { typedtest.Recognized(t, "hdf5", typedtest.Files(t, "equal-*")) }

func FuzzView(f *testing.F) { typedtest.Fuzz(f, "hdf5", "[ret]*.h5") }
