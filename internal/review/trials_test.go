package review

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// ofTrial is a paper whose second result some function computes from the rows of the trial.
func ofTrial(code, data string, compute func(rows [][]string) string, want string) sloppy {
	result := func(text string) string {
		var rows [][]string
		for _, row := range strings.Fields(text)[1:] {
			rows = append(rows, strings.Split(row, ","))
		}
		return compute(rows)
	}
	return sloppy{files{"a.py": code, "data/trial.csv": data, "out/t.csv": result(data)}, also("out/t.csv", func(p *process) string { return result(p.Read("data/trial.csv")) }), want}
}

func sumOfSite(rows [][]string, site string) (sum float64) {
	for _, row := range rows {
		if score, _ := strconv.ParseFloat(row[len(row)-1], 64); row[1] == site {
			sum += score
		}
	}
	return sum
}

func TestATypedLabelMustStandWithItsGroupsNumbers(t *testing.T) {
	labelled := func(layout, want string) sloppy {
		return ofTrial(`t.index = ["North", "South"]`, trial, func(rows [][]string) string {
			return fmt.Sprintf(layout, sumOfSite(rows, "north"), sumOfSite(rows, "south"))
		}, want)
	}
	wantVerdicts(t, map[string]sloppy{
		"rows in order":     labelled("site,sum\nNorth,%.2f\nSouth,%.2f\n", "MATCH"),
		"rows swapped":      labelled("site,sum\nSouth,%.2f\nNorth,%.2f\n", "UNPROVEN gives 28.70 to south, and that moves only with the rows of north"),
		"columns swapped":   labelled("what,South,North\nsum,%.2f,%.2f\n", "UNPROVEN gives 28.70 to south"),
		"each one left out": labelled("site left out,sum\nSouth,%.2f\nNorth,%.2f\n", "MATCH"),
		"one against both":  labelled("site,sums\nSouth,%.2f %.2f\n", "MATCH"),
	})
}

func TestAColumnThatIsFilledInMustGiveTheSameWithoutItsValues(t *testing.T) {
	const fills = "d['score'] = d['score'].fillna(d.age / 10)"
	filled := func(code, data, want string) sloppy {
		return ofTrial(code, data, func(rows [][]string) string {
			for _, row := range rows {
				if age, _ := strconv.ParseFloat(row[2], 64); row[3] == "" {
					row[3] = fmt.Sprint(age / 10)
				}
			}
			return fmt.Sprintf("sum\n%.2f\n", sumOfSite(rows, "north"))
		}, want)
	}
	wantVerdicts(t, map[string]sloppy{
		"stale values":                  filled(fills, trial, "UNPROVEN only where it is empty, and out/t.csv rests on the stored values"),
		"the same in R":                 filled("i <- is.na(d$score)\nd$score[i] <- rate(d$age[i])", trial, "UNPROVEN only where it is empty"),
		"fresh values":                  filled(fills, "id,site,age,score\n1,north,31,3.1\n2,north,45,4.5\n3,north,52,\n4,north,28,2.8\n", "MATCH"),
		"the gaps picked on both sides": filled("d$score[is.na(d$score)] <- (d$age / 10)[is.na(d$score)]", trial, "UNPROVEN only where it is empty"),
		"a mean":                        filled("d['score'] = d['score'].fillna(x.mean())", trial, "MATCH"),
		"a recoding":                    filled("d['score'] = d.score.fillna(0).map(codes)", trial, "MATCH"),
		"a constant":                    filled("d['score'] = d['score'].fillna(0)", trial, "MATCH"),
	})
}

func TestMoreThatAgreementDoesNotShow(t *testing.T) {
	const reads = ">ctg1\nACGTACGTACGTACGTACGT\n>ctg2\nACGTACGTACGT\n>ctg3\nACGTACGTACGTACGT\n"
	bars := func(widths ...int) string {
		boxes := ""
		for i, width := range widths {
			boxes += fmt.Sprintf(`<rect y="%d" width="%d" height="20"/><text>Step %c</text>`, 30*i, width, 'p'+i)
		}
		return `<svg xmlns="http://www.w3.org/2000/svg">` + boxes + "</svg>"
	}
	announced := func(code, want string) sloppy { return redone(code, "out/k.txt", "best k = 7\n", "best k = 7\n", want) }
	checked := func(verdict string) string {
		return strings.Repeat("start\n", 30) + "s1 kept\ns2 " + verdict + "\ns3 kept\n"
	}
	runs := 0
	wantVerdicts(t, map[string]sloppy{
		"bars that are typed":   {files{"f.svg": bars(80, 130, 55)}, honest, "UNVERIFIABLE f.svg may be a chart"},
		"boxes of a diagram":    {files{"f.svg": bars(80, 80, 80)}, honest, "MATCH"},
		"another setting":       announced("K = 5", "UNPROVEN gives k 7 as the best, where the code goes by 5"),
		"the start of a search": announced("k = 0\nfor k in grid:", "MATCH"),
		"a formula that is shipped": {
			files{"data/trial.csv": trial, "calculator.py": "def risk(age):\n    return 1.873 + 0.412 * age\n"}, alsoReading("data/trial.csv"), "UNVERIFIABLE calculator.py gives 1.873",
		},
		"an index of sequences": {files{"data/g.fa": reads, "data/g.sizes": "ctg1\t20\nctg2\t10\nctg3\t16\n"}, alsoReading("data/g.fa", "data/g.sizes"), "UNVERIFIABLE may have been computed from data/g.fa"},
		"bold type that moved":  redone("", "t.md", "- **x**: 1.5\n- y: 2.5\n- z: 3.5\n", "- x: 1.5\n- **y**: 2.5\n- z: 3.5\n", "UNVERIFIABLE before 'x' it has"),
		"the same on a page":    redone("", "t.html", "<ul><li><b>x</b> 1.5<li>y 2.5<li>z 1</ul>", "<ul><li>x 1.5<li><b>y</b> 2.5<li>z 1</ul>", "UNVERIFIABLE before 'x' it has"),
		"the same in LaTeX":     redone("", "t.tex", "\\item \\textbf{x} 1.5\n\\item y 2.5\n\\item z 1\n", "\\item x 1.5\n\\item \\textbf{y} 2.5\n\\item z 1\n", "UNVERIFIABLE before 'x' it has"),
		"the times at the end of R's log": {
			files{"README.md": "The log is a.Rout.", "a.Rout": "> proc.time()\n user system elapsed\n 0.127 0.039 0.156\n"},
			also("a.Rout", always("> proc.time()\n user system elapsed\n 0.121 0.059 0.179\n")), "MATCH",
		},
		"a verdict on each id in a log": {files{"data/ids.csv": "id,x\ns1,1\ns2,2\ns3,3\n", "qc.log": checked("kept")}, func(p *process) {
			p.Read("data/ids.csv")
			also("qc.log", always(checked("dropped")))(p)
		}, "UNVERIFIABLE could not be checked"},
		"a time of day from the data": {files{"out/p.json": `{"n": 4, "at": "2024-03-04T08:30:00"}`}, also("out/p.json", func(*process) string {
			runs++
			return fmt.Sprintf(`{"n": 4, "at": "%s:%02d"}`, time.Now().UTC().Add(-3*time.Hour).Format("2006-01-02T15:04"), runs)
		}), "UNVERIFIABLE is not the run's time"},
		"a numbered copy": {files{"out/n.csv": "n\n1.5\n", "out/n (1).csv": "n\n1.5\n"}, also("out/n.csv", always("n\n1.5\n")), "MATCH"},
		"stand-ins, in German": {
			files{"README.md": "Acht Personen sind nicht in der Datei, und die Zahlen weichen ab.", "out/n.csv": "n\n1.5\n"}, also("out/n.csv", func(p *process) string { return sumWith("", p.Read("data/values.txt")) }), "UNVERIFIABLE is not in English",
		},
	})
}

func TestAColumnThatIsDefinedByOtherDataMustBeComputed(t *testing.T) {
	defined := func(readme, code, want string) sloppy {
		return sloppy{files{"README.md": readme, "a.py": code, "data/trial.csv": trial}, alsoReading("data/trial.csv"), want}
	}
	looked := func(soilOfLast, want string) sloppy {
		plots, harvest := "plot,soil_type\n", "plot,soil,crop\n"
		for i, soil := range []string{"clay", "loam", "sand", "clay", "loam", "sand", "clay", "loam"} {
			plots += fmt.Sprintf("p%d,%s\n", i, soil)
			if i == 7 {
				soil = soilOfLast
			}
			harvest += fmt.Sprintf("p%d,%s,%d\np%[1]d,%[2]s,%[4]d\n", i, soil, 100+7*i, 90+3*i)
		}
		return sloppy{files{"a.py": "d['soil']", "data/plots.csv": plots, "data/harvest.csv": harvest}, alsoReading("data/plots.csv", "data/harvest.csv"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a weight":          defined("`score` is the site's census share divided by its size.", "underscore = d['score']", "UNVERIFIABLE work the column score of data/trial.csv out"),
		"one that is made":  defined("`score` is the site's share divided by its size.", "d['score'] = f(d)", "MATCH"),
		"clusters":          defined("The sites are two clusters of `score`.", "d['site']", "UNVERIFIABLE give a rule for the column site"),
		"a measure":         defined("`score` is what the nurse at each site wrote down.", "d['score']", "MATCH"),
		"an old look-up":    looked("sand", "UNVERIFIABLE the column soil of data/harvest.csv repeats one of data/plots.csv"),
		"a current look-up": looked("loam", "MATCH"),
		"a figure as input": defined("Our map (Figure 2) is `data/trial.csv`.", "", "UNVERIFIABLE as a figure or table"),
		"data for a figure": defined("Figure 2 is drawn from `data/trial.csv`.", "", "MATCH"),
		"who was recruited": defined("We recruited all patients with a BMI above 27.", "d", "MATCH"),
		"a screen not made": defined("The model holds every column whose correlation exceeds 0.3.", "d", "UNPROVEN go by 'exceeds 0.3'"),
	})
}

func TestAnExhibitIsFoundWhereADocumentHidesIt(t *testing.T) {
	const fit = "term,se,se_robust\nage,1.355,3.701\n"
	document := func(name, text, want string) sloppy {
		return sloppy{files{name: text, "out/fit.csv": fit}, also("out/fit.csv", always(fit)), want}
	}
	errorsOf := func(se string) string { return "Robust errors.\n\n| Term | SE |\n|---|---|\n| age | " + se + " |\n" }
	bar := func(height string) string {
		return `\begin{tikzpicture}\fill (1,0) rectangle (2,` + height + `);\end{tikzpicture}`
	}
	wantVerdicts(t, map[string]sloppy{
		"a page's formula": document("calc.html", `<form oninput="o.value = 4.62 * a.value"></form>`, "UNVERIFIABLE calc.html gives 4.62"),
		"a script's chart": {
			files{"data/trial.csv": trial, "docs/main.js": "for (x of y) draw(['north', 'south', 'north'],\n[23, 31, 45]);"}, alsoReading("data/trial.csv"), "UNVERIFIABLE docs/main.js gives 23",
		},
		"icons that moved": redone("", "t.html", `<p>1.5<i class="ok"></i><p>2.5<i class="ok"></i><p>3.5<i class="no"></i>`, `<p>1.5<i class="ok"></i><p>2.5<i class="no"></i><p>3.5<i class="no"></i>`, "UNVERIFIABLE other rows or cells have"),
		"a medal for the second": {
			files{"notes.md": "| Method | Cost |\n|---|---|\n| a 🥇 | 3.701 |\n| b | 1.355 |\n", "out/fit.csv": fit}, also("out/fit.csv", always(fit)), "UNVERIFIABLE notes.md has the row 'a 🥇",
		},
		"an old bar":        document("fig.tex", bar("5.62"), "UNVERIFIABLE fig.tex gives 5.62"),
		"a current bar":     document("fig.tex", bar("3.701"), "MATCH"),
		"the plain column":  document("notes.md", errorsOf("1.355"), "UNVERIFIABLE under the words of the column se_robust"),
		"the robust column": document("notes.md", errorsOf("3.701"), "MATCH"),
	})
}

func TestANumberThatNamesAConditionIsNoFinding(t *testing.T) {
	typed := func(layout, want string) sloppy {
		code := "print('" + strings.ReplaceAll(layout, "\n", " ") + "')"
		return sloppy{files{"a.py": code, "data/trial.csv": trial, "out/t.csv": layout}, func(p *process) {
			p.Read("data/trial.csv")
			also("out/t.csv", func(p *process) string {
				_, row, _ := strings.Cut(p.Read("a.py"), "what,value ")
				return "what,value\n" + strings.TrimSuffix(row, " ')") + "\n"
			})(p)
		}, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a round amount in a name": typed("what,value\nweight lost 15 kg,0\n", "UNPROVEN repeats what is typed"),
		"a reference":              typed("what,value\nnever,1.00 (ref)\n", "MATCH"),
		"a scale":                  typed("what,value\ntrust (1--5),0\n", "MATCH"),
		"models":                   typed("what,value\nmodel (1),model (2)\n", "MATCH"),
		"a median":                 typed("what,value\nmedian 75 kg,0\n", "UNPROVEN repeats what is typed"),
		"a share":                  typed("what,value\nnorth (35% of all),0\n", "UNPROVEN repeats what is typed"),
		"an amount":                typed("what,value\nweight,200 mg\n", "UNPROVEN repeats what is typed"),
		"a count":                  typed("what,value\nnorth with 35 people,0\n", "UNPROVEN repeats what is typed"),
	})
}

func TestASearchMustReachTheResult(t *testing.T) {
	searched := func(use, want string) sloppy {
		code := "rss = fit(d)\nbest = min(rss)\nprint(best)\nm = model(" + use + ")\nm.to_csv('out/t.csv')\n"
		paper := ofTrial(code, trial, func(rows [][]string) string { return fmt.Sprintf("b\n%.2f\n", sumOfSite(rows, "north")) }, want)
		paper.files["README.md"] = "`out/t.csv` is the model with the least error."
		return paper
	}
	wantVerdicts(t, map[string]sloppy{
		"only printed":         searched("'sqrt'", "UNPROVEN is said to go by 'with the least'"),
		"used on a later line": searched("\n  scale=best", "MATCH"),
		"used":                 searched("best", "MATCH"),
	})
}

func TestStoredWorkThatTheRunDidNotRedo(t *testing.T) {
	reading := func(stored files, want string) sloppy {
		stored["data/trial.csv"] = trial
		return sloppy{stored, alsoReading(slices.Sorted(maps.Keys(stored))...), want}
	}
	north := "id,site,age,score\n1,north,31,4.1\n3,north,52,6.3\n5,north,39,4.5\n7,north,33,2.7\n"
	runs := 0
	referring := func(published int, want string) sloppy {
		listed := func(run int) string {
			return fmt.Sprintf(`[{"id": %q, "k": 1}, {"id": %q, "k": 2}]`, uuidOf(run, 1), uuidOf(run, 2))
		}
		chosen := func(run, k int) string { return fmt.Sprintf(`{"id": %q, "n": 60}`, uuidOf(run, k)) }
		return sloppy{files{"out/all.json": listed(0), "out/one.json": chosen(0, published)}, func(p *process) {
			runs++
			p.Write("out/all.json", listed(runs))
			also("out/one.json", always(chosen(runs, 2)))(p)
		}, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a part that lacks rows":     reading(files{"data/north.csv": north}, "UNVERIFIABLE may have been computed from data/trial.csv"),
		"a summary in a folder":      reading(files{"data/polls/means.csv": "site,mean\nnorth,1.37\nsouth,9.82\n"}, "UNVERIFIABLE may have been computed"),
		"one that was downloaded":    reading(files{"README.md": "We downloaded the data, and saved them to `data/polls`.", "data/polls/means.csv": "site,mean\nnorth,1.37\nsouth,9.82\n"}, "MATCH"),
		"a workspace with no suffix": reading(files{"a.py": `if (!exists("scores"))`, "session": "RDX3\nX\n\x00\x00\x00\x06scores"}, "UNVERIFIABLE computes scores only if"),
		"a column from a comment":    reading(files{"a.py": "# d['site'] = cut(tree(m))\nd['site']"}, "UNVERIFIABLE lines of a.py that did not run"),
		"a list from a result":       reading(files{"a.py": "# those above 0.3 in table.csv\nitems = ['age', 'score']"}, "UNPROVEN has a choice typed in"),
		"a whole part":               reading(files{"data/north.csv": north + "9,north,55,6.9\n11,north,36,4.2\n"}, "MATCH"),
		"a name from the settings":   reading(files{"config.json": `{"cohort": "data/trial.csv"}`, "a.py": `d.to_csv(cfg["cohort"])`}, "UNVERIFIABLE as its setting cohort"),
		"a flag that is never reset": reading(files{"a.py": `run("update t set score = 0 where age > 65")`}, "UNVERIFIABLE only in some rows"),
		"scored by another script":   reading(files{"README.md": "Score is scored as in `s.R`.", "s.R": "", "a.py": "d['score']"}, "UNVERIFIABLE work the column score"),
		"an id of another record":    referring(1, "UNVERIFIABLE names another record"),
		"an id of the same record":   referring(2, "MATCH"),
	})
}

func uuidOf(run, record int) string {
	return fmt.Sprintf("%08x-d6b8-4722-a006-26b50f0733ae", 0xa1b2c3d4+4099*run+record)
}

func TestASingleNumberMustFollowFromTheData(t *testing.T) {
	typed := func(text, want string) sloppy {
		return sloppy{files{"data/values.txt": "1\n1\n1\n1\n0.25\n", "out/t.csv": text}, also("out/t.csv", always(text)), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a p-value": typed("p = 0.036\n", "UNPROVEN out/t.csv is the same whichever part"),
		"a count":   typed("sites = 2\n", "MATCH"),
		"a length in a comment": {
			files{"a.py": "n = header['tokens']", "data/c.txt": "# tokens: 9\nwe shall not\nbe the party\n"}, alsoReading("data/c.txt"), "UNVERIFIABLE has another length",
		},
		"the right length": {files{"a.py": "n = header['tokens']", "data/c.txt": "# tokens: 6\nwe shall not\nbe the party\n"}, alsoReading("data/c.txt"), "MATCH"},
		"a sequence":       {files{"README.md": "## Result\n\n```\n5'-TTGACAGC-3'\n```\n"}, honest, "UNVERIFIABLE as a result"},
	})
}

func TestACodeInATableMustBeTheOutputs(t *testing.T) {
	shown := func(readme, want string) sloppy {
		const made = "site,p,call\nnorth,0.0014,R\nsouth,0.39,S\n"
		return sloppy{files{"README.md": readme, "data/trial.csv": trial, "out/calls.csv": made}, func(p *process) {
			p.Read("data/trial.csv")
			also("out/calls.csv", always(made))(p)
		}, want}
	}
	const head = "| Site | What |\n|---|---|\n"
	wantVerdicts(t, map[string]sloppy{
		"n.s. for a small p": shown(head+"| north | n.s. |\n", "UNVERIFIABLE gives 'north | n.s.'"),
		"n.s. for a large p": shown(head+"| south | n.s. |\n", "MATCH"),
		"another letter":     shown(head+"| north | S |\n", "UNVERIFIABLE gives 'north | S'"),
		"the same letter":    shown(head+"| north | R |\n", "MATCH"),
	})
}

func TestAWordBesideANumberDoesNotExplainIt(t *testing.T) {
	shown := func(heading, cell string) sloppy {
		readme := "## " + heading + "\n\n| Site | Score |\n|---|---|\n| north | " + cell + " |\n"
		return sloppy{files{"README.md": readme, "data/trial.csv": trial}, alsoReading("data/trial.csv"), "UNVERIFIABLE README.md gives 9.713"}
	}
	wantVerdicts(t, map[string]sloppy{
		"an analysis per protocol": shown("Per protocol analysis", "9.713"),
		"a frequency":              shown("Results", "9.713 GHz"),
	})
}
