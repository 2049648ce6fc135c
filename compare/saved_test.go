package compare_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/testutil/utf16test"
	"github.com/recheck/recheck/policy"
)

// A file as people and spreadsheets save it matches the clean one, or the first
// finding names the cause.
func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := map[string]string{"t.csv": "name,area\ncafé au lait,1234.5\n", "r.json": "{\n\"name\": \"café au lait\"\n}\n"}
	p := &policy.Policy{Vary: []policy.Vary{{Place: policy.Place{File: []string{"t.csv"}, Column: []string{"area"}}, As: policy.Number, Rel: "1e-9"}}}
	replacing := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	for _, c := range []struct {
		files string
		save  func(string) string
		cause string // "" if they match
	}{
		{"t.csv r.json", replacing("\n", "\r\n"), ""},
		{"t.csv r.json", replacing("\n", "\r"), ""},
		{"t.csv r.json", func(text string) string { return "\ufeff" + text + "\n\n" }, ""},
		{"t.csv r.json", utf16test.Windows, ""},
		{"t.csv", replacing(",", ";", ".", ","), ""},
		{"t.csv", replacing(",", "\t", "1234.5", `"1.2345E+03"`), ""},
		{"t.csv r.json", replacing("é", "e\u0301"), "composed differently"},
		{"t.csv r.json", replacing("é ", "é\u00a0"), "U+00A0"},
		{"t.csv r.json", replacing("lait", "lait "), "only spaces differ"},
		{"t.csv r.json", replacing("é", "\xe9"), "UTF-8"},
		{"t.csv", replacing("area", "Area"), `spells it "Area"`},
		{"t.csv", replacing(",", ", "), `spells it " area"`},
		{"t.csv", replacing(",", "|"), "between commas, tabs or semicolons"},
		{"t.csv", replacing("1234.5", `"1,234.5"`), `"1,234.5", which is not a finite number`},
		{"t.csv", func(string) string { return "name,area\n" }, "no rows below the header"},
		{"t.csv", func(string) string { return "" }, "the file is empty"},
	} {
		for changed := range strings.FieldsSeq(c.files) {
			reference, candidate := fstest.MapFS{}, fstest.MapFS{}
			for name, text := range clean {
				reference[name], candidate[name] = &fstest.MapFile{Data: []byte(text)}, &fstest.MapFile{Data: []byte(text)}
			}
			candidate[changed].Data = []byte(c.save(clean[changed]))
			result, err := compare.Run(t.Context(), compare.Side{Files: reference}, compare.Side{Files: candidate}, p, compare.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if (result.Verdict == compare.Match) != (c.cause == "") || c.cause != "" && !strings.Contains(result.Findings[0].Message, c.cause) {
				t.Errorf("%q is %s with %+v, want the cause %q", candidate[changed].Data, result.Verdict, result.Findings, c.cause)
			}
		}
	}
}
