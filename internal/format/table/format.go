package table

import "github.com/recheck/recheck/internal/format"

func init() {
	format.Register(&format.Format{
		Name: "csv", Shape: format.Table, Suffixes: []string{".csv", ".tsv"},
		Open: format.OpenText, Native: true, Verbatim: true,
		Damages: []format.Damage{{Label: "an unclosed quote", Append: "\n\"x"}},
	})
}
