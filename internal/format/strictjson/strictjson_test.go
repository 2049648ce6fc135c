package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func canonical(t *testing.T, text string) string {
	t.Helper()
	form, err := Canonical([]byte(text), Options{NaN: true})
	if err != nil {
		t.Fatalf("%.60s: %v", text, err)
	}
	return string(form)
}

// Each group spells one value, which differs from that of every other group.
var groups = [][]string{
	{"1"}, {"1.0", "1.00", "1e0", "10E-1", "0.1e+1"}, {"true"}, {`"1"`, `"\u0031"`}, {"null"}, {"false"},
	{"1.50", "15e-1", "1.5"}, {"0", "-0"}, {"0.0", "-0.0", "0e99", "-0.000"}, {"-1.0", "-1.00"}, {"-0.5", "-5e-1"},
	{"0.1"}, {"0.10000000000000001"}, {"100.0", "1e2"}, {"100"}, {"NaN"}, {"Infinity"}, {"-Infinity"}, {`"NaN"`},
	{"1e999999999", "10e999999998"}, {"1e999999998"},
	{"1e1000000000000000000", "10e999999999999999999", "0.01e1000000000000000002"},
	{"1e999999999999999999", "0.1e1000000000000000000"},
	{"1e-99999999999999999999", "10e-100000000000000000000"},
	{"1e39", "1000000000000000000000000000000000000000.0"}, {"1e40", "10000000000000000000000000000000000000000.0"},
	{`"é😀/"`, `"\u00e9\uD83D\ude00\/"`}, {`"\ud800"`, `"\uD800"`}, {`"\ud801"`}, {`"\ufffd"`},
	{`"a\",\"b"`, `"a\u0022,\u0022b"`}, {`["a","b"]`}, {`["a\",\"b"]`}, {`"\\n"`}, {`"\n"`},
	{`{"a":1,"b":[2,{}]}`, "{ \"b\" : [ 2 ,\r\n\t{ } ] , \"\\u0061\":1}"}, {`{"a":[2,{}],"b":1}`},
	{"[]", "[ ]"}, {"{}"}, {"[[]]"}, {"[1,2]"}, {"[2,1]"}, {"[12]"}, {"[[1],2]"},
}

func TestFormsAreEqualOnlyForEqualValues(t *testing.T) {
	for _, wrap := range []string{"%s", `[%s,          0]`, `{"k":%s,"padding":0}`} {
		seen := map[string]string{}
		for _, group := range groups {
			want := canonical(t, fmt.Sprintf(wrap, group[0]))
			if other, ok := seen[want]; ok {
				t.Errorf("%s equals %s", group[0], other)
			}
			seen[want] = group[0]
			for _, text := range group[1:] {
				if got := canonical(t, fmt.Sprintf(wrap, text)); got != want {
					t.Errorf("%s is %q, but %s is %q", text, got, group[0], want)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		text, reason string
		line, column int
		lines        bool
	}{
		{text: "", reason: "end of the file", line: 1, column: 1},
		{text: "{\"é\":1,\n \"\\u00e9\":2}", reason: `duplicate key "é"`, line: 2, column: 2},
		{text: `["é", NaN]`, reason: `"json+nan"`, line: 1, column: 7},
		{text: "-Infinity\n", reason: `"jsonl+nan"`, line: 1, column: 1, lines: true},
		{text: "\"a\xff\"", reason: "invalid UTF-8", line: 1, column: 3},
		{text: "\"\xed\xa0\x80\"", reason: "invalid UTF-8", line: 1, column: 2},
		{text: "{} {}", reason: "trailing data", line: 1, column: 4},
		{text: "[1,]", reason: "no comma after the last", line: 1, column: 4},
		{text: "[01, 2]", reason: `"01" is not`, line: 1, column: 2},
		{text: "[1 // one\n]", reason: "no comments", line: 1, column: 4},
		{text: `"C:\data"`, reason: "invalid escape", line: 1, column: 4},
		{text: `["abc`, reason: "ends inside a string", line: 1, column: 2},
		{text: "1 2\n", reason: "expected the end of the line", line: 1, column: 3, lines: true},
		{text: "1\n[1,\n2]\n", reason: "must end on its line", line: 2, column: 4, lines: true},
	} {
		_, err := Canonical([]byte(c.text), Options{Lines: c.lines})
		syntax, ok := errors.AsType[*SyntaxError](err)
		if !ok || !strings.Contains(syntax.Reason, c.reason) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.reason)
			continue
		}
		if line, column, _ := Position(strings.NewReader(c.text), syntax.Offset); line != c.line || column != c.column {
			t.Errorf("%q: at %d:%d, want %d:%d", c.text, line, column, c.line, c.column)
		}
	}
}

func TestLinesAreOneArray(t *testing.T) {
	got, err := Canonical([]byte("{\"a\": 1}\r\n\n 2"), Options{Lines: true})
	if want := canonical(t, `[{"a":1},2]`); err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestBoundsAndReadErrorsAreNotSyntax(t *testing.T) {
	broken := errors.New("broken disk")
	for want, source := range map[error]io.Reader{
		ErrDepth: strings.NewReader("[[[[1]]]]"),
		ErrToken: strings.NewReader(`"` + strings.Repeat("x", 1<<20) + `"`),
		broken:   io.MultiReader(strings.NewReader("[1,"), iotest.ErrReader(broken)),
	} {
		var s Scanner
		s.Reset(source, Options{MaxDepth: 3, MaxToken: 100})
		if err := s.Skip(); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestLargeValues(t *testing.T) {
	build := func(reverse bool, space string, last int) string {
		const n = 30_000
		members := make([]string, n)
		for i := range n {
			at := i
			if reverse {
				at = n - 1 - i
			}
			members[at] = fmt.Sprintf(`"key%d":%s%d`, i, space, i)
		}
		return fmt.Sprintf(`{%s,"list":[%s%d]}`, strings.Join(members, ","), strings.Repeat("[1.5,true],"+space, n)+strings.Repeat("[10,"+space+"[0,-3]],", n), last)
	}
	text := build(false, "", 1)
	if canonical(t, text) != canonical(t, build(true, " ", 1)) {
		t.Error("layout changed the form")
	}
	if canonical(t, text) == canonical(t, build(false, "", 2)) {
		t.Error("a changed value did not change the form")
	}
	checkAllWays(t, []byte(text))
	if _, err := Canonical([]byte(strings.Replace(text, `"list"`, `"key7"`, 1)), Options{}); err == nil || !strings.Contains(err.Error(), `duplicate key "key7"`) {
		t.Errorf("got %v, want a duplicate key", err)
	}
}

func TestSeekBeyondTheWindow(t *testing.T) {
	var s Scanner
	s.Reset(strings.NewReader(`["first",`+strings.Repeat("1,", windowSize)+`2]`), Options{})
	var first Mark
	err := s.Array(func(index int) error {
		if index == 0 {
			first = s.Mark()
		}
		return s.Skip()
	})
	err = errors.Join(err, s.Seek(first))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := s.Scalar(); string(text) != `"first"` {
		t.Errorf("got %s, %v", text, err)
	}
}

func BenchmarkPass(b *testing.B) {
	var text bytes.Buffer
	text.WriteString("[")
	for i, x := 0, uint32(1); i < 120_000; i++ {
		x = x*1664525 + 1013904223
		if i < 90_000 {
			fmt.Fprintf(&text, "[%d,%d,[%d,%d],%d],", i, x>>30, x>>27&7, x>>22&31, 1-2*int(x>>21&1))
		} else {
			fmt.Fprintf(&text, `{"kind":"k%d","owner":%d,"live":%t,"ratio":"1/2","weight":%g},`, x>>28, x>>22&63, x>>21&1 == 0, float64(x>>15&63)/64)
		}
	}
	text.WriteString("0]")
	var s Scanner
	var f Form
	for name, pass := range map[string]func() error{"skip": s.Skip, "encode": func() error { return s.Encode(&f) }} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				f.Reset()
				s.ResetBytes(text.Bytes(), Options{})
				if err := pass(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
