package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/npy"
	"github.com/recheck/recheck/internal/rule/selector"
)

// dice makes pairs of files that differ a little, often by just about their tolerance.
type dice struct {
	*rand.Rand
	abs, rel float64
	// trouble is the chance that a value differs by more than the tolerance, or in another way.
	trouble float64
}

func newDice(seed int) *dice {
	d := &dice{Rand: rand.New(rand.NewPCG(uint64(seed), 13))}
	d.abs, d.rel, d.trouble = oneOf(d, 0, 0, 0.25, 1e-9), oneOf(d, 0, 1e-9, 0.5, 1e-3), oneOf(d, 0, 0, 0.02, 0.2)
	return d
}

func oneOf[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *dice) troubles() bool { return d.Float64() < d.trouble }

func (d *dice) bound() string {
	return fmt.Sprintf(`"as": "number", "abs": %v, "rel": %v`, d.abs, d.rel)
}

func (d *dice) floats() (a, b float64) {
	a = oneOf(d, d.NormFloat64(), d.NormFloat64(), float64(d.IntN(9)), 0, 1e-7*d.Float64(), 1e22*d.Float64(), 5e-324, 1e-300, -1e308)
	edge := a + oneOf(d, 1.0, -1)*(d.abs+d.rel*math.Abs(a))
	if d.troubles() {
		return a, oneOf(d, edge, math.Nextafter(edge, 9), math.Nextafter(edge, -9), -a, a/3+1, math.NaN(), math.Inf(1))
	}
	return a, a + (edge-a)*oneOf(d, 0, 0.1, 0.4)
}

// words returns a cell or a word of each side.
func (d *dice) words(numbersOnly bool) (a, b string) {
	odd := []string{"NA", "", "v1.2.3", "x 1.5 y", " 2.5", "1,5", "007", "+1.5", "3.", "1234e56", "1.5D+00", "12.5ms", "10000000000", `"1.5"`, `"a,b"`, "1e-05", "-0"}
	if !numbersOnly && d.IntN(4) == 0 || d.IntN(30) == 0 {
		a = oneOf(d, odd...)
		if d.troubles() {
			return a, oneOf(d, append(odd, "10000000001", "1234e55", "x 1.50  y", `"`, "\r", "\x00", "\n")...)
		}
		return a, a
	}
	x, y := d.floats()
	verb, digits := oneOf[byte](d, 'g', 'g', 'e'), oneOf(d, -1, -1, -1, 18, 25)
	return strconv.FormatFloat(x, verb, digits, 64), strconv.FormatFloat(y, verb, digits, 64)
}

func (d *dice) lines(rows int) (rules string, sides [2]files) {
	name, gap := "a.txt", oneOf(d, " ", "\t", ",", "  ", " = ")
	rules = oneOf(d, `"vary": [{"file": "a.txt", "every": "number", `+d.bound()+`}]`, "")
	width, isTable, header := 1+d.IntN(3), d.IntN(2) == 0, false
	if isTable {
		name, gap, header = "a.csv", oneOf(d, ",", "\t", ";"), d.IntN(3) > 0
		all, column := `{"file": "a.csv", "every": "number", `+d.bound()+`}`, `{"file": "a.csv", "column": "x", "optional": `+oneOf(d, "true", "false")+`, `+d.bound()+`}`
		rules = `"formats": {"a.csv": "csv"}, "vary": [` + oneOf(d, all, all, column, all+","+column, "") + `]`
	}
	var texts [2]strings.Builder
	for side := range texts {
		if header {
			texts[side].WriteString(strings.Join([]string{"x", "y", "z"}[:width], gap) + "\n")
		}
	}
	for range rows {
		for cell := range width {
			a, b := d.words(cell == 0)
			after := gap
			if cell == width-1 {
				after = "\n"
			}
			texts[reference].WriteString(a + after)
			if d.troublesRarely() {
				after = oneOf(d, " "+after, "\r\n", "", after+after)
			}
			texts[candidate].WriteString(b + after)
		}
	}
	return rules, [2]files{{name: texts[reference].String()}, {name: texts[candidate].String()}}
}

func (d *dice) arrays(t *testing.T, n int) (rules string, sides [2]files) {
	name := oneOf(d, "a", "a.gz")
	place := oneOf(d, `"every": "number"`, `"every": "number"`, `"at": "$.data[*]", "optional": true`, `"at": "$.data[*]"`, `"at": "$.data[-1]"`, "")
	rules = fmt.Sprintf(`"formats": {%q: "npy"}`, name)
	if place != "" {
		rules += fmt.Sprintf(`, "vary": [{"file": %q, %s, %s}]`, name, place, d.bound())
	}
	var data [2][]string
	for range n {
		a, b := d.floats()
		if d.IntN(20) == 0 {
			a = oneOf(d, math.NaN(), math.Inf(-1))
			b = a
		}
		data[reference], data[candidate] = append(data[reference], fmt.Sprint(a)), append(data[candidate], fmt.Sprint(b))
	}
	if d.troubles() && n > 0 {
		data[candidate] = data[candidate][:d.IntN(n)]
	}
	for side, values := range data {
		list := strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(strings.Join(values, ","))
		file, err := npy.Encode(fmt.Appendf(nil, `{"dtype": "%s", "shape": [%d], "data": [%s]}`, "<f8", len(values), list))
		if err != nil {
			t.Fatal(err)
		}
		if d.troublesRarely() {
			file = file[:len(file)-1]
		}
		sides[side] = files{name: string(file)}
		if name == "a.gz" {
			sides[side][name] = gz(string(file), 0)
		}
	}
	return rules, sides
}

// A column is one of a made-up format that has nulls, integers, and blocks of any size.
type column struct {
	Name string
	format.Block
	Step int
}

func (d *dice) columns() (rules string, sides [2]files) {
	tolerance := func(place string) string { return `{"file": "a", ` + place + ", " + d.bound() + "}" }
	all := tolerance(`"every": "number"`)
	rules = `"formats": {"a": "npy"}, "vary": [` + oneOf(d, "", all, all, tolerance(`"at": "$.*[*]", "optional": true`),
		all+`, {"file": "a", "at": "$.y[*]", "as": "number"}`, all+","+tolerance(`"at": "$.x[*]"`)) + "]"
	var tables [2][]column
	for _, name := range []string{"x", "y", `"z`} {
		pair, integers, nulls := [2]column{{Name: name}, {Name: name}}, d.IntN(3) == 0, d.IntN(2) == 0
		for range d.IntN(9) {
			a, b := d.floats()
			isNull := nulls && d.IntN(3) == 0
			for side, number := range [2]float64{a, b} {
				c := &pair[side]
				c.Nulls = append(c.Nulls, isNull != (d.troublesRarely()))
				if integers {
					c.Ints = append(c.Ints, 1<<60+int64(side*oneOf(d, 0, 0, 0, 0, 0, 1)))
				} else {
					c.Uints = append(c.Uints, math.Float64bits(number))
				}
			}
		}
		for side, c := range pair {
			c.Step = 1 + d.IntN(4)
			tables[side] = append(tables[side], c)
		}
	}
	if d.IntN(5) == 0 {
		slices.Reverse(tables[candidate])
	}
	for side, columns := range tables {
		text, _ := json.Marshal(columns)
		sides[side] = files{"a": string(text)}
	}
	return rules, sides
}

// openColumns takes Uints for the bits of floats, since JSON has no NaN.
func openColumns(_ context.Context, file format.Source) (format.View, error) {
	var columns []column
	err := json.NewDecoder(file).Decode(&columns)
	return format.Stream(file, func(w *format.Writer) error {
		w.Text(`{"note": "[0.5, \"{"`)
		for _, c := range columns {
			for _, bits := range c.Uints {
				c.Floats = append(c.Floats, math.Float64frombits(bits))
			}
			c.Uints = nil
			w.Text("," + strconv.Quote(c.Name) + ":")
			w.BeginNumbers()
			for from := 0; from < c.Len(); from += c.Step {
				if err := w.Numbers(c.Slice(from, min(c.Len(), from+c.Step))); err != nil {
					return err
				}
			}
			w.EndNumbers()
		}
		w.Text("}")
		return nil
	}), err
}

// essence leaves out what the paths may do differently: how they spell a binary
// float, which findings fall under the cap, and which of two equal deviations they name.
func essence(r *Report, err error) any {
	if err != nil {
		return err.Error()
	}
	r.Omitted = 0
	places := map[string]bool{}
	for _, f := range r.Findings {
		place := fmt.Sprint(f.Side, f.Rule)
		if r.Members[0].Differing < maxPerRule {
			place = fmt.Sprint(f.Side, f.Kind, f.Rule, f.At, f.Line, f.Message)
		}
		places[place] = true
	}
	m := r.Members[0]
	counts := fmt.Sprintf("%s, %d of %d, abs %.6g, rel %.6g", m.Class, m.Differing, m.Values, m.MaxAbs, m.MaxRel)
	for i, allowance := range r.Allowed {
		deviation, _ := strconv.ParseFloat(allowance.Deviation, 64)
		r.Allowed[i].Deviation = fmt.Sprintf("%.6g", deviation)
	}
	if r.Verdict == Invalid {
		r.Allowed = nil
	}
	return []any{r.Verdict, r.InvalidSides, places, counts, m.Largest != nil, r.Allowed}
}

// holdToExactPath returns the verdict, and whether a tuned path gave it.
func holdToExactPath(t *testing.T, seed int, rules string, sides [2]files, as *format.Format) (verdict Verdict, wasTuned bool) {
	t.Helper()
	p, err := parsePolicy(rules)
	if err != nil {
		t.Fatal(err)
	}
	var found [2]any
	for i, exactOnly := range []bool{true, false} {
		s, err := NewSession(sides[reference].side(nil), p, Options{ExactOnly: exactOnly})
		if err != nil {
			t.Fatal(err)
		}
		if as != nil {
			s.members["a"].plan.Format = as
		}
		other, _ := s.listSide(Candidate, sides[candidate].side(nil))
		c := &comparison{Session: s, sides: [2]*side{s.reference.overlaid(Reference), other}, thorough: true, explaining: true}
		report, err := c.run(t.Context(), s.boundary)
		if err == nil {
			verdict, wasTuned = report.Verdict, c.pairs[0].tuned != nil
		}
		found[i] = essence(report, err)
		s.Close()
	}
	if !reflect.DeepEqual(found[0], found[1]) {
		t.Fatalf("seed %d, under %s\n%.600q\n%.600q\nexact: %.1500v\ntuned: %.1500v", seed, rules, sides[0], sides[1], fmt.Sprint(found[0]), fmt.Sprint(found[1]))
	}
	return verdict, wasTuned
}

func TestTheTunedPathsAgreeWithTheExactOne(t *testing.T) {
	madeUp := *all.Named("npy")
	madeUp.Open, madeUp.Labels = openColumns, nil
	for name, kind := range map[string]struct {
		runs int
		make func(*dice) (string, [2]files)
		as   *format.Format
	}{
		"lines":       {1200, func(d *dice) (string, [2]files) { return d.lines(1 + d.IntN(6)) }, nil},
		"many lines":  {8, func(d *dice) (string, [2]files) { d.trouble /= 2000; return d.lines(9000) }, nil},
		"arrays":      {400, func(d *dice) (string, [2]files) { return d.arrays(t, d.IntN(12)) }, nil},
		"long arrays": {2, func(d *dice) (string, [2]files) { d.trouble /= 500; return d.arrays(t, format.BlockLen+99) }, nil},
		"columns":     {400, (*dice).columns, &madeUp},
	} {
		t.Run(name, func(t *testing.T) {
			tuned := map[Verdict]int{}
			for seed := range kind.runs {
				rules, sides := kind.make(newDice(seed))
				if verdict, wasTuned := holdToExactPath(t, seed, rules, sides, kind.as); wasTuned {
					tuned[verdict]++
				}
			}
			if len(tuned) == 0 || tuned[Match] < kind.runs/20 || tuned[Drift] < kind.runs/40 {
				t.Errorf("the tuned path gave too few verdicts to show much: %v", tuned)
			}
		})
	}
}

func TestColumnInAViewOfValues(t *testing.T) {
	madeUp := *all.Named("npy")
	madeUp.Open = openColumns
	madeUp.Column = func(name string) selector.Path { return selector.Path{selector.Key(name), {Kind: selector.Wildcard}} }
	table := func(x, y int) files {
		return files{"a": fmt.Sprintf(`[{"Name": "x", "Ints": [%d], "Step": 1}, {"Name": "y", "Ints": [%d], "Step": 1}]`, x, y)}
	}
	const rule = `"vary": [{"file": "a", "column": "x", "as": "number", "abs": 1}]`
	for want, other := range map[Verdict][]files{Match: {table(2, 1)}, Drift: {table(3, 1), table(1, 2)}} {
		for _, candidate := range other {
			if got, _ := holdToExactPath(t, 0, rule, [2]files{table(1, 1), candidate}, &madeUp); got != want {
				t.Errorf("%v: got %s, want %s", candidate, got, want)
			}
		}
	}
}

// troublesRarely takes two throws of troubles.
func (d *dice) troublesRarely() bool {
	first, second := d.troubles(), d.troubles()
	return first && second
}
