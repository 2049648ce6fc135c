package review

import "testing"

func TestOneWritersMarkupOnOtherWords(t *testing.T) {
	moved := func(name, published, made string) sloppy {
		return redone("", name, published, made, "UNVERIFIABLE agree, but")
	}
	wantVerdicts(t, map[string]sloppy{
		"another nesting":                moved("t.md", "- a\n  - b\n- c\n  - d\n", "- a\n  - b\n  - c\n- d\n"),
		"another heading":                moved("t.md", "## a\n\nb\n\n## c\n\nd\n", "## a\n\n## b\n\nc\n\nd\n"),
		"italics":                        moved("t.md", "- *a*\n- b\n- c\n", "- a\n- *b*\n- c\n"),
		"a label in bold":                moved("t.md", "|k|v|\n|-|-|\n|**a**|x|\n|b|y|\n", "|k|v|\n|-|-|\n|a|x|\n|**b**|y|\n"),
		"a quotation":                    moved("t.md", "> a\n\nb\n", "a\n\n> b\n"),
		"a terminal's colour":            moved("t.txt", "\x1b[31ma\x1b[0m 1.5\nb 2.5\n", "a 1.5\n\x1b[31mb\x1b[0m 2.5\n"),
		"a page's nesting":               moved("t.html", "<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>", "<ul><li>a<ul><li>b</li><li>c</li></ul></li></ul>"),
		"classes exchanged":              moved("t.html", `<div class="pass">a</div><div class="fail">b</div>`, `<div class="fail">a</div><div class="pass">b</div>`),
		"one class changed":              moved("t.html", `<div class="pass">a</div><div class="pass">b</div>`, `<div class="pass">a</div><div class="fail">b</div>`),
		"a bar's width":                  moved("t.html", `<div style="width:31%">a</div>`, `<div style="width:44%">a</div>`),
		"a colour in the head":           moved("t.html", `<head><style>.a {color: red} .b {color: blue}</style></head><p class="a">a</p>`, `<head><style>.a {color: blue} .b {color: red}</style></head><p class="a">a</p>`),
		"another tool's sheet":           redone("", "t.html", `<head><style>p {color: red}</style></head><p>a</p>`, `<head><style>p {margin: 0}</style></head><p>a</p>`, "MATCH"),
		"a word struck out":              moved("t.html", `<p><del>a</del> b</p>`, `<p>a <del>b</del></p>`),
		"a mark's place":                 moved("t.tex", `a \hspace{31mm}$\bullet$`, `a \hspace{44mm}$\bullet$`),
		"a row's indent":                 moved("t.tex", `a\\ \quad b\\ c`, `a\\ b\\ \quad c`),
		"emphasis":                       moved("t.tex", `\emph{a}, b, c`, `a, \emph{b}, c`),
		"bold type under another writer": redone("", "t.html", `<div><li><b>a 1.5</b></li><li>b 2.5</li></div>`, `<section><li>a 1.5</li><li><b>b 2.5</b></li></section>`, "UNVERIFIABLE in bold type"),
		"another writer":                 redone("", "t.html", `<div class="odd"><p>a</p></div>`, `<section><p>a</p></section>`, "MATCH"),
		"a style that was added":         redone("", "t.md", "a\n\nb\n", "**a**\n\nb\n", "MATCH"),
		"a tool's own ids":               redone("", "t.html", `<p id="cb1">a</p>`, `<p id="cb2">a</p>`, "MATCH"),
		"a value in another column":      redone("", "t.txt", "x  one two\na  1\nb      2\n", "x  one two\na      1\nb  2\n", "DRIFT"),
	})
}
