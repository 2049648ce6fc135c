package controls

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/decimal"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// neighbours returns texts that differ from text in one letter or digit, and so
// are likely to suit whatever pattern or layout it does. The last places come first.
func neighbours(text string) []string {
	const fromEachEnd = 24
	var near []string
	for i := len(text) - 1; i >= 0; i-- {
		if i >= fromEachEnd && i < len(text)-fromEachEnd {
			i = fromEachEnd
			continue
		}
		for _, c := range []byte{text[i] + 1, text[i] - 1} {
			if charClass(c) != 0 && charClass(c) == charClass(text[i]) {
				near = append(near, text[:i]+string(c)+text[i+1:])
			}
		}
	}
	return near
}

// charClass numbers the range that c is in, or is 0. The letters are split so that a hex digit stays one.
func charClass(c byte) int {
	return 1 + slices.IndexFunc([]string{"09", "af", "gz", "AF", "GZ"}, func(r string) bool { return r[0] <= c && c <= r[1] })
}

// lengthened repeats the last character.
func lengthened(text string) string {
	_, size := utf8.DecodeLastRuneInString(text)
	return text + text[len(text)-size:]
}

// others returns texts that v could have in place of its own, the nearest first.
func (v *value) others() []string {
	switch v.kind() {
	case '"':
		return append(neighbours(v.text), lengthened(v.text), v.text+"x", v.text+"1", "x", "1")
	case '0':
		return append(neighbours(v.text), "1", "2")
	case 't':
		return []string{"false"}
	case 'f':
		return []string{"true"}
	default:
		return []string{"0"}
	}
}

// number returns text as package decimal reads it.
func (v *value) number(text string) []byte {
	if v.doc.semicolon {
		text = strings.Replace(text, ",", ".", 1)
	}
	return []byte(text)
}

// canTake reports whether text can be written in the value's place, and means something else.
func (v *value) canTake(text string) bool {
	if text == "" || v.rigid || text == v.text || v.isContainer() || decimal.Equal(v.number(text), v.number(v.text)) {
		return false
	}
	if v.kind() != '"' {
		_, err := strictjson.Canonical([]byte(text), strictjson.Options{})
		return err == nil && (v.kind() != '0' || decimal.Valid([]byte(text)))
	}
	return v.row == nil || v.spelling == inCSVQuote || v.doc.semicolon && !strings.ContainsAny(text, ";\"") ||
		!strings.ContainsAny(text, ",\t\"")
}

// changeOne gives the first value of a group another meaning, and its copies the
// same if they can take it. The patterns of the rule, or else of all rules, select
// the same as before.
func (v *variant) changeOne(group []*value, r *rule) error {
	first := group[0]
	if first.isContainer() {
		edits := make([]edit, len(group))
		for i, tied := range group {
			edits[i] = tied.node.grow()
		}
		return v.edit(edits...)
	}
	for _, text := range first.others() {
		if !first.canTake(text) {
			continue
		}
		edits := setAll(slices.DeleteFunc(slices.Clone(group), func(tied *value) bool { return !tied.canTake(text) }), text)
		if r == nil && v.fits(edits) || r != nil && r.keeps(edits) {
			return v.edit(edits...)
		}
	}
	return inapplicable("its place admits no other value")
}

// keeps reports whether the rule's patterns still select the first edit's value.
func (r *rule) keeps(edits []edit) bool {
	changed := edits[0]
	edits = slices.DeleteFunc(slices.SortedFunc(slices.Values(edits), edit.compare), func(e edit) bool { return e.doc != changed.doc })
	return !slices.ContainsFunc(changed.doc.lists, func(l *list) bool { return l.rule == r && !l.keeps(changed, edits) })
}
