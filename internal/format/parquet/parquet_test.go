package parquet_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

const oneAndAHalf = "\x00\x00\x00\x00\x00\x00\xf8\x3f"

func TestTable(t *testing.T) {
	file, summed := typedtest.File(t, "reference.parquet"), typedtest.File(t, "equal-lz4.parquet")
	summed[bytes.Index(summed, []byte("\xf8\x3f"))] ^= 1
	formattest.Run(t, formattest.Suite{
		Format: "parquet", File: file, Equal: typedtest.Files(t, "equal-*"),
		Changed: map[string][]byte{
			"$.columns.score[0]": typedtest.File(t, "changed-value.parquet"),
			"$.columns.score[1]": typedtest.File(t, "changed-null.parquet"),
			"$.fields.when.type": typedtest.File(t, "changed-zone.parquet"),
			"$.metadata.unit":    typedtest.File(t, "changed-metadata.parquet"),
			"$.schema[0].type":   typedtest.File(t, "changed-type.parquet"),
		},
		Invalid: map[string][]byte{
			"does not end with its footer": file[:len(file)-1], "not a Parquet file": []byte("score\n1.5\n"), "fails its checksum": summed,
			"ends before its values": bytes.Replace(file, []byte("\x02\x00\x00\x00cd"), []byte("\x03\x00\x00\x00cd"), 1),
		},
		Excessive: map[string][]byte{"what the file expands to": typedtest.File(t, "excessive.parquet")},
		LeftOut:   typedtest.Outside(t, file, "PAR1", oneAndAHalf, "\x02\x00\x00\x00ab\x02\x00\x00\x00cd", "score"),
	})
}

func TestAgreesWithArrow(t *testing.T) { typedtest.AgreesWithReader(t, "parquet", "*") }

func TestIsRecognized(t *testing.T) {
	typedtest.Recognized(t, "parquet", typedtest.Files(t, "*.parquet"))
}

func TestKeepsWhatOnlyTheMetadataSays(t *testing.T) {
	for name, wanted := range map[string][]string{
		"frame.parquet":       {`"ordered_categories":["low","high"]`, `"start":0`, `"type":"duration[`},
		"frame-order.parquet": {`"ordered_categories":["high","low"]`},
		"frame-index.parquet": {`"start":5`},
		"types.parquet":       {`"type":"list<list<int64>>"`, `"type":"decimal(20,2)"`, `[-1.25,0.05,null]`, `"type":"timestamp[us]"`},
	} {
		view, err := typedtest.View(t, "parquet", typedtest.File(t, name))
		if err != nil || strings.Contains(view, "version") || strings.Contains(view, "ARROW") {
			t.Errorf("%s: %v, or the writer's version is in %s", name, err, view)
		}
		for _, text := range wanted {
			if !strings.Contains(view, text) {
				t.Errorf("%s: no %s in %s", name, text, view)
			}
		}
	}
}

func TestChangesOneNumber(t *testing.T) {
	typedtest.Edits(t, "parquet", typedtest.File(t, "equal-version-2.parquet"), 1)
	typedtest.Edits(t, "parquet", typedtest.File(t, "types.parquet"), 9)
}

func FuzzView(f *testing.F) { typedtest.Fuzz(f, "parquet", "*.parquet") }
