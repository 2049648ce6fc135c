package review

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestAnOldResultUnderAnyName(t *testing.T) {
	const means, old = "site,mean\nnorth,4.78\nsouth,5.41\n", "north 5.23\nsouth 6.37\n"
	holding := func(name, text, want string) sloppy {
		return sloppy{files{name: text, "data/trial.csv": trial, "out/means.csv": means}, func(p *process) {
			alsoReading("data/trial.csv")(p)
			p.Write("out/means.csv", means)
		}, want}
	}
	const like = "UNVERIFIABLE which is like a result"
	wantVerdicts(t, map[string]sloppy{
		"among the data":             holding("data/s2.xml", `<g n="north" m="5.23"/><g n="south" m="6.37"/>`, like),
		"in an archive there":        holding("data/more.zip", zipped(t, "s2.txt", old), like),
		"in a letter":                holding("response.md", old, like),
		"in a hidden folder":         holding(".github/README.md", old, like),
		"in a docstring":             holding("a.py", `"""`+old+`"""`, like),
		"as widths":                  holding("index.html", "<p style='width:5.2%'>north</p>\n<p style='width:6.4%'>south</p>", like),
		"as widths in a style sheet": holding("s.css", ".north {width: 52.3%}\n.south {width: 63.7%}\n", like),
		"their present widths":       holding("s.css", ".north {width: 47.8%}\n.south {width: 54.1%}\n", "MATCH"),
		"one in a tool's settings":   holding("_quarto.yml", "results:\n  north: 5.23\n", like),
		"in R's transcript":          holding("a.Rout", old, like),
		"under a short name":         holding("README.md", "| Statistic | Value |\n|---|---|\n| r | 0.82 |\n", "UNVERIFIABLE gives 0.82"),
		"a current copy":             holding("response.md", "north 4.8\nsouth 5.4\n", "MATCH"),
		"numbers of its own":         holding("response.md", "north 52.31\nsouth 63.74\n", "MATCH"),
		"in a changelog":             holding("CHANGELOG.md", old, "MATCH"),
		"in an old folder":           holding("old/response.md", old, "MATCH"),
	})
}

func TestATableUnderTheCaptionOfOtherRows(t *testing.T) {
	const pain = "week,arm,mean\nweek 8,low,56.08\nweek 8,high,46.12\nweek 12,low,53.07\nweek 12,high,41.13\n"
	showing := func(week, want string) sloppy {
		table := "Table 1. Pain at week " + week + ".\n\n| Arm | Mean |\n|---|---|\n| low | 56.08 |\n| high | 46.12 |\n"
		return sloppy{files{"notes.md": table, "out/pain.csv": pain}, also("out/pain.csv", always(pain)), want}
	}
	wantVerdicts(t, map[string]sloppy{"its own": showing("8", "MATCH"), "another": showing("12", "UNVERIFIABLE which the command gives for week 8")})
}

func TestTheTablesOfADump(t *testing.T) {
	dump := func(stored int, want string) sloppy {
		text := fmt.Sprintf("CREATE TABLE clinic(name TEXT, visits INTEGER);\nINSERT INTO clinic VALUES('north',%d),('south',13),('east',17);\nCREATE TABLE visit(clinic TEXT, cost REAL);\n", stored)
		for name, count := range map[string]int{"north": 11, "south": 13, "east": 17} {
			text += strings.Repeat("INSERT INTO visit VALUES('"+name+"', 2.5);\n", count)
		}
		return sloppy{files{"data/audit.sql": text}, alsoReading("data/audit.sql"), want}
	}
	wantVerdicts(t, map[string]sloppy{"a current count": dump(11, "MATCH"), "an old one": dump(9, "UNVERIFIABLE the column visits of data/audit.sql/clinic may sum up")})
}

func TestMoreThatAccusesNobody(t *testing.T) {
	differing := func(stored files, want string) sloppy {
		stored["out/table.csv"] = "sum\n9\n"
		return sloppy{stored, honest, want}
	}
	// Each step doubles the least change to its start.
	chaotic := func(p *process) string {
		x, _ := strconv.ParseFloat(strings.TrimSpace(p.Read("data/start.txt")), 64)
		for range 200 {
			x = 4 * x * (1 - x)
		}
		return fmt.Sprintf("x\n%.3f\n", math.Abs(x))
	}
	onARM := func(record, want string) sloppy {
		return sloppy{files{"sessionInfo.txt": record, "data/start.txt": "0.31\n", "out/x.csv": "x\n2.5\n"}, also("out/x.csv", chaotic), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"chaos on another processor": onARM("Platform: aarch64-apple-darwin20", "UNVERIFIABLE on another processor"),
		"chaos on this kind":         onARM("Platform: x86_64-pc-linux-gnu", "DRIFT"),
		"a variable in the README":   differing(files{"README.md": "We have `PERL_UNICODE=SD`."}, "UNVERIFIABLE sets the variable PERL_UNICODE"),
		"a warning to the reader":    differing(files{"README.md": "Ages are capped, so your means will be lower."}, "UNVERIFIABLE gives other results"),
		"another checkout":           differing(files{".gitattributes": "*.txt working-tree-encoding=UTF-16"}, "UNVERIFIABLE in another encoding"),
		"fewer digits and commas":    redone("", "t.txt", "b 193,58\nse 43,88\n", "b 193.5761\nse 43.8844\n", "UNVERIFIABLE with other digits"),
		"other numbers and commas":   redone("", "t.txt", "b 193,68\nse 43,88\n", "b 193.5761\nse 43.8844\n", "DRIFT"),
	})
}
