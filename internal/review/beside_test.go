package review

import (
	"fmt"
	"strings"
	"testing"
)

func TestValuesThatAnInputKeepsBesideItsData(t *testing.T) {
	withField := func(field, code, want string) sloppy {
		text := fmt.Sprintf(`{"about": {%s}, "trace": [%s1.5]}`, field, strings.Repeat("2.5, ", 2000))
		return sloppy{files{"a.py": code, "data/cell.json": text}, alsoReading("data/cell.json"), want}
	}
	later := remarked("# blank_mean = 0.263", "UNPROVEN rests on what is typed into data/plate1.csv (0.263)")
	later.files["data/plate1.csv"], later.files["data/plate2.csv"] = later.files["data/plate.csv"], "well,od\n"+strings.Repeat("B1,0.5\n", 20)
	delete(later.files, "data/plate.csv")
	later.play = also("out/od.csv", func(p *process) string { p.Read("data/plate2.csv"); return lessBlank(p.Read("data/plate1.csv")) })
	wantVerdicts(t, map[string]sloppy{
		"in the smaller of a series": later,
		"a mean in a comment":        remarked("# mean of blank wells: 0.2432", "UNPROVEN rests on what is typed into data/plate.csv (0.2432)"),
		"one above the header":       remarked("blank 0.2432", "UNPROVEN rests on what is typed into data/plate.csv (0.2432)"),
		"a setting":                  remarked("# wavelength: 450", "MATCH"),
		"a cited number":             remarked("# from the manufacturer: 0.2432", "MATCH"),
		"a method that is cited":     remarked("# estimated as in Lowry et al: 0.2432", "UNPROVEN rests on what is typed"),
		"a source's kind":            remarked("# mean of the registry: 0.2432", "UNPROVEN rests on what is typed"),
		"a field of many digits":     withField(`"f0": 2.4166666666666665`, `d["f0"]`, "UNVERIFIABLE keeps f0 beside its data"),
		"a field for a statistic":    withField(`"median": 2.4`, `d["median"]`, "UNVERIFIABLE keeps median beside its data"),
		"a field that was typed":     withField(`"rate": 2.4`, `d["rate"]`, "MATCH"),
		"a field of no use":          withField(`"f0": 2.4166666666666665`, "", "MATCH"),
	})
}

// remarked is a paper whose result is the sum of a plate's wells, less the number that ends the table's first line.
func remarked(first, want string) sloppy {
	plate := first + "\nwell,od\nA1,0.08\nA2,0.91\nA3,0.77\n"
	return sloppy{files{"data/plate.csv": plate, "out/od.csv": lessBlank(plate)}, also("out/od.csv", func(p *process) string { return lessBlank(p.Read("data/plate.csv")) }), want}
}

func TestWhatAReadmeShowsWithoutATable(t *testing.T) {
	const birds = "species,mass\nruff,376\nknot,430\nsnipe,442\nstint,158\n"
	showing := func(stored files, want string) sloppy {
		stored["data/birds.csv"], stored["out/tree.nwk"] = birds, "((ruff,knot),(snipe,stint));\n"
		return sloppy{stored, func(p *process) {
			alsoReading("data/birds.csv")(p)
			p.Write("out/tree.nwk", stored["out/tree.nwk"])
		}, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"the same tree":          showing(files{"README.md": "    ((ruff, knot), (snipe, stint));\n"}, "MATCH"),
		"another, in that order": showing(files{"README.md": "    (ruff,(knot,(snipe,stint)));\n"}, "UNVERIFIABLE arranges the data's labels"),
		"pasted words":           showing(files{"README.md": "# Results\n\n    the heaviest of all these birds is the knot\n"}, "UNVERIFIABLE as a result"),
		"a badge":                showing(files{"README.md": "![](.github/badge.svg)", ".github/badge.svg": "<svg><rect/><text>accuracy</text><text>82%</text></svg>"}, "UNVERIFIABLE gives 82"),
	})
}

func lessBlank(text string) string {
	lines, sum := strings.Split(text, "\n"), 0.0
	for i, line := range lines {
		var value float64
		_, _ = fmt.Sscan(line[strings.LastIndexAny(line, " ,")+1:], &value) // A header counts as 0.
		if sum += value; i == 0 {
			sum = -value
		}
	}
	return fmt.Sprintf("sum\n%.2f\n", sum)
}
