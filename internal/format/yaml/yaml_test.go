package yaml_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
	"github.com/recheck/recheck/internal/testutil/utf16test"
)

func TestYAML(t *testing.T) {
	const file = "fit: {beta: [1, 2.5], name: ab}\ncopy: {beta: [1, 2.5], name: cd}"
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	formattest.Run(t, formattest.Suite{
		Format: "yaml", File: []byte(file),
		Equal: formattest.Texts(map[string]string{
			"block style, comments and order": "# a fit\ncopy:\n  name: 'cd'\n  beta:\n  - 1\n  - 2.50\nfit:\n  beta: [0x1, +25e-1]\n  name: \"ab\"\n",
			"an anchor and a merge":           "---\nfit: &base {beta: [1, 2.5], name: ab}\ncopy: {<<: *base, name: cd}\n",
			"UTF-16 from Windows":             utf16test.Windows(file),
		}),
		Changed: formattest.Texts(map[string]string{
			"$.fit.beta[1]": strings.Replace(file, "2.5", "2.5000000000000000001", 1),
			"$.fit.beta[0]": strings.Replace(file, "[1,", "[1.0,", 1),
			"$.fit.name":    strings.Replace(file, "ab", "!label ab", 1),
			"---":           file + "\n---\nmore",
		}),
		Invalid:   formattest.Texts(map[string]string{`line 3: duplicate key "fit"`: file + "\nfit: 1", "unknown anchor": "a: *b"}),
		Excessive: formattest.Texts(map[string]string{"aliases expand": bomb, "nesting depth": "&a [*a]"}),
	})
}

func TestViewsKeepTypesApart(t *testing.T) {
	for text, want := range map[string]string{
		"[1, '1', 1., ~, 'null', True, -.INF, .nan]":    `[1,"1",1.0,null,"null",true,-Infinity,NaN]`,
		"[123456789012345678901234567890, 0o17, 1_000]": `[123456789012345678901234567890,15,1000]`,
		"[.5, -00.10e3, !!float 3, 2024-01-02]":         `[0.5,-0.10e3,3.0,"2024-01-02"]`,
		"[no, 'no', !!null x, !a [1]]":                  `[{"!!bool":"no"},"no",{"!!null":"x"},{"!a":[1]}]`,
		"{1: a, '1': b, '!!int 1': c, '---': d}":        `{"!!int 1":"a","1":"b","!!str \"!!int 1\"":"c","!!str \"---\"":"d"}`,
		"a\n---\nb":                                     `{"---":["a","b"]}`,
		"# nothing":                                     `{"---":[]}`,
	} {
		view, err := all.Named("yaml").Open(t.Context(), format.Source{Reader: strings.NewReader(text), MaxDepth: 10, MaxBytes: 1000})
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got, _ := io.ReadAll(view); string(got) != want {
			t.Errorf("%s is seen as %s, want %s", text, got, want)
		}
	}
}

func FuzzView(f *testing.F) {
	typedtest.FuzzTexts(f, "yaml", "a: &x {b: [1.5e3, 0x1f, ~, .inf], ? [1] : !t y}\nc: {<<: *x}\n---\n- !!binary AA==\n- |\n  t\n")
}
