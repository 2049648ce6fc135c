package claim

import (
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/catalog"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/published"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/internal/text/document"
)

// results reads the list of results. Pins and controls have been read.
func (r reader) results(list document.Value) {
	for _, v := range list.List() {
		result := r.result(v)
		if result.Name != "" && slices.ContainsFunc(r.Results, func(other Result) bool { return other.Name == result.Name }) {
			v.Get("name").Problemf("an earlier result is also named %q", result.Name)
		}
		r.Results = append(r.Results, result)
	}
}

func (r reader) result(v document.Value) Result {
	v.Only("name", "from", "at", "column", "row", "match", "format", "published", "scale", "abs", "rel", "at_least", "at_most", "stated")
	name := v.Need("name")
	result := Result{Name: name.NonEmpty(), From: r.resultSource(v.Need("from"))}
	if strings.ContainsFunc(result.Name, unicode.IsControl) {
		name.Problemf("%q must not hold a control character", result.Name)
	}
	result.readPlace(v)
	result.readValue(v)
	if strings.IndexAny(result.Published, "<>≤≥") == 0 && result.AtLeast+result.AtMost == "" {
		r.warn(v.Get("published"), "is compared as text; to hold a number against it, add at_most or at_least")
	}
	if stated := v.Optional("stated"); stated.Exists() {
		result.Stated = r.quotation(stated, result)
	}
	return result
}

// resultSource refuses a file that the claim needs as it was, since a result's file is removed before the command.
func (r reader) resultSource(v document.Value) string {
	if text := v.Text(); text == claimpath.Stdout || text == claimpath.Stderr {
		return text
	}
	text := path(v, allFolders...)
	file, err := claimpath.Parse(text, allFolders...)
	if err != nil {
		return text
	}
	file.InArchive, file.Inner = false, ""
	holdsFile := func(other string) bool {
		p, err := claimpath.Parse(other, allFolders...)
		p.InArchive, p.Inner = false, ""
		return err == nil && p.Covers(file)
	}
	const removed = "%q is removed before the command, so that it is the command's own work; it cannot also be %s"
	switch {
	case file.Name == ".":
		v.Problemf("%q is a folder; name the file that holds the result", text)
	case slices.ContainsFunc(r.Pins, func(p Pin) bool { return holdsFile(p.Path) }):
		v.Problemf(removed, text, "pinned")
	case slices.ContainsFunc(r.Controls, func(c Control) bool { return c.Mutate != nil && holdsFile(c.Mutate.File) }):
		v.Problemf(removed, text, "what a control mutates")
	}
	return text
}

func (result *Result) readPlace(v document.Value) {
	at, column, row, match, named := v.Optional("at"), v.Optional("column"), v.Optional("row"), v.Optional("match"), v.Optional("format")
	result.At, result.Column, result.Match, result.Format = at.Text(), column.NonEmpty(), match.Text(), named.Text()
	if _, err := selector.Parse(result.At); err != nil && at.Kind() == '"' {
		at.Problemf("%v", err)
	}
	if _, err := span.Compile(result.Match); err != nil && match.Kind() == '"' {
		match.Problemf("%v", err)
	}
	for _, cell := range row.Members() {
		if result.Row == nil {
			result.Row = map[string]string{}
		}
		result.Row[cell.Key()] = string(cell.Raw())
		if cell.Kind() != '0' {
			result.Row[cell.Key()] = cell.Text()
		}
	}
	switch {
	case v.Kind() == '{' && !at.Exists() && !column.Exists() && !match.Exists():
		v.Problemf(`needs a place: at, column or match, such as "match": "^mean (\\S+)$"`)
	case at.Exists() && column.Exists():
		column.Problemf("selects in a table, and at in JSON; give only one of them")
	case row.Exists() && !column.Exists():
		row.Problemf("goes only with column")
	case row.Kind() == '{' && len(result.Row) == 0:
		row.Problemf(`must name a cell of the row, such as {"case": "large"}`)
	case named.Kind() == '"':
		result.checkFormat(named)
	}
}

func (result *Result) checkFormat(v document.Value) {
	switch shape := catalog.Named(result.Format).Shape; {
	case shape == "":
		var known []string
		for _, entry := range catalog.Entries() {
			known = append(known, entry.Name)
		}
		v.Problemf("unknown format %q%s", result.Format, document.Suggest(result.Format, known))
	case shape == format.Archive:
		v.Problemf("%s holds files, not values; name one in from, as ARCHIVE//name, and give that one's format", result.Format)
	case result.At != "" && shape != format.Values:
		v.Problemf("%s has no values for at to select", result.Format)
	case result.Column != "" && shape != format.Table && !catalog.Named(result.Format).Columns:
		v.Problemf("%s has no columns", result.Format)
	case result.At == "" && result.Column == "" && shape == format.Values:
		v.Problemf("the values of %s are selected with at", result.Format)
	case shape != format.Values && shape != format.Table && shape != format.Text:
		v.Problemf("%s has no values to select", result.Format)
	}
}

func (result *Result) readValue(v document.Value) {
	value := v.Optional("published")
	if value.Kind() == '0' {
		value.Problemf(`must be a string, "%s", so that no tool drops a digit of it`, value.Raw())
	} else {
		result.Published = value.NonEmpty()
	}
	result.Scale, result.Abs, result.Rel = number(v.Optional("scale")), number(v.Optional("abs")), number(v.Optional("rel"))
	result.AtLeast, result.AtMost = number(v.Optional("at_least")), number(v.Optional("at_most"))
	bounded := v.Optional("at_least").Exists() || v.Optional("at_most").Exists()
	if v.Kind() == '{' && !value.Exists() && !bounded {
		value.Problemf("is missing: a result needs published, at_least or at_most")
	}
	if decimal.Equal([]byte(result.Scale), []byte("0")) {
		v.Get("scale").Problemf("must not be 0, which makes every number the same")
	}
	for _, key := range []string{"abs", "rel"} {
		switch tolerance := v.Optional(key); {
		case tolerance.Kind() != '0':
		case decimal.Negative(tolerance.Raw()):
			tolerance.Problemf("must not be below 0")
		case bounded && !value.Exists():
			tolerance.Problemf("goes only with published")
		}
	}
	needsNumber := result.Abs+result.Rel != "" || result.Scale != "" && !bounded
	if _, numeric := published.Number(result.Published); needsNumber && !numeric && result.Published != "" {
		value.Problemf("%q is not a number, which scale, abs and rel need", result.Published)
	}
	least, hasLeast := new(big.Rat).SetString(result.AtLeast)
	most, hasMost := new(big.Rat).SetString(result.AtMost)
	if hasLeast && hasMost && least.Cmp(most) > 0 {
		v.Get("at_most").Problemf("is below at_least, so no number could agree")
	}
}

// number reads a number and returns it as written, since a float would lose digits.
func number(v document.Value) string {
	v.Float()
	if v.Kind() != '0' {
		return ""
	}
	text, ok := published.Number(string(v.Raw()))
	if !ok {
		v.Problemf("must be a number of ordinary size")
	}
	return text
}

func (r reader) quotation(v document.Value, result Result) *Quotation {
	v.Only("file", "text")
	text := v.Need("text")
	q := &Quotation{File: committedPath(v.Need("file")), Text: text.NonEmpty()}
	if result.Published != "" && q.Text != "" && !published.Stands(result.Published, q.Text) {
		r.warn(text, "does not hold the published value, "+result.Published+", so the claim will be DRIFT")
	}
	return q
}

// reads returns nil only if the list is absent: an empty one allows no file.
func reads(v document.Value) []string {
	if !v.Exists() {
		return nil
	}
	return append([]string{}, document.Each(v, func(item document.Value) string {
		text := path(item, claimpath.Checkout)
		if p, err := claimpath.Parse(text, claimpath.Checkout); err == nil && p.InArchive {
			item.Problemf("%q reaches into an archive; name the archive itself", text)
		}
		return text
	})...)
}
