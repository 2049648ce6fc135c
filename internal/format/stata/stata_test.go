package stata_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

const oneAndAHalf, missing, missingB = "\x00\x00\x00\x00\x00\x00\xf8\x3f", "\x00\x00\x00\x00\x00\x00\xe0\x7f", "\x00\x00\x00\x00\x00\x02\xe0\x7f"

func replaced(file []byte, old, replacement string) []byte {
	return bytes.Replace(file, []byte(old), []byte(replacement), 1)
}

func TestDataset(t *testing.T) {
	file := typedtest.File(t, "reference.dta")
	note := "<ch>\x05\x01\x00\x00_dta" + strings.Repeat("\x00", 125) + "note1" + strings.Repeat("\x00", 124) + "ok\x00</ch>"
	equal := typedtest.Files(t, "equal-*")
	equal["another display format"] = replaced(file, "%10.0g", "%12.3f")
	formattest.Run(t, formattest.Suite{
		Format: "dta", File: file, Equal: equal,
		Changed: map[string][]byte{
			"$.columns.score[0]": typedtest.File(t, "changed-value.dta"), "$.value_labels.arm": typedtest.File(t, "changed-baseline.dta"),
			"$.schema[5].time": typedtest.File(t, "changed-unit.dta"), "$.columns.score[1]": replaced(file, missing, missingB),
			"_dta[note1]": replaced(file, "</characteristics>", note+"</characteristics>"),
		},
		Invalid: map[string][]byte{
			"cut short": file[:len(file)-1], "not a Stata file": []byte("score\n1.5\n"), "bytes follow": append(bytes.Clone(file), 0),
			"lacks </data>": replaced(file, "<N>\x03", "<N>\x02"), "lacks a long string": replaced(equal["equal-118-long.dta"], "GSO\x04", "GSO\x05"),
		},
		Excessive: map[string][]byte{"release 121": replaced(file, "118", "121"), "before Stata 8": []byte("\x6e\x02\x01\x00")},
		LeftOut:   typedtest.Outside(t, file, oneAndAHalf, missing, "A trial", "Points", "control", "café", "score", "</stata_dta>"),
	})
}

func TestMissingValuesKeepTheirLetters(t *testing.T) {
	view, err := typedtest.View(t, "dta", replaced(typedtest.File(t, "reference.dta"), oneAndAHalf, missingB))
	if err != nil || !strings.Contains(view, `"score":[".b",null,`) {
		t.Errorf("got %s, %v", view, err)
	}
}

func TestAgreesWithPandas(t *testing.T) { typedtest.AgreesWithReader(t, "dta", "*") }

func TestIsRecognized(t *testing.T) { typedtest.Recognized(t, "dta", typedtest.Files(t, "*.dta")) }

func FuzzView(f *testing.F) { typedtest.Fuzz(f, "dta", "*.dta") }
