package mutation

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recheck/recheck/internal/testutil/utf16test"
	"github.com/recheck/recheck/internal/text/charset"
)

func loadText(name, content string) (*File, error) {
	return load(name, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil })
}

func read(t rapid.TB, name, content string) *File {
	t.Helper()
	f, err := loadText(name, content)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return f
}

func applied(t rapid.TB, c Change, content string) string {
	t.Helper()
	var changed strings.Builder
	if err := c.Apply(&changed, strings.NewReader(content)); err != nil {
		t.Fatal(err)
	}
	return changed.String()
}

var samples = []struct{ name, content, first string }{
	{"plain.csv", "id,score\n1,0.91\n2,0.85\n", "line 2, column score: 0.91 becomes 0.81"},
	{"counted.csv", ",score\n0,4\n1,5\n2,6\n", "line 2, column score: 4 becomes 5"},
	{"excel.csv", "\uFEFFname;score\r\nada;0,91\r\nbo;0,85\r\n", "line 2, column score: 0,91 becomes 0,81"},
	{"hint.csv", "sep=;\nname;score\nada;3\n", "line 3, column score: 3 becomes 4"},
	{"title.csv", "Survey 2024\n\nname,score\nada,12\nbo,7\n", "line 4, column score: 12 becomes 22"},
	{"padded.csv", "Survey,,\n2024,,\n,,\nname,city,n\nada,Oslo,12\n", "line 5, column n: 12 becomes 22"},
	{"years.csv", "country,2019,2020\nNO,5,6\nSE,7,8\n", "line 2, column 2: 5 becomes 6"},
	{"quoted.csv", "\"name\",\"score\"\n\"a, \"\"b\"\"\n2\",\"1,250.5\"\n", "line 3, column score: 1,250.5 becomes 2,250.5"},
	{"mac.csv", "name,score\rada,3\rbo,4\r", "line 2, column score: 3 becomes 4"},
	{"spaced.tsv", "day\tscore\n2024-01-05\t 9 \n", "line 2, column score: 9 becomes 8"},
	{"serial.csv", "day,score\n45296,3\n", "line 2, column score: 3 becomes 4"},
	{"single.csv", "score\n0\n5\n", "line 2, column score: 0 becomes 1"},
	{"bare.csv", "1,2\n3,4\n", "line 1, column 1: 1 becomes 2"},
	{"words.csv", "name,verdict\nada,pass\nbo,fail\n", `line 2, column name: "ada" becomes "bo"`},
	{"latin1.csv", "name,score\nJos\xe9,3\n", "line 2, column score: 3 becomes 4"},
	{"wide.csv", utf16test.Windows("name\tscore\r\nJosé\t3\r\n"), "line 2, column score: 3 becomes 4"},
	{"a.json", "{\"id\": 7, \"runs\": [\n{\"loss\": 0.25}, {\"loss\": NaN}]}", "line 2, at /runs/0/loss: 0.25 becomes 0.35"},
	{"flag.json", `{"2": "two", "ok": true}`, "line 1, at /ok: true becomes false"},
	{"a.jsonl", "{\"n\": 1e3}\n{\"n\": 2}\n", "line 1, at /n: 1e3 becomes 2e3"},
	{"a.txt", "# run 7\n2024-01-05 sha256 total 40\n", "line 2: 40 becomes 50"},
	{"repeats.txt", "11\n1\n1\n1\n", "line 1: 11 becomes 21"},
	{"a.xml", "<?xml version=\"1.0\"?>\n<a><b>pass</b></a>\n", `line 2: "pass" becomes "pasa"`},
}

func TestFirstCandidate(t *testing.T) {
	for _, sample := range samples {
		if got := read(t, sample.name, sample.content).Candidates("", 1)[0].String(); got != sample.first {
			t.Errorf("%s: got %q, want %q", sample.name, got, sample.first)
		}
	}
}

func checkFindReplace(t rapid.TB, name, content string, f *File) {
	for _, c := range f.Candidates("", 100) {
		want := applied(t, c, content)
		if want == content {
			t.Fatalf("%s: %s changes nothing", name, c)
		}
		find, replace, err := c.FindReplace()
		if errors.Is(err, ErrAmbiguous) {
			continue
		}
		if got := strings.Replace(content, find, replace, 1); err != nil || got != want {
			t.Fatalf("%s: %s: find %q gives %q, want %q (%v)", name, c, find, got, want, err)
		}
	}
}

func TestFindHitsTheIntendedValue(t *testing.T) {
	for _, sample := range samples {
		f := read(t, sample.name, sample.content)
		if _, _, err := f.Candidates("", 1)[0].FindReplace(); err != nil {
			t.Errorf("%s: %v", sample.name, err)
		}
		checkFindReplace(t, sample.name, sample.content, f)
	}
	pieces := rapid.SampledFrom([]string{"1", "0", "9.5", "a", "é", "\xe9", ",", ";", "\"", "\n", "\r\n", "\r", " ", "[", "]", "-", "true"})
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"a.csv", "a.txt"}).Draw(t, "name")
		content := strings.Join(rapid.SliceOfN(pieces, 1, 40).Draw(t, "content"), "")
		if f, err := loadText(name, content); err == nil {
			checkFindReplace(t, name, content, f)
		}
	})
}

func TestJSONStaysWellFormed(t *testing.T) {
	const content = `{"a": [0, -0.5, 9e9, 10], "b": [{"c": "x\"y", "d": "2024-01-05"}, {"c": "z", "d": null}], "e": [[1], [false]]}`
	changes := read(t, "a.json", content).Candidates("", 1000)
	if len(changes) < 25 {
		t.Fatalf("only %d changes", len(changes))
	}
	for _, c := range changes {
		var parsed struct{ A, B, E []json.RawMessage }
		changed := applied(t, c, content)
		if err := json.Unmarshal([]byte(changed), &parsed); err != nil || parsed.A == nil || parsed.B == nil || parsed.E == nil {
			t.Errorf("%s gives %s (%v)", c, changed, err)
		}
	}
}

func TestCluesComeFirst(t *testing.T) {
	got := read(t, "a.json", `{"seed": 1, "epochs": 2, "accuracy": 3}`).Candidates(`print(d["accuracy"])`, 1)[0].String()
	if want := "line 1, at /accuracy: 3 becomes 4"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSampleIsSeeded(t *testing.T) {
	f := read(t, "a.csv", "id,n\n"+strings.Repeat("7,5\n", 200))
	draw := func(seed uint64) (drawn []string) {
		for _, c := range f.Sample(rand.New(rand.NewPCG(seed, 0)), 2) {
			drawn = append(drawn, c.String())
		}
		return drawn
	}
	first := draw(1)
	if !slices.Equal(first, draw(1)) || slices.Equal(first, draw(2)) {
		t.Errorf("seed 1 gives %q and %q, and seed 2 gives %q", first, draw(1), draw(2))
	}
	if !strings.Contains(first[0], "column n") || !strings.Contains(first[1], "column id") {
		t.Errorf("got %q, want a quantity and then a label", first)
	}
}

func TestLongCompressedFile(t *testing.T) {
	content := "[" + strings.Repeat("1234567, ", headBytes/4) + "5]"
	var stored bytes.Buffer
	compressor := gzip.NewWriter(&stored)
	if _, err := io.WriteString(compressor, content); err != nil || compressor.Close() != nil {
		t.Fatal(err)
	}
	c := read(t, "a.json.gz", stored.String()).Candidates("", 1)[0]
	if _, _, err := c.FindReplace(); !errors.Is(err, ErrCompressed) {
		t.Errorf("FindReplace: %v", err)
	}
	changed, err := gzip.NewReader(strings.NewReader(applied(t, c, stored.String())))
	if err != nil {
		t.Fatal(err)
	}
	if payload, err := io.ReadAll(changed); err != nil || string(payload) != "[2"+content[2:] {
		t.Errorf("the payload starts %.20q (%v)", payload, err)
	}
}

func TestFilesWithoutChanges(t *testing.T) {
	for _, test := range []struct {
		name, content string
		want          error
	}{
		{"a.bin", "\x07\x00\x93\x88\x41\x77", ErrBinary},
		{"a.pdf", "%PDF-1.4\n1 0 obj", ErrBinary},
		{"a.tar.gz", "", ErrArchive},
		{"a.csv", "version https://git-lfs.github.com/spec/v1\nsize 12\n", ErrPointer},
		{"empty.txt", "", ErrNoValues},
		{"header.csv", "name,score\n", ErrNoValues},
		{"a.json", `{"a": null}`, ErrNoValues},
	} {
		if _, err := loadText(test.name, test.content); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, err, test.want)
		}
	}
}

func numbered(rows int, layout string) string {
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, layout, 1_000_000+i)
	}
	return text.String()
}

func TestValuesComeFromTheWholeFile(t *testing.T) {
	const rows = 135_000
	for name, content := range map[string]string{
		"a.csv":     "\uFEFFvalue\r\n" + numbered(rows, "%d\r\n"),
		"notes.csv": "note,value\na,1\n\"x\"y,2\n" + numbered(rows, "\"a\nb\",%d\n"),
		"wide.tsv":  utf16test.Windows("value\r\n" + numbered(rows, "%d\r\n")),
		"a.json":    `{"v": [` + numbered(rows, "%d,\n") + "1]}",
		"a.jsonl":   numbered(rows, "{\"v\": %d}\n"),
		"a.log":     numbered(rows, "loss %d\r"),
		"line.txt":  numbered(rows, "%d "),
	} {
		f := read(t, name, content)
		if f.Unread != nil || len(f.values) > rows/2 {
			t.Errorf("%s: %d values are held (%v)", name, len(f.values), f.Unread)
		}
		text, _, _ := charset.Decode([]byte(content))
		var quarters [4]int
		for _, c := range f.Sample(rand.New(rand.NewPCG(1, 0)), 30) {
			quarters[4*c.value.start/len(text)]++
			line := 1 + bytes.Count(withLF(text[:c.value.start]), []byte("\n"))
			if got := string(text[c.value.start:c.value.end]); got != c.value.text || line != c.value.line {
				t.Fatalf("%s: %s is %q on line %d", name, c, got, line)
			}
		}
		if slices.Contains(quarters[:], 0) {
			t.Errorf("%s: the quarters of the file gave %v changes", name, quarters)
		}
		last := Change{file: f, value: slices.MaxFunc(f.values, func(a, b value) int { return a.start - b.start }), to: "7"}
		find, replace, err := last.FindReplace()
		if last.value.end < len(text)-10 || err != nil || strings.Replace(content, find, replace, 1) != applied(t, last, content) {
			t.Errorf("%s: the last value is %s, found by %q (%v)", name, last, find, err)
		}
	}
}

func TestRareFieldAfterALongList(t *testing.T) {
	f := read(t, "a.json", `{"v": [`+numbered(200_000, "%d,")+`1], "accuracy": 0.5, "w": [`+numbered(1000, "%d,")+"1]}")
	if got, want := f.Candidates("accuracy", 1)[0].String(), "line 1, at /accuracy: 0.5 becomes 0.6"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDamageIsNamed(t *testing.T) {
	f := read(t, "a.json", "["+numbered(200_000, "%d,")+"oops]")
	if f.Unread == nil {
		t.Error("a file that stops being JSON counts as read whole")
	}
}

func TestStretchMovesAShare(t *testing.T) {
	content := "truth,guess\n" + strings.Repeat("cat,cat\ndog,dog\n", 2000)
	fewest := 4000
	for _, c := range read(t, "a.csv", content).Candidates("guess", 30) {
		changed := applied(t, c, content)
		fewest = min(fewest, strings.Count(changed, "cat,cat")+strings.Count(changed, "dog,dog"))
		if find, replace, err := c.FindReplace(); c.count > 0 && (err != nil || strings.Replace(content, find, replace, 1) != changed) {
			t.Errorf("%s cannot be declared (%v)", c, err)
		}
	}
	if fewest > 3800 {
		t.Errorf("the early changes leave %d of 4000 right", fewest)
	}
}

func TestRecordsCanBeDropped(t *testing.T) {
	for name, texts := range map[string][2]string{
		"a.csv":  {"n\r\n1\r\n2\r\n", "n\r\n2\r\n"},
		"a.json": {"[1, 2]", "[2]"},
		"a.txt":  {"1\n2\n3\n", "1\n3\n"},
	} {
		changes := read(t, name, texts[0]).Candidates("", 100)
		if i := slices.IndexFunc(changes, Change.DropsRecord); i < 0 || applied(t, changes[i], texts[0]) != texts[1] {
			t.Errorf("%s: no change gives %q", name, texts[1])
		}
	}
}
