package review

import (
	"maps"
	"strings"
	"testing"
)

// besideResults is a paper on the trial that makes some results as they are published, and stores some other files.
func besideResults(made, stored files, want string) sloppy {
	stored["data/trial.csv"] = trial
	maps.Copy(stored, made)
	return sloppy{stored, func(p *process) {
		alsoReading("data/trial.csv")(p)
		for name, text := range made {
			p.Write(name, text)
		}
	}, want}
}

func TestExhibitsThatSayAnotherThing(t *testing.T) {
	made := files{"out/sites.csv": "site,mean,sd,se\nnorth,47.83,9.31,1.98\nsouth,54.12,4.92,1.05\n", "out/age.svg": "<svg>1</svg>", "out/score.svg": "<svg>2</svg>"}
	showing := func(name, text, want string) sloppy { return besideResults(made, files{name: text}, want) }
	spread := func(north, want string) sloppy {
		return showing("paper.md", "| Site | Mean (SD) |\n|-|-|\n| north | 47.83 ("+north+") |\n", want)
	}
	figure := func(caption, want string) sloppy {
		return besideResults(made, files{"paper/fig1.svg": made["out/age.svg"], "paper/main.tex": `\includegraphics{fig1}\caption{` + caption + "}"}, want)
	}
	badge := func(value, want string) sloppy {
		return showing(".github/badge.json", `{"schemaVersion": 1, "label": "north", "message": "`+value+`%"}`, want)
	}
	wantVerdicts(t, map[string]sloppy{
		"the SD":                     spread("9.31", "MATCH"),
		"the SE in its place":        spread("1.98", "UNVERIFIABLE has 1.98 as its se"),
		"a mean as a median":         showing("paper.md", "| Site | Median |\n|-|-|\n| north | 47.83 |\n", "UNVERIFIABLE has 47.83 as its mean"),
		"the highest":                showing("paper.md", "**Highest mean:** south\n", "MATCH"),
		"the other end":              showing("paper.md", "**Highest mean:** north\n", "UNVERIFIABLE at no such end"),
		"a grade":                    showing("paper.md", "| Site | Effect |\n|-|-|\n| north | large |\n", "UNVERIFIABLE 'north | large' as a result"),
		"the data's range":           showing("paper.md", "| Site | Age |\n|-|-|\n| north | 31-55 |\n", "MATCH"),
		"an old range":               showing("paper.md", "| Site | Age |\n|-|-|\n| north | 31-67 |\n", "UNVERIFIABLE no such range of age"),
		"a chart of Mermaid":         showing("paper.md", "```mermaid\nxychart-beta\nx-axis [north, south]\nbar [48, 54]\n```\n", "MATCH"),
		"an old chart":               showing("paper.md", "```mermaid\nxychart-beta\nx-axis [north, south]\nbar [48, 7]\n```\n", "UNVERIFIABLE gives 7"),
		"rules to scale":             showing("main.tex", `\makebox{north}\rule{48mm}{3mm}`, "MATCH"),
		"an old rule":                showing("main.tex", `\makebox{north}\rule{70mm}{3mm}`, "UNVERIFIABLE gives 70"),
		"a model that AIC chose":     besideResults(made, files{"README.md": "We use the model that AIC favours.", "a.py": "fits[0]"}, "UNPROVEN the authors go by 'AIC favours'"),
		"sizes in kB":                showing("README.md", "## Results\n\n| Site | Size |\n|-|-|\n| north | 24 kB |\n", "UNVERIFIABLE gives 24"),
		"a size before repeats went": besideResults(made, files{"a.py": "d.drop_duplicates()", "paper.md": "| | north (n = 6) |\n|-|-|\n| Mean | 47.83 |\n"}, "UNVERIFIABLE gives 6"),
		"a choice from a result":     showing("a.py", "# first line of out/sites.csv\nuse = ['north']", "UNPROVEN has a choice typed in"),
		"a calculator":               showing("docs/app.js", "function f(a) {\n  show((1.4465 + 0.0284 * a).toFixed(2));\n}", "UNVERIFIABLE gives 1.4465"),
		"its own caption":            figure("Age by site.", "MATCH"),
		"another's":                  figure("Score by site.", "UNVERIFIABLE shows out/age.svg under a caption that fits out/score.svg"),
		"a current badge":            badge("47.8", "MATCH"),
		"an old one":                 badge("92", "UNVERIFIABLE gives 92"),
		"places in words":            showing("docs/a.rst", ".. csv-table:: Place by mean\n   :header: site, place\n\n   north, first\n   south, last\n", "UNVERIFIABLE 'north | first' as a result"),
		"a diagram of signs":         showing("paper.md", "Figure 1. Signs of the paths.\n\n    age --(+)--> score\n", "UNVERIFIABLE as a result"),
	})
}

func TestACrudeEstimateThatIsCalledAdjusted(t *testing.T) {
	showing := func(beta, want string) sloppy {
		return besideResults(files{"out/b.csv": "model,term,b\nm0,salt,9.143\nm1,salt,2.619\n"}, files{"paper.md": "Table 1. Controlling for age.\n\n| Term | b |\n|-|-|\n| Salt | " + beta + " |\n"}, want)
	}
	wantVerdicts(t, map[string]sloppy{"the later model": showing("2.619", "MATCH"), "the first": showing("9.143", "UNVERIFIABLE the numbers of m0")})
}

func TestATableOfPairsThatIsTurned(t *testing.T) {
	showing := func(rows, want string) sloppy {
		return besideResults(files{"out/pairs.csv": "truth,north,south\nnorth,27,8\nsouth,3,34\n"}, files{"paper.md": "| truth | north | south |\n|-|-|-|\n" + rows}, want)
	}
	wantVerdicts(t, map[string]sloppy{
		"as it is made": showing("| north | 27 | 8 |\n| south | 3 | 34 |\n", "MATCH"),
		"its mirror":    showing("| north | 27 | 3 |\n| south | 8 | 34 |\n", "UNVERIFIABLE another value under south"),
	})
}

func TestAColumnThatItsOwnFileShouldGive(t *testing.T) {
	const plots = `{"features": [{"properties": {"plot": "P1", "area_m2": 2120}, "geometry": {"coordinates": [[0, 1], [5, 6]]}}]}`
	shaped := func(readme, want string) sloppy {
		return sloppy{files{"README.md": readme, "a.py": "d.area_m2", "data/plots.geojson": plots}, alsoReading("data/plots.geojson"), want}
	}
	dumped := func(remark, want string) sloppy {
		text := "CREATE TABLE sites(site TEXT,\n nights INTEGER -- " + remark + "\n);\nINSERT INTO sites VALUES('a',3);\nCREATE TABLE sessions(place TEXT, passes REAL);\n" + strings.Repeat("INSERT INTO sessions VALUES('b', 2.5);\n", 30)
		return sloppy{files{"a.py": "d.nights", "data/bats.sql": text}, alsoReading("data/bats.sql"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"an area":            shaped("`area_m2` is the area of the polygon.", "UNVERIFIABLE by its polygon"),
		"one that was paced": shaped("`area_m2` was paced out.", "MATCH"),
		"a count":            dumped("rows in sessions", "UNVERIFIABLE by its table sessions"),
		"a plan":             dumped("as planned", "MATCH"),
	})
}

func TestACellUnderItsOwnHeading(t *testing.T) {
	made := files{
		"out/won.csv":    "site,game,won,of\nnorth,chess,7,12\nnorth,poker,9,12\nsouth,chess,8,12\n",
		"out/energy.csv": "site,energy (kWh)\nnorth,149.29\nsouth,37.82\n",
		"out/fit.csv":    "term,b\n(Intercept),36.02\nsitesouth,-11.26\n",
	}
	showing := func(table, want string) sloppy {
		paper := besideResults(made, files{"README.md": table, "data/games.csv": "game,inventor\nchess,Sissa\npoker,Smith\n"}, want)
		return sloppy{paper.files, func(p *process) { p.Read("data/games.csv"); paper.play(p) }, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"its own tally":       showing("| Site | chess | poker |\n|-|-|-|\n| north | 7/12 | 9/12 |\n", "MATCH"),
		"its neighbour's":     showing("| Site | chess | poker |\n|-|-|-|\n| north | 9/12 | 9/12 |\n", "UNVERIFIABLE gives north with chess other numbers"),
		"another's caption":   showing("Table 1. Games won at poker.\n\n| Site | Won |\n|-|-|\n| north | 7 |\n", "UNVERIFIABLE gives north with poker other numbers"),
		"another column":      showing("| Site | Won |\n|-|-|\n| north | 12 |\n", "UNVERIFIABLE has 12 as its of"),
		"the output's unit":   showing("| Site | Energy, kWh |\n|-|-|\n| north | 149.29 |\n", "MATCH"),
		"another":             showing("| Site | Energy (MWh) |\n|-|-|\n| north | 149.29 |\n", "UNVERIFIABLE has that number as energy (kwh)"),
		"a term's level":      showing("| Term | b |\n|-|-|\n| South | -11.26 |\n", "MATCH"),
		"its reference":       showing("| Term | b |\n|-|-|\n| North | -11.26 |\n", "UNVERIFIABLE gives −11.26"),
		"where sites lie":     showing("| Site | Latitude | Longitude |\n|-|-|-|\n| north | 46.512 | 8.331 |\n", "MATCH"),
		"and what they yield": showing("| Site | Latitude | Yield |\n|-|-|-|\n| north | 46.512 | 8.331 |\n", "UNVERIFIABLE gives 8.331"),
	})
}

func TestDifferencesThatMayBeTheMachinesOrTheDeposits(t *testing.T) {
	const loadings, turned = `{"a": [0.52, -0.21], "b": [0.51, 0.87]}`, `{"a": [0.52, 0.21], "b": [0.51, -0.87]}`
	wantVerdicts(t, map[string]sloppy{
		"signs after an SVD":    redone("svd(z)", "t.json", loadings, turned, "UNVERIFIABLE only in signs"),
		"signs of other code":   redone("fit(z)", "t.json", loadings, turned, "DRIFT"),
		"a column of nothing":   redone("", "t.csv", "week,n\n1,20\n2,21\n", "week,n\n,41\n", "UNVERIFIABLE the column week comes out empty"),
		"a gap in a column":     redone("", "t.csv", "week,n\n1,20\n2,21\n", "week,n\n,20\n2,21\n", "DRIFT"),
		"a paper's word":        {files{"paper.tex": "\\documentclass{article}\nIncomes in the deposited file are top-coded.", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE gives other results"},
		"a note among the data": {files{"data/ABOUT.txt": "The rows are made up, so that you can try the script.", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE stand in for others"},
		"the memory":            redone(`os.sysconf("SC_PHYS_PAGES")`, "t.csv", "n\n20\n", "n\n21\n", "UNVERIFIABLE memory or limits"),
	})
}
