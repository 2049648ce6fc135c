package engine

import (
	"strings"
	"testing"
)

func TestAMaskKeepsTheType(t *testing.T) {
	size := rule("links", `"at": "$[0]", "target": "t", "digest": "size", "rebind": true`)
	epoch := rule("vary", `"at": "$[0]", "as": "timestamp", "layout": "%s"`)
	const changed = "DRIFT content a.json $[0]: the reference has a number, the candidate a string"
	runVectors(t, []vector{
		{"size", size, files{"a.json": `[3]`, "t": "abc"}, files{"a.json": `["3"]`, "t": "abc"}, changed},
		{"seconds since 1970", epoch, j(`[1700000000]`), j(`["1700000000"]`), changed},
		{"one type", epoch, j(`["1700000000"]`), j(`["1700000001"]`), "MATCH"},
	})
}

func TestAnArchiveIsInTheContainerThatItsNameDeclares(t *testing.T) {
	const opened = `"formats": {"*": "tar"}`
	plain := tarOf("a", "1")
	runVectors(t, []vector{
		{"none", opened, files{"a.tar.gz": gz(plain, 1)}, files{"a.tar.gz": plain}, "INVALID candidate compression a.tar.gz : not a gzip stream"},
		{"another", opened, files{"a.tar.zst": gz(plain, 1)}, nil, "INVALID reference compression a.tar.zst : not a zstd stream"},
	})
}

func TestLongValues(t *testing.T) {
	within := rule("vary", `"at": "$", "as": "number", "abs": 1`)
	digits := strings.Repeat("1234567890", 900)
	cells := `"vary": [{"file": "a.csv", "column": "t", "as": "duration"}, {"file": "a.csv", "match": "x(\\d)", "as": "number"}]`
	row := func(cell, last string) files {
		return csv("t" + strings.Repeat(",c", 5001) + "\n1" + strings.Repeat(","+cell, 5000) + "," + last + "\n")
	}
	runVectors(t, []vector{
		{"at the tolerance", within, j(digits + "0." + digits), j(digits + "1." + digits), "MATCH"},
		{"just past it", within, j(digits + "0." + digits), j(digits + "1." + digits + "1"), "DRIFT tolerance"},
		{"a span in every cell", cells, row("x1", "x1"), row(`"x2"`, "x3"), "MATCH…varied 5002"},
		{"beside the last span", cells, row("x1", "x1"), row("x2", "x1y"), "DRIFT content a.csv c:2"},
	})
}

func TestATokenPatternMayEndInsideAQuotation(t *testing.T) {
	quoted := rule("vary", `"at": "$", "as": "token", "pattern": "\\d\\Q.x"`)
	runVectors(t, []vector{
		{"fits", quoted, j(`"1.x"`), j(`"2.x"`), "MATCH"},
		{"goes on", quoted, j(`"1.x"`), j(`"2.xy"`), "INVALID candidate vary"},
	})
}

func TestAPatternTakesEachLineOfAString(t *testing.T) {
	const (
		exits = `"require": [{"file": "a.json", "at": "$", "match": "^exit (\\d+)", "equals": "0"}]`
		times = `"vary": [{"file": "a.json", "at": "$", "match": "^took (.*)$", "as": "duration"}]`
	)
	runVectors(t, []vector{
		{"a later line is checked", exits, j(`"exit 0\nexit 1\n"`), nil, `INVALID reference require require[0] a.json $: is "1"`},
		{"without its ending", times, j(`"x\ntook 1\r\ntook 2\n"`), j(`"x\ntook 33\r\ntook 4\n"`), "MATCH…varied 2"},
		{"the ending stays exact", times, j(`"took 1\r\n"`), j(`"took 1\n"`), "DRIFT content a.json $"},
		{"no line follows the last ending", `"vary": [{"file": "a.json", "at": "$[*]", "match": "^(.*)$", "as": "padding", "count": 2}]`,
			j(`["--\n", ""]`), j(`["-\n", "="]`), "MATCH"},
		{"in a cell", `"vary": [{"file": "a.csv", "column": "out", "match": "^took (.*)$", "as": "duration"}]`,
			csv("out\n\"x\ntook 1\ny\"\n"), csv("out\n\"x\ntook 22\ny\"\n"), "MATCH…varied 1"},
		{"roots", `"vary": [{"file": "a.json", "at": "$", "match": "^in (.*)", "as": "root", "root": "work"}]`,
			j(`"not /run\nin /run /run"`), j(`"not /run\nin /home/b/try /home/b/try"`), "MATCH…varied 2"},
		{"links", `"links": [{"file": "a.json", "at": "$", "match": "^(?P<value>\\w+) (?P<name>.+)$", "target": "{name}"}]`,
			files{"a.json": `"` + sum("1") + ` b\n` + sum("1") + ` c"`, "b": "1", "c": "2"}, nil, "INVALID reference link…the sha256 of c is"},
	})
}

func TestMasksOfLinesAndOfColumnsShareARow(t *testing.T) {
	const (
		secs   = `"vary": [{"file": "a.csv", "column": "secs", "as": "duration"}, `
		root   = secs + `{"file": "a.csv", "as": "root", "root": "work"}`
		across = secs + `{"file": "a.csv", "match": "^(\\d[^,]*,[^,]*)", "as": "timestamp", "layout": "%F,%R"}]`
	)
	runVectors(t, []vector{
		{"beside doubled quotes", root + `]`, csv(`p,secs` + "\n" + `"""/run""",1`), csv(`p,secs` + "\n" + `"""/home/b/try""",22`), "MATCH…varied 2"},
		{"among doubled quotes", root + `, {"file": "a.csv", "column": "p", "match": "\"(\\d+)\"", "as": "number"}]`,
			csv("p,secs\n" + `"""1"" /run ""2"" a",1`), csv("p,secs\n" + `"""33"" /home/b/try ""4"" a",1`), "MATCH…varied 4"},
		{"across cells", across, csv("d,t,secs,v\n2026-01-02,03:04,1,7\n"), csv("d,t,secs,v\n2026-01-03,03:05,22,7\n"), "MATCH…varied 2"},
		{"the rest is compared", across, csv("d,t,secs,v\n2026-01-02,03:04,1,7\n"), csv("d,t,secs,v\n2026-01-02,03:04,1,8\n"), "DRIFT content a.csv :2"},
		{"an overlap", secs + `{"file": "a.csv", "match": "(a,\\d)", "as": "token", "pattern": ".*"}]`, csv("n,secs\na,1\n"), nil, "error…overlap at line 2"},
		{"the longer root wins", root + `, {"file": "a.csv", "column": "p", "as": "root", "root": "data"}]`,
			csv("p,secs\n/run/data /run,1\n"), csv("p,secs\n/mnt/in /home/b/try,1\n"), "MATCH"},
	})
}

func TestAByteOrderMarkIsNoPartOfTheFirstLine(t *testing.T) {
	const (
		times = `"vary": [{"file": "a.log", "match": "^took (\\d)", "as": "duration"}]`
		free  = `"unordered": [{"file": "a.log"}]`
	)
	runVectors(t, []vector{
		{"its link is checked", `"links": [{"file": "a.log", "match": "^(\\w+)  b$", "target": "b"}]`,
			files{"a.log": "\uFEFF" + sum("2") + "  b\n" + sum("1") + "  b\n", "b": "1"}, nil, "INVALID reference link links[0] a.log :1: is stale"},
		{"its value varies", times, log("\uFEFFtook 1\n"), log("\uFEFFtook 2\n"), "MATCH"},
		{"it is compared", times, log("took 1\n"), log("\uFEFFtook 2\n"), "DRIFT content a.log :1: only one side starts with a byte-order mark"},
		{"it stays in front", free, log("\uFEFFa\nb\n"), log("\uFEFFb\na\n"), "MATCH"},
		{"it is no line", free, log("\uFEFFa\nb\n"), log("b\n\uFEFFa\n"), "DRIFT…only one side starts with a byte-order mark"},
	})
}
