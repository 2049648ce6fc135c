package engine

import (
	"fmt"
	"strings"
	"testing"
)

// every gives one file a tolerance, beside further vary rules.
func every(name string, others ...string) string {
	rule := fmt.Sprintf(`{"file": %q, "every": "number", "as": "number", "rel": 1e-6, "abs": 1e-12}`, name)
	return `"vary": [` + strings.Join(append([]string{rule}, others...), ",") + `]`
}

func TestEveryInText(t *testing.T) {
	rule := every("a.log")
	runVectors(t, []vector{
		{"last digits", rule, log("loss 0.1234567 in 3 steps\n"), log("loss 0.12345671 in 3 steps\n"), "MATCH [{a.log varied}] links 0 varied 2 [{vary[0] a.log every number number 2 1e-8"},
		{"beyond", rule, log("x\nloss 0.5\n"), log("x\nloss 0.6\n"), "DRIFT tolerance vary[0] a.log :2: the numbers are 0.1 apart"},
		{"integers", rule, log("10000000 steps\n"), log("10000001 steps\n"), "DRIFT content vary[0] a.log :1: the integers differ"},
		{"spellings", rule, log("3 1e-04 -0.000 1.5D+00 [1. 2.]\n"), log("2.9999999999999996 0.0001 0.000 1.5000001D+00 [1.0000001 2.]\n"), "MATCH"},
		{"alignment", rule, log("a  -0.000 | 1.0  |\n"), log("a   0.000 | 1.00 |\n"), "MATCH [{a.log layout}]"},
		{"other spaces", rule, log("a  b 1.5\n"), log("a b 1.5\n"), "DRIFT content"},
		{"two numbers are not one", rule, log("1 2\n"), log("12\n"), "DRIFT content"},
		{"a version", rule, log("v1.2.3 0.5\n"), log("v1.20.3 0.5\n"), "DRIFT content"},
		{"a time of day", rule, log("10:30:45.0000001 0.5\n"), log("10:30:45.0000002 0.5\n"), "DRIFT content"},
		{"missing", rule, log("0.5 NA\n"), log("0.5 0.0\n"), "DRIFT content"},
		{"line endings", rule, log("0.5\n"), log("0.5\r\n"), "DRIFT content…line endings"},
		{"an added line hides no deviation", rule, log("a 1.5\nb 2.5\nc 3.5\n"), log("new\na 1.5\nb 5.0\nc 3.5\n"), "DRIFT content…adds 1 line…tolerance vary[0] a.log :2: the numbers are 2.5 apart"},
		{"another rule's value", every("a.log", `{"file": "a.log", "match": "in (\\S+) s", "as": "duration"}`), log("0.5 in 1.5 s\n"), log("0.5000001 in 9 s\n"), "MATCH…varied 2"},
		{"a narrower tolerance wins", every("a.log", `{"file": "a.log", "match": "p=(\\S+)", "as": "number", "abs": 0}`), log("0.5 p=0.5\n"), log("0.5 p=0.5000001\n"), "DRIFT tolerance vary[1]"},
		{"a value of a same rule stays exact", rule + `, "same": [{"places": [{"file": "a.log", "match": "a=(\\S+)"}, {"file": "a.log", "match": "b=(\\S+)"}]}]`,
			log("0.5 a=1.5 b=1.5\n"), log("0.5 a=1.5000001 b=1.5000001\n"), "DRIFT content"},
		{"no numbers", rule, log("done\n"), nil, "INVALID…every selects nothing"},
		{"no numbers under a glob", every("**") + `, "formats": {"p": "present", "t": "tar"}`, files{"a": "done\n", "p": "1", "t": tarOf("x", "1.5")}, nil, "MATCH"},
		{"binary data is no text", every("*"), log("\x00 1.5000001"), log("\x00 1.5000002"), "DRIFT content…the bytes differ"},
		{"binary data by name", rule, log("\x00 1.5"), nil, "INVALID…not UTF-8 text"},
		{"two of them", every("a.log", `{"file": "*", "every": "number", "as": "number", "abs": 1}`), log("1.5"), nil, "error…overlaps"},
	})
}

func TestEveryInValues(t *testing.T) {
	rule := every("a.json")
	runVectors(t, []vector{
		{"any key order", rule, j(`{"a": [1.5, {"x": 3, "y": 2.5}], "b": "p = 0.25"}`), j(`{"b": "p = 0.25000001", "a": [1.5000001, {"y": 2.5, "x": 2.9999999999}]}`), "MATCH…varied 4"},
		{"exchanged values", rule, j(`{"a": 1.5, "b": 2.5}`), j(`{"b": 1.5, "a": 2.5}`), "DRIFT tolerance vary[0] a.json $.a"},
		{"keys", rule, j(`{"0.5": 1}`), j(`{"0.50000001": 1}`), "DRIFT content"},
		{"types", rule, j(`[1.5]`), j(`["1.5"]`), "DRIFT content"},
		{"null", rule, j(`[1.5, null, 2.5]`), j(`[1.5, 0.0, 5]`), "DRIFT content…$[1]…tolerance…$[2]"},
		{"the bound itself", `"vary": [{"file": "a.json", "every": "number", "as": "number", "abs": 0.3}]`, j(`0.1`), j(`0.4`), "MATCH"},
		{"just past it", `"vary": [{"file": "a.json", "every": "number", "as": "number", "abs": 0.3}]`, j(`0.1`), j(`0.40000000000000000001`), "DRIFT tolerance"},
		{"beyond a float's range", rule, j(`[1e999, 1e-999]`), j(`[1.1e999, 2e-999]`), "DRIFT tolerance vary[0] a.json $[0]: the numbers are 1e998 apart"},
		{"exact where order is free", rule + `, "unordered": [{"file": "a.json", "at": "$.u"}]`, j(`{"u": [1.5, 2.5], "x": 1.5}`), j(`{"u": [2.5, 1.5000001], "x": 1.5}`), "DRIFT content"},
		{"but not beside it", rule + `, "unordered": [{"file": "a.json", "at": "$.u"}]`, j(`{"u": [1.5, 2.5], "x": 1.5}`), j(`{"u": [2.5, 1.5], "x": 1.5000001}`), "MATCH"},
	})
}

func TestEveryInTables(t *testing.T) {
	rule := every("a.csv")
	runVectors(t, []vector{
		{"no header", rule, csv("0.5,1.5\n2.5,NA\n"), csv("0.5000001,\"1.5\"\r\n2.5,NA"), "MATCH…varied 3"},
		{"the first row counts", rule, csv("0.5,1.5\n2.5,3.5\n"), csv("0.6,1.5\n2.5,3.5\n"), "DRIFT tolerance vary[0] a.csv :1"},
		{"columns are named", rule, csv("a,b\n2.5,3.5\n"), csv("a,b\n2.5,3.6\n"), "DRIFT tolerance vary[0] a.csv b:2"},
		{"points for thousands", rule, csv("n;x\n100.000.000;0,5\n"), csv("n;x\n100.000.000;0,5000001\n"), "MATCH"},
		{"a count with such a point", `"vary": [{"file": "*", "every": "number", "as": "number", "abs": 0.01}]`, csv("n;x\n1.200;0,5\n"), csv("n;x\n1.201;0,5\n"), "DRIFT content"},
		{"both marks in a cell", `"vary": [{"file": "*", "every": "number", "as": "number", "abs": 0.01}]`, csv("n;x\n1.234,5;7\n"), csv("n;x\n1.239,5;7\n"), "DRIFT content"},
		{"decimal points and semicolons", `"vary": [{"file": "*", "every": "number", "as": "number", "abs": 0.01}]`, csv("n;x\n1.200;0.5\n"), csv("n;x\n1.201;0.5\n"), "MATCH"},
		{"decimal commas without a header", rule, csv("0,5;1,5\n2,5;3\n"), csv("0,5000001;1,5\n2,5;3\n"), "MATCH"},
		{"a title above tabs", rule, csv("Fit, second try\n\"a\"\t1.5\n\"b\"\t2.5\n"), csv("Fit, second try\n\"a\"\t1.5000001\n\"b\"\t2.5\n"), "MATCH"},
		{"R's spaces", rule, csv("\"x\" \"y\"\n\"1\" 1.5 2\n"), csv("\"x\" \"y\"\n\"1\" 1.5000001 2\n"), "MATCH"},
		{"inside a cell", rule, csv("a,b\n\"[0.5, 0.7]\",1\n"), csv("a,b\n\"[0.5, 0.7000001]\",1\n"), "MATCH"},
		{"an empty cell", rule, csv("a,b\n1.5,\n"), csv("a,b\n1.5,0\n"), "DRIFT content a.csv b:2"},
		{"beside a column rule", every("a.csv", `{"file": "a.csv", "column": "s", "as": "duration"}`), csv("a,s\n1.5,1\n"), csv("a,s\n1.5000001,7\n"), "MATCH"},
	})
}

func TestMissingValuesUnderATolerance(t *testing.T) {
	const column = `"vary": [{"file": "a.csv", "column": "x", "as": "number", "abs": 0.1%s}]`
	optional := fmt.Sprintf(column, `, "optional": true`)
	at := `"formats": {"a.json": "json+nan"}, "vary": [{"file": "a.json", "at": "$[*]", "as": "number", "abs": 0.1, "optional": true}]`
	runVectors(t, []vector{
		{"not optional", fmt.Sprintf(column, ""), csv("x,y\n1,a\nNA,b\n"), nil, `INVALID…"optional": true`},
		{"equal", optional, csv("x,y\n1,a\nNA,b\n-inf,c\n"), csv("x,y\n1.1,a\nNA,b\n-inf,c\n"), "MATCH"},
		{"another spelling", optional, csv("x,y\n1,a\nNA,b\n"), csv("x,y\n1,a\nNaN,b\n"), "DRIFT content"},
		{"a number in its place", optional, csv("x,y\n1,a\nNA,b\n"), csv("x,y\n1,a\n0,b\n"), "DRIFT content"},
		{"a word is still a fault", optional, csv("x,y\n1,a\nlow,b\n"), nil, "INVALID"},
		{"in JSON", at, j(`[1, NaN, null, "NA"]`), j(`[1.1, NaN, null, "NA"]`), "MATCH"},
		{"infinities", at, j(`[1, Infinity]`), j(`[1, -Infinity]`), "DRIFT content"},
	})
}

func TestAHeaderThatIsOneCellShort(t *testing.T) {
	const rule = `"vary": [{"file": "a.csv", "column": "seconds", "as": "duration"}]`
	table := func(format string, score, seconds any) files { return csv(fmt.Sprintf(format, score, seconds)) }
	const r, trailing = "\"score\"\t\"seconds\"\n\"1\"\t%v\t%v\n\"2\"\t1\t1\n", "score,seconds\n%v,%v,\n1,1,\n"
	runVectors(t, []vector{
		{"the score is compared", rule, table(r, 0.9, 3), table(r, 0.2, 3), "DRIFT content a.csv score:2"},
		{"the seconds are masked", rule, table(r, 0.9, 3), table(r, 0.9, 4), "MATCH"},
		{"a trailing delimiter moves nothing", rule, table(trailing, 0.9, 3), table(trailing, 0.9, 4), "MATCH"},
		{"nor does it mask the score", rule, table(trailing, 0.9, 3), table(trailing, 0.2, 3), "DRIFT content a.csv score:2"},
	})
}

func TestUnorderedWithMatch(t *testing.T) {
	const rule = `"unordered": [{"file": "a.log", "match": "^worker \\d"}]`
	reference := log("start\nworker 1\nworker 2\nloss 0.5\nend\n")
	runVectors(t, []vector{
		{"those lines move", rule, reference, log("start\nworker 2\nloss 0.5\nworker 1\nend\n"), "MATCH…unordered 2"},
		{"others do not", rule, reference, log("start\nworker 1\nworker 2\nend\nloss 0.5\n"), "DRIFT content"},
		{"one is repeated", rule, reference, log("start\nworker 1\nworker 1\nloss 0.5\nend\n"), "DRIFT content"},
		{"none matches", rule, log("start\n"), nil, "INVALID…the pattern ^worker \\d selects nothing"},
		{"the others keep their tolerance", rule + "," + every("a.log"), reference, log("start\nworker 2\nworker 1\nloss 0.5000001\nend\n"), "MATCH"},
		{"rows", `"formats": {"a.csv": "csv"}, "unordered": [{"file": "a.csv", "match": "^w"}]`, csv("k,v\nw,1\nw,2\nx,1\ny,1\n"), csv("k,v\nw,2\nw,1\ny,1\nx,1\n"), "DRIFT content"},
	})
}

func TestCounts(t *testing.T) {
	for _, c := range []struct {
		name, rules string
		a, b        files
		want        string
	}{
		{"no tolerance", "", j(`[1.5, 2.5, 3.5, "x"]`), j(`[1.5000001, 5.0, 3.50, "y"]`), "3 of 4 at $[1]: 2.5 5.0, abs 2.5, rel 1"},
		{"a tolerance", every("a.json"), j(`[1.5, 2.5]`), j(`[1.5000001, 2.6]`), "1 of 2 at $[1]: 2.5 2.6, abs 0.1, rel 0.04"},
		{"noise around zero hides nothing", "", j(`[1e-17, 1e20, 0.5]`), j(`[-9e-17, 1.00000000001e20, 0.6]`), "3 of 3 at $[2]"},
		{"nor is a tiny value hidden", "", j(`[1.5, 1e-30]`), j(`[1.5000000001, 2e-30]`), "2 of 2 at $[1]"},
		{"from zero", "", j(`[0.0]`), j(`[0.5]`), "1 of 1 at $[0]: 0.0 0.5, abs 0.5, rel none"},
		{"keys in another order", "", j(`{"a": 1, "b": [2, 3], "c": 4}`), j(`{"d": 1, "b": [2, 6], "a": 1}`), "3 of 5 at $.b[1]"},
		{"masked values do not differ", `"vary": [{"file": "a.json", "at": "$[0]", "as": "duration"}]`, j(`[1, 2]`), j(`[9, 3]`), "1 of 2 at $[1]"},
		{"a few in a large file", "", j(`{"k 1": ["\" 1.5 2", ` + strings.Repeat("1.25, ", 60_000) + `2], "b": true}`), j(`{"k 1": ["\" 1.5 3", ` + strings.Repeat("1.25,", 60_000) + `8], "b": false}`), "3 of 60004 at $['k 1'][60001]: 2 8"},
		{"text", "", log("title\n1.5 2.5\n"), log("title\n1.5 2.0\n"), "1 of 3 at line 2: 2.5 2.0"},
		{"a lost line", "", log("1.5\n2.5\n3.5\n4.5\n"), log("1.5\n3.5\n4.5\n"), "1 of 4"},
		{"a table", `"formats": {"a.csv": "csv"}`, csv("k,v\na,1.5\n"), csv("k,v\na,3\n"), "1 of 2 at line 2, column v"},
		{"no header", every("a.csv"), csv("1,1.5\n"), csv("1,3\n"), "1 of 2 at line 1, column 2"},
		{"any order", `"unordered": [{"file": "a.log"}]`, log("a\nb\nc\n"), log("c\nb\nd\n"), "1 of 3"},
	} {
		report, err := compareFiles(c.rules, c.a, c.b)
		if err != nil {
			t.Fatal(err)
		}
		m := report.Members[0]
		got := fmt.Sprintf("%d of %d", m.Differing, m.Values)
		if d := m.Largest; d != nil {
			rel := "none"
			if d.Rel != nil {
				rel = fmt.Sprint(*d.Rel)
			}
			got += fmt.Sprintf(" at %s: %s %s, abs %v, rel %s", d.At, d.Reference, d.Candidate, d.Abs, rel)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}
