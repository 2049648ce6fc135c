package review

import (
	"fmt"
	"strings"
	"testing"
)

func TestResultsThatADocumentGroupsOrPointsTo(t *testing.T) {
	made := files{"out/types.csv": "river,cluster\navon,1\nbrue,2\ncam,2\ndart,1\n"}
	saying := func(text, want string) sloppy { return besideResults(made, files{"README.md": text}, want) }
	wantVerdicts(t, map[string]sloppy{
		"the present groups": saying("- Type I: Avon, Dart\n- Type II: Brue, Cam\n", "MATCH"),
		"old ones":           saying("- Type I: Avon, Brue\n- Type II: Cam, Dart\n", "UNVERIFIABLE groups avon, brue"),
		"another branch":     saying("The leaderboard is on the `site` branch.", "UNVERIFIABLE outside this commit"),
		"a branch of code":   saying("Work goes on in the `next` branch.", "MATCH"),
	})
}

func TestValuesThatAreSpelledWithTheirUnits(t *testing.T) {
	made := files{"out/sites.csv": "site,reads,seconds,depth\nnorth,895017,422.7,12.4\n"}
	cases := map[string]sloppy{}
	for current, old := range map[string]string{"0.9M": "1.4M", "895k": "912k", "7:03": "7:13", "7:02.7": "7:02.1", "12.4mm": "13.1mm"} {
		for value, want := range map[string]string{current: "MATCH", old: "UNVERIFIABLE in 'north | " + old} {
			cases[value] = besideResults(made, files{"notes/table.md": "| Site | Value |\n|-|-|\n| north | " + value + " |\n"}, want)
		}
	}
	wantVerdicts(t, cases)
}

func TestWhatATableLeavesOut(t *testing.T) {
	made := files{"out/lakes.csv": "lake,n,mean,slope\ncomo,5,6.63,0.04\nidro,5,11.57,0.72\niseo,5,12.15,0.52\norta,5,14.41,0.65\n", "out/sites.csv": "site,n\nnorth,5\nsouth,5\n", "out/rule.csv": "cutoff\n47\n"}
	showing := func(text, want string) sloppy { return besideResults(made, files{"notes/table.md": text}, want) }
	const above = "Lakes whose mean exceeds 10.\n\n| Lake | Mean |\n|-|-|\n| idro | 11.57 |\n| iseo | 12.15 |\n"
	const bold = "Means above 10 are in bold.\n\n| Lake | Mean |\n|-|-|\n"
	const blanks = "| Lake | n | Mean | Slope |\n|-|-|-|-|\n| como | 5 | 6.63 | |\n| iseo | 5 | 12.15 | 0.52 |\n"
	rule := func(age, want string) sloppy {
		return besideResults(made, files{"README.md": "The fitted rule is in rule.py.", "rule.py": "def admit(age):\n    return age >= " + age + "\n"}, want)
	}
	wantVerdicts(t, map[string]sloppy{
		"all rows beyond a limit":        showing(above+"| orta | 14.41 |\n", "MATCH"),
		"a limit that all rows now pass": showing(strings.Replace(above, "whose mean exceeds 10", "with mean > 5", 1), "UNVERIFIABLE its caption gives other rows"),
		"not all of them":                showing(above, "UNVERIFIABLE its caption gives other rows"),
		"blanks for small values":        showing(blanks+"| orta | 5 | 14.41 | 0.65 |\n", "MATCH"),
		"a blank for a large one":        showing(blanks+"| orta | 5 | 14.41 | |\n", "UNVERIFIABLE gives 'orta | 5 | 14.41 |"),
		"the size that was used":         showing("| Site (n) | x |\n|-|-|\n| north (5) | |\n", "MATCH"),
		"the size before dropping":       showing("| Site (n) | x |\n|-|-|\n| north (6) | |\n", "UNVERIFIABLE gives 6 in"),
		"bold type beyond a limit":       showing(bold+"| como | 6.63 |\n| orta | **14.41** |\n", "MATCH"),
		"bold type on another row":       showing(bold+"| como | **6.63** |\n| orta | 14.41 |\n", "UNVERIFIABLE has the row"),
		"all but one of the groups":      besideResults(files{"out/sites.csv": "site,mean\nnorth,4.78\nsouth,5.41\nwest,3.22\n"}, files{"notes/t.md": "Score by site.\n\n| Site | Mean |\n|-|-|\n| south | 5.41 |\n| west | 3.22 |\n"}, "UNVERIFIABLE lacks north"),
		"a rule as code":                 rule("47", "MATCH"),
		"an old one":                     rule("57", "UNVERIFIABLE rule.py gives 57"),
	})
}

func TestFindingsInOtherShapes(t *testing.T) {
	made := files{"out/confusion.csv": "expert,finch,robin,wren\nfinch,27,1,2\nrobin,1,26,3\nwren,0,4,26\n", "out/rain.svg": "<svg>1</svg>"}
	beside := func(stored files, want string) sloppy { return besideResults(made, stored, want) }
	matrix := func(middle, want string) sloppy {
		return beside(files{"README.md": `$$\begin{pmatrix} 27 & 1 & 2 \\ ` + middle + ` \\ 0 & 4 & 26 \end{pmatrix}$$`}, want)
	}
	shaded := func(bird, want string) sloppy {
		rows := strings.Replace(`robin & 3 \\ wren & 26 \\`, bird, `\rowcolor{gray!20} `+bird, 1)
		return beside(files{"paper.tex": `\begin{table}\caption{The best is shaded.}\begin{tabular}{lr}Expert & wren \\ ` + rows + `\end{tabular}\end{table}`}, want)
	}
	knitted := func(count, want string) sloppy {
		return beside(files{"vignettes/a.Rmd": "```r\nmax(x)\n#> [1] " + count + "\n```\n"}, want)
	}
	banded := func(caption, want string) sloppy {
		return beside(files{"a.py": "axvspan(20, 30)", "README.md": "![" + caption + "](out/rain.svg)"}, want)
	}
	joined := func(days int, want string) sloppy {
		stored := files{}
		for day := range 12 {
			row := fmt.Sprintf("marsh %d 1%d.5\n", day, day*7%10)
			stored["all.dat"] += strings.Repeat(row, min(1, max(0, days-day)))
			stored["loggers/marsh.log"] += row
		}
		stored["all.dat"] += strings.Repeat("ridge 1 10.5\n", 20)
		return sloppy{stored, alsoReading("all.dat"), want}
	}
	switched := func(value, want string) sloppy {
		return sloppy{files{"settings.ini": "list = stopwords.txt\nrefresh = " + value + "\n", "stopwords.txt": "the\nof\n", "data/trial.csv": trial}, alsoReading("settings.ini", "stopwords.txt", "data/trial.csv"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"the best row shaded":             shaded("wren", "MATCH"),
		"another row shaded":              shaded("robin", "UNVERIFIABLE has the row 'robin"),
		"a supplement in an archive":      beside(files{"README.md": "Supplementary Data S3 is under `sent/`.", "sent/archive/S3.rds": "\x00"}, "UNVERIFIABLE sent/archive/S3.rds"),
		"an archive that is none":         beside(files{"README.md": "Letters are under `sent/`.", "sent/archive/S3.rds": "\x00"}, "MATCH"),
		"stop words by their frequency":   {files{"README.md": "We drop the most frequent words (stop.txt).", "stop.txt": "the\nof\n", "data/trial.csv": trial}, alsoReading("stop.txt", "data/trial.csv"), "UNVERIFIABLE does not work it out from data/trial.csv"},
		"a header that names two columns": beside(files{"README.md": "| site | n | score |\n|-|-|-|\n", "a.py": "d['site']"}, "MATCH"),
		"a fit in hexadecimal":            beside(files{"README.md": "The fitted gain is in calib.h.", "calib.h": "#define GAIN 0x110A\n#define OFFSET 0x26A5\n"}, "UNVERIFIABLE calib.h is given as a result"),
		"the model that a table favours":  beside(files{"README.md": "confusion.csv is of the model that Table 1 favours."}, "UNPROVEN is said to go by 'model that Table 1 favours'").with(files{"a.py": "fit(1)"}),
		"a day in a result's row":         beside(files{"README.md": "| Site | First case |\n|-|-|\n| north | 15 May |\n"}, "UNVERIFIABLE gives 15 in"),
		"a short definition in a table":   beside(files{"README.md": "| name | meaning | unit |\n|-|-|-|\n| score | scaled age | points |\n", "a.py": "d['score']"}, "UNVERIFIABLE the authors work the column score"),
		"a current matrix":                matrix("1 & 26 & 3", "MATCH"),
		"a stale one":                     matrix("1 & 27 & 2", "UNVERIFIABLE has '1 | 27 | 2'"),
		"output among code":               knitted("27", "MATCH"),
		"old output there":                knitted("22", "UNVERIFIABLE gives 22 in"),
		"a tree in LaTeX":                 besideResults(made, files{"paper.tex": `\begin{forest}[ [ [north] [south] ] [north] ]\end{forest}`}, "UNVERIFIABLE arranges the data's labels"),
		"a band that the data place":      banded("Grey: the longest dry spell", "UNPROVEN has a choice typed in"),
		"one that the authors place":      banded("Grey: the holidays", "MATCH"),
		"an empty file for a group":       beside(files{"out/hits/north": ""}, "UNVERIFIABLE named for a row of the data"),
		"logs that were joined":           joined(12, "MATCH"),
		"one that has grown since":        joined(8, "UNVERIFIABLE has the start of loggers/marsh.log and not its end"),
		"a step that is switched off":     switched("no", "UNVERIFIABLE switches off what may make it"),
		"a switch that is not for one":    switched("daily", "MATCH"),
	})
}

func TestATableIsLaidOverItsSource(t *testing.T) {
	made := files{"out/tests.csv": "alloy,tested,failed\nbrass,31,19\nsteel,42,18\nzinc,27,13\n"}
	const head = "| Alloy | Tested | Broke |\n|-|-|-|\n| brass | 31 | 19 |\n| steel | 42 | 18 |\n"
	const stray = "UNVERIFIABLE not from where the others of its kind are"
	showing := func(name, text, want string) sloppy { return besideResults(made, files{name: text}, want) }
	ending := func(rows, want string) sloppy { return showing("notes/table.md", head+rows, want) }
	typst := func(tested, want string) sloppy {
		return showing("paper.typ", "#table(columns: (auto, 1fr), [Alloy], [n], [brass], [31], [steel], [42], [zinc], ["+tested+"])", want)
	}
	body := func(rate, want string) sloppy {
		return besideResults(files{"out/rates.csv": "brass,0.303\nzinc,0.194\n"}, files{
			"paper.tex":      "\\documentclass{article}\\begin{document}\\begin{tabular}{lr}Alloy & Rate \\\\\n\\input{tests/rows}\\end{tabular}\\end{document}",
			"tests/rows.tex": "brass & 0.303 \\\\\nzinc & " + rate + " \\\\\n",
		}, want)
	}
	errata := func(last, want string) sloppy {
		const counts = "transect,orchids\nT04,6\nT05,47\nT11,20\nT21,17\n"
		return sloppy{files{"data/counts.csv": counts, "data/ERRATA.md": "| transect | typed | should be |\n|-|-|-|\n| T04 | 56 | 6 |\n| T11 | 200 | 20 |\n| T21 | 171 | " + last + " |\n"}, alsoReading("data/counts.csv"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a right total":                  ending("| zinc | 27 | 13 |\n| Total | 100 | 50 |\n", "MATCH"),
		"a total that is another cell":   ending("| zinc | 27 | 13 |\n| Total | 100 | 27 |\n", stray),
		"a list under other names":       showing("README.md", "- Copper alloy: 19\n- Iron: 18\n- Zn: 13\n", "MATCH"),
		"one with another's number":      showing("README.md", "- Copper alloy: 19\n- Iron: 19\n- Zn: 13\n", stray),
		"a row under another name":       ending("| Zn | 27 | 13 |\n", "MATCH"),
		"a row that is no longer made":   ending("| zinc | 27 | 13 |\n| tin | 31 | 18 |\n", stray),
		"the same in plain text":         showing("notes/table.rst", "Alloy  Tested\n=====  ======\nbrass  31\nsteel  42\nzinc   27\ntin    42\n", stray),
		"the same with groups above":     showing("notes/table.md", "| | brass | steel | zinc | tin |\n|-|-|-|-|-|\n| Tested | 31 | 42 | 27 | 42 |\n", stray),
		"a current table in Typst":       typst("27", "MATCH"),
		"a stale one":                    typst("30", "UNVERIFIABLE gives 30 in 'zinc | 30'"),
		"a cell on a line of its own":    showing("paper.adoc", "|===\n|brass\n|31\n\n|zinc\n|30\n|===\n", "UNVERIFIABLE gives 30 in"),
		"the number of sites":            showing("notes/sample.md", "| Item | Count |\n|-|-|\n| Sites | 2 |\n", "MATCH"),
		"an old number of them":          showing("notes/sample.md", "| Item | Count |\n|-|-|\n| Sites | 4 |\n", "UNVERIFIABLE gives 4 in"),
		"the range of a column":          showing("notes/sample.md", "- Age: 24–64\n", "MATCH"),
		"an old range":                   showing("notes/sample.md", "- Age: 24–60\n", "UNVERIFIABLE data/trial.csv goes beyond that"),
		"a share of all the rows":        showing("notes/sample.md", "| Site | n (%) |\n|-|-|\n| north | 6 (50.0) |\n", "MATCH"),
		"a share of more rows":           showing("notes/sample.md", "| Site | n (%) |\n|-|-|\n| north | 6 (42.9) |\n", "UNVERIFIABLE gives 42.9"),
		"a standard error by two names":  besideResults(files{"out/fit.csv": "term,Estimate,Std. Error\nvmax,83.406,1.095\n"}, files{"notes/fit.md": "| Term | Estimate (SE) |\n|-|-|\n| vmax | 83.41 (1.09) |\n"}, "MATCH"),
		"a current body of a table":      body("0.194", "MATCH"),
		"a stale body":                   body("0.209", "UNVERIFIABLE tests/rows.tex gives 0.209"),
		"corrections that the data have": errata("17", "MATCH"),
		"one that they lack":             errata("71", stray),
	})
}
