package engine

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/recheck/recheck/internal/testutil/utf16test"
)

// The model holds a value as one of these, a string, a bool, nil or []any.
type (
	integer int
	tenths  int
	object  map[string]any
)

type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// value draws from few values, so that near misses are common.
func (g generator) value(depth int) any {
	switch n := g.IntN(5 + 3*min(1, depth)); n {
	case 0:
		return integer(g.IntN(3))
	case 1:
		return tenths(pick(g, -10, 0, 10, 15, 20))
	case 2:
		return pick(g, "", "1", "t", "é\"\\\n😀", "vary[0]", strings.Repeat("long", 80))
	case 3:
		return g.IntN(2) == 0
	case 4:
		return nil
	case 5:
		list := []any{}
		for range g.IntN(4) {
			list = append(list, g.value(depth-1))
		}
		return list
	}
	fields := object{}
	for range g.IntN(4) {
		fields[pick(g, "t", "k", "", "é", "a key of some length")] = g.value(depth - 1)
	}
	return fields
}

// write serialises a value in a random layout.
func (g generator) write(v any) string {
	var items []string
	space := func() string { return pick(g, "", "", " ", "\n", "\r\n\t") }
	switch v := v.(type) {
	case nil:
		return "null"
	case tenths:
		return pick(g, fmt.Sprintf("%de-1", v), fmt.Sprintf("%.1f", float64(v)/10), fmt.Sprintf("%.3f", float64(v)/10), fmt.Sprintf("%.2fE+1", float64(v)/100))
	case string:
		for _, r := range v {
			if r >= ' ' && r != '"' && r != '\\' && g.IntN(4) > 0 {
				items = append(items, string(r))
				continue
			}
			for _, unit := range utf16.AppendRune(nil, r) {
				items = append(items, fmt.Sprintf(pick(g, `\u%04x`, `\u%04X`), unit))
			}
		}
		return `"` + strings.Join(items, "") + `"`
	case []any:
		for _, element := range v {
			items = append(items, space()+g.write(element)+space())
		}
		return "[" + strings.Join(items, ",") + space() + "]"
	case object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = slices.Insert(items, g.IntN(len(items)+1), space()+g.write(key)+space()+":"+space()+g.write(v[key]))
		}
		return "{" + strings.Join(items, ",") + space() + "}"
	}
	return fmt.Sprint(v)
}

func (g generator) store(name string, v any) files {
	text := g.write(v)
	text = pick(g, text, text, "\uFEFF"+text, utf16test.Encode("\uFEFF"+text, binary.LittleEndian))
	if strings.HasSuffix(name, ".gz") {
		text = gz(text, -2*g.IntN(2))
	}
	return files{name: text}
}

// change returns a copy with one edit somewhere, which may happen to change nothing.
func (g generator) change(v any) any {
	switch v := v.(type) {
	case []any:
		if len(v) == 0 || g.IntN(12) == 0 {
			break
		}
		list, i, k := slices.Clone(v), g.IntN(len(v)), g.IntN(len(v))
		switch g.IntN(8) {
		case 0:
			return slices.Delete(list, i, i+1)
		case 1:
			return append(list, v[i])
		case 2, 3:
			list[i], list[k] = v[k], v[i]
		default:
			list[i] = g.change(v[i])
		}
		return list
	case object:
		if len(v) == 0 || g.IntN(20) == 0 {
			break
		}
		fields, key := maps.Clone(v), pick(g, slices.Sorted(maps.Keys(v))...)
		fields[key] = g.change(v[key])
		if g.IntN(8) == 0 {
			delete(fields, key)
			fields[key+"'"] = v[key]
		}
		return fields
	case integer, tenths:
		if g.IntN(2) == 0 {
			return tenths(g.IntN(30))
		}
	}
	return g.value(1)
}

func TestLayoutNeverMattersAndMeaningAlwaysDoes(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 1))}
	for range 1500 {
		name, v := pick(g, "a.json", "a.json", "a.json.gz"), g.value(4)
		first := g.store(name, v)
		if got := outcome(compareFiles("", first, g.store(name, v))); !fits(got, "MATCH") {
			t.Fatalf("%#v in two layouts: %s", v, got)
		}
		if w := g.change(v); !reflect.DeepEqual(v, w) {
			if got := outcome(compareFiles("", first, g.store(name, w))); !fits(got, "DRIFT content "+name+" $") {
				t.Fatalf("%#v against %#v: %s", v, w, got)
			}
		}
	}
}

const modelRules = `
	"require": [{"file": "a.json", "at": "$.ok", "equals": true}],
	"same": [{"places": [{"file": "a.json", "at": "$.runs[0].t"}, {"file": "a.json", "at": "$.first"}]}],
	"unordered": [{"file": "a.json", "at": "$.runs"}],
	"vary": [
		{"file": "a.json", "at": ["$.runs[*].t", "$.first"], "as": "duration"},
		{"file": "a.json", "at": "$.fit.*", "as": "number", "abs": 0.5}]`

func inTenths(v any) (int, bool) {
	if whole, ok := v.(integer); ok {
		return 10 * int(whole), true
	}
	n, ok := v.(tenths)
	return int(n), ok
}

// A modelled side is what modelRules make of a document, worked out on whole values.
type modelled struct {
	rest object
	runs []string
	fit  map[string]int
}

func model(v any) (m modelled, valid bool) {
	top, _ := v.(object)
	runs, _ := top["runs"].([]any)
	valid = top["ok"] == true && len(runs) > 0
	for i, run := range runs {
		fields, _ := run.(object)
		took, isNumber := inTenths(fields["t"])
		valid = valid && isNumber && took >= 0 && (i > 0 || fields["t"] == top["first"])
		fields = maps.Clone(fields)
		delete(fields, "t")
		m.runs = append(m.runs, typed(fields))
	}
	slices.Sort(m.runs)
	fit, isObject := top["fit"].(object)
	if list, ok := top["fit"].([]any); ok {
		fit = object{}
		for i, element := range list {
			fit[fmt.Sprint(i)] = element
		}
	}
	m.fit = map[string]int{}
	for key, element := range fit {
		n, isNumber := inTenths(element)
		m.fit[fmt.Sprint(isObject, key)], valid = n, valid && isNumber
	}
	m.rest = maps.Clone(top)
	maps.DeleteFunc(m.rest, func(key string, _ any) bool { return key == "runs" || key == "first" || key == "fit" })
	return m, valid && len(m.fit) > 0
}

func typed(v any) string {
	var items []string
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			items = append(items, typed(element))
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, key, typed(v[key]))
		}
	default:
		items = append(items, fmt.Sprint(v))
	}
	return fmt.Sprintf("%T%q", v, items)
}

func modelVerdict(v, w any) Verdict {
	a, aIsValid := model(v)
	b, bIsValid := model(w)
	near := func(x, y int) bool { return x-y <= 5 && y-x <= 5 }
	switch {
	case !aIsValid || !bIsValid:
		return Invalid
	case reflect.DeepEqual(a.rest, b.rest) && slices.Equal(a.runs, b.runs) && maps.EqualFunc(a.fit, b.fit, near):
		return Match
	}
	return Drift
}

func TestVerdictAgreesWithAModel(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(2, 2))}
	seen := map[Verdict]int{}
	for range 2500 {
		var runs []any
		for range 1 + g.IntN(3) {
			runs = append(runs, object{"t": tenths(g.IntN(3)), "result": g.value(1)})
		}
		var v any = object{"ok": true, "runs": runs, "first": runs[0].(object)["t"], "fit": object{"x": tenths(10), "y": integer(2)}, "free": g.value(2)}
		w := g.change(v)
		if g.IntN(10) == 0 {
			v = g.change(w)
		}
		want := modelVerdict(v, w)
		got := outcome(compareFiles(modelRules, g.store("a.json", v), g.store("a.json", w)))
		seen[want]++
		if !fits(got, string(want)) || strings.Contains(got, unlocated) {
			t.Fatalf("the model says %s of\n%s\n%s\nbut got %s", want, g.write(v), g.write(w), got)
		}
	}
	if min(seen[Match], seen[Drift], seen[Invalid]) < 200 {
		t.Errorf("a verdict is hardly tested: %v", seen)
	}
}

// FuzzMembers puts any bytes through every format and sort of rule. There must be
// no panic, and no member may drift from itself.
func FuzzMembers(f *testing.F) {
	policies := []string{
		`"formats": {"a": "json"}, "unordered": [{"file": "a", "at": "$.*", "by": ["k"]}], "vary": [{"file": "a", "at": "$.*[*].t", "as": "token", "pattern": ".*", "consistent": true, "optional": true}]`,
		`"formats": {"a": "jsonl+nan"}, "links": [{"file": "a", "at": "$[-1].*", "target": "{k}"}], "vary": [{"file": "a", "at": "$[*].t", "as": "length", "optional": true}]`,
		`"formats": {"a": "ipynb"}`, `"formats": {"a": "npy"}`, `"formats": {"a": "bytes+eol"}`,
		`"vary": [{"file": "a", "column": "t", "as": "number", "rel": 0.1}, {"file": "a", "match": "#(=*)", "as": "padding"}]`,
		`"unordered": [{"file": "a"}], "vary": [{"file": "a", "match": "(\\d*)s", "as": "token", "pattern": ".*", "consistent": true}]`,
	}
	for i, seed := range []string{
		`{"a":[{"k":1,"t":"x"},{"t":"y"}]}`, "{\"t\":[1]}\n{\"k\":\"a\"}", `{"cells":[{"outputs":[{"name":"a","output_type":"stream","text":["x"]}]}]}`,
		"\x93NUMPY\x01\x00\x34\x00{'descr':'<f2','fortran_order':False,'shape':(1,), }\x00\x3c", "a\r\nb", "#=\nk;t\n\"a\";1,5\n", "1s 2s\n2s\n",
	} {
		f.Add(uint8(i), seed, seed+"\n")
	}
	f.Fuzz(func(t *testing.T, which uint8, a, b string) {
		rules := policies[int(which)%len(policies)]
		forth, _ := compareFiles(rules, files{"a": a}, files{"a": b})
		if forth != nil && forth.Verdict == Invalid && len(forth.InvalidSides) == 0 {
			t.Errorf("no side is invalid: %s", outcome(forth, nil))
		}
		if got := outcome(compareFiles(rules, files{"a": a}, files{"a": a})); fits(got, "DRIFT") {
			t.Error(got)
		}
	})
}
