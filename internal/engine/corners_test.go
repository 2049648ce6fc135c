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
