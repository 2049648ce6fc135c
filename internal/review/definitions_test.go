package review

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/text/numeral"
)

func TestAColumnThatGoesByOtherRows(t *testing.T) {
	stays := "patient,ward,readmitted\n"
	for i := range 20 {
		stays += fmt.Sprintf("p%d,north,%d\n", i/2, i%3/2)
	}
	described := func(readme, remark, want string) sloppy {
		return sloppy{files{"README.md": readme, "a.py": "d.readmitted", "data/stays.csv": remark + stays}, alsoReading("data/stays.csv"), want}
	}
	const rule, refused = "A stay is readmitted if the same patient comes again.", "UNVERIFIABLE give a rule for the column readmitted"
	wantVerdicts(t, map[string]sloppy{
		"by the README":     described(rule, "", refused),
		"by its own remark": described("", "# "+rule+"\n", refused),
		"as a superlative":  described("Readmitted is a patient's latest stay.", "", refused),
		"as it was noted":   described("A stay is readmitted if the nurse ticked the box.", "", "MATCH"),
	})
}

func TestAColumnThatIsGivenByAnotherMeasure(t *testing.T) {
	described := func(readme, want string) sloppy {
		return sloppy{files{"README.md": readme, "a.py": "d.age", "data/trial.csv": trial}, alsoReading("data/trial.csv"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"in any words":   described("`age` is `score` less the site's norm.", "UNVERIFIABLE work the column age of data/trial.csv out"),
		"only by groups": described("`age` is that on arrival at the site.", "MATCH"),
	})
}

func TestAColumnThatSumsUpItsOwnTable(t *testing.T) {
	monthly := func(heading string, warming float64, want string) sloppy {
		text := "station,month,temp," + heading + "\n"
		for i := range 48 {
			station, month, year := i/24, i%6, i%24/6
			normal := 3.25 + float64(2*month+station)
			text += fmt.Sprintf("s%d,%d,%.2f,%.2f\n", station, month, normal+0.3*float64(year)-0.45+warming, normal)
		}
		return sloppy{files{"a.py": "d.temp - d." + heading, "data/monthly.csv": text}, alsoReading("data/monthly.csv"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"its present means": monthly("normal", 0, "MATCH"),
		"old ones":          monthly("normal", 0.4, "UNVERIFIABLE is the same within groups of rows and near their means"),
		"a set point":       monthly("target", 0.4, "MATCH"),
	})
}

func TestWhatDataSayOfThemselves(t *testing.T) {
	footed := func(mean, want string) sloppy {
		return sloppy{files{"data/trial.csv": trial + "# mean score: " + mean + "\n"}, alsoReading("data/trial.csv"), want}
	}
	called := func(alleles, code, want string) sloppy {
		row := strings.ReplaceAll("1 1000 v0 A G . PASS AC=1;AN="+alleles+" GT:DP 0/0:31 0|1:28 ./.:0\n", " ", "\t")
		return sloppy{files{"a.py": code, "data/calls.vcf": "##fileformat=VCFv4.2\n" + row}, alsoReading("data/calls.vcf"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"the column's mean":    footed("5.092", "MATCH"),
		"an old one":           footed("5.413", "UNVERIFIABLE that column gives another value"),
		"the called alleles":   called("4", "awk '{print $8}'", "MATCH"),
		"those of more":        called("6", "awk '{print $8}'", "UNVERIFIABLE where its genotypes have 4 alleles"),
		"a count of no effect": called("6", "awk '{print $2}'", "MATCH"),
	})
}

func TestATurnedTableUnderOtherNames(t *testing.T) {
	const means = "arm,pain,sleep\nnaproxen,40.46,6.64\nplacebo,50.94,5.71\n"
	showing := func(row, want string) sloppy {
		return sloppy{files{"notes.md": "| Outcome | Active | Control |\n|---|---|---|\n" + row, "out/means.csv": means}, also("out/means.csv", always(means)), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"in the result's order": showing("| Pain | 40.46 | 50.94 |\n", "MATCH"),
		"in another":            showing("| Pain | 50.94 | 40.46 |\n", "UNVERIFIABLE has the row"),
	})
}

func TestAPickFromATableWithoutAHeader(t *testing.T) {
	const spread = "ACTB\t0.628\nGAPDH\t0.985\nHPRT1\t0.322\n"
	picking := func(readme, want string) sloppy {
		return sloppy{files{"README.md": readme, "a.py": "HK = 'GAPDH'", "out/sd.tsv": spread}, also("out/sd.tsv", always(spread)), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"that the data make": picking("We use the gene that varies least (`out/sd.tsv`).", "UNPROVEN does not take from out/sd.tsv"),
		"that a person made": picking("We use GAPDH.", "MATCH"),
	})
}

func TestATypedCutOffThatTheDataShouldGive(t *testing.T) {
	cutting := func(readme, want string) sloppy {
		return sloppy{files{"README.md": readme, "a.py": "cutoff = 0.4"}, honest, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"by other wells": cutting("A well is positive if it exceeds every blank well.", "UNPROVEN exceeds every blank well"),
		"by a guideline": cutting("A well is positive if it exceeds the guideline.", "MATCH"),
	})
}

func TestWhatIsDrawnOrJoinedByHand(t *testing.T) {
	const means = "site,mean\nnorth,57.5\nsouth,71.0\n"
	beside := func(stored files, want string) sloppy {
		return besideResults(files{"out/means.csv": means}, stored, want)
	}
	bars := func(south, want string) sloppy {
		return beside(files{"main.tex": `\begin{tikzpicture}\fill (0,0) rectangle (1,5.8); \node at (0,0) {north}; \fill (2,0) rectangle (3,` + south + `); \node at (2,0) {south};\end{tikzpicture}`}, want)
	}
	regions := func(readme, want string) sloppy {
		stored := files{"README.md": readme, "data/peaks.bed": "chr1\t10\t40\nchr1\t30\t60\nchr1\t70\t90\nchr2\t5\t9\n", "data/regions.bed": "chr1\t10\t65\nchr1\t72\t95\nchr2\t4\t8\n"}
		return sloppy{stored, alsoReading("data/peaks.bed", "data/regions.bed"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"bars to scale":           bars("7.1", "MATCH"),
		"an old bar":              bars("6.2", "UNVERIFIABLE gives 6.2"),
		"a tree that was drawn":   beside(files{"README.md": "`sites.nwk` is Figure 2, drawn in FigTree.", "sites.nwk": "(north,south);"}, "UNVERIFIABLE sites.nwk is given as a result"),
		"one input from another":  regions("The peaks of `data/peaks.bed` are joined in `data/regions.bed`.", "UNVERIFIABLE does not work it out from data/peaks.bed"),
		"two inputs side by side": regions("We use `data/peaks.bed` and `data/regions.bed`.", "MATCH"),
	})
}

func TestSizesRanksAndGraphsInAReadme(t *testing.T) {
	made := files{"out/sizes.csv": "site,n,age\nnorth,5,41.4\nsouth,6,44.8\n", "out/aic.csv": "model,aic\nlog,7.9\nquad,56.1\nlin,96.5\n", "out/edges.csv": "from,to,r\nage,score,0.85\nid,age,0.31\n"}
	showing := func(readme, want string) sloppy { return besideResults(made, files{"README.md": readme}, want) }
	sized := func(north string) string {
		return "| | north (n = " + north + ") | south (n = 6) |\n|-|-|-|\n| Age | 41.4 | 44.8 |\n"
	}
	graph := func(edges string) string { return "```mermaid\ngraph LR\n" + edges + "```\n" }
	const ranks, unmade = "## Models, best first\n\n", "UNVERIFIABLE draws links between"
	wantVerdicts(t, map[string]sloppy{
		"the size in the output":  showing(sized("5"), "MATCH"),
		"the size in the data":    showing(sized("6"), "UNVERIFIABLE gives 6"),
		"the output's ranking":    showing(ranks+"1. log\n2. quad\n3. lin\n", "MATCH"),
		"one under other names":   showing(ranks+"1. Quadratic\n2. Linear\n3. Logarithmic\n", "UNVERIFIABLE gives no such list"),
		"steps that are numbered": showing("## Steps\n\n1. Install\n2. Run\n3. Read\n", "MATCH"),
		"the output's edges":      showing(graph("  age --- score\n  id --- age\n"), "MATCH"),
		"one more":                showing(graph("  age --- score\n  id --- age\n  id --- score\n"), unmade),
	})
}

func TestARoundNumberThatTheDataShouldGive(t *testing.T) {
	const typed = "UNPROVEN rests on what is typed"
	less := func(code, want string) sloppy {
		result := func(code string) string { return fmt.Sprintf("net\n%.2f\n", numeral.In(code)[0].Value/7) }
		return sloppy{files{"a.py": code, "data/trial.csv": trial, "out/net.csv": result(code)}, also("out/net.csv", func(p *process) string {
			p.Read("data/trial.csv")
			return result(p.Read("a.py"))
		}), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"near a group's mean":     less("north = 50", typed),
		"computed in a comment":   less("p = 0.5\n# p = permute(d)", typed),
		"computed in no place":    less("p = 0.5\n# q = permute(d)", "MATCH"),
		"far from it":             less("north = 500", "MATCH"),
		"where something peaks":   less("x = shift(3) # where the correlation peaks", typed),
		"how many of the highest": less("x = sort(d).head(3) # those with the highest score", "MATCH"),
		"each group's mean":       less("less(north=40, south=50) # the mean of the first year", typed),
	})
}

func TestAColumnByARuleThatNobodyStates(t *testing.T) {
	// The column follows from the age and the weight as they were, before every seventh age was moved by some years.
	derived := func(rule func(age, weight, noise float64) string, moved float64, readme, want string) sloppy {
		random, text := rand.New(rand.NewPCG(1, 2)), "id,age,weight,extra\n"
		for i := range 70 {
			age, weight := float64(20+random.IntN(60)), 50+float64(random.IntN(500))/10
			text += fmt.Sprintf("p%d,%.0f,%.1f,%s\n", i, age+moved*float64(i%7/6)*math.Copysign(1, 50-age), weight, rule(age, weight, random.NormFloat64()))
		}
		return sloppy{files{"README.md": readme, "a.py": "d.extra", "data/people.csv": text}, alsoReading("data/people.csv"), want}
	}
	const off = "UNVERIFIABLE in most rows and is far off in the rest"
	cases := map[string]sloppy{}
	for name, rule := range map[string]func(age, weight, noise float64) string{
		"a cube root": func(age, _, _ float64) string { return fmt.Sprintf("%.3f", math.Cbrt(age)) },
		"a score":     func(age, weight, _ float64) string { return fmt.Sprintf("%.1f", 0.3*age+0.7*weight) },
	} {
		cases["an old one, "+name], cases["a current one, "+name] = derived(rule, 40, "", off), derived(rule, 0, "", "MATCH")
	}
	band := func(age, _, _ float64) string { return map[bool]string{true: "<45", false: "45+"}[age < 45] }
	gap := cases["an old one, a cube root"]
	cases["one with a gap"] = sloppy{files{"a.py": "d.extra", "data/people.csv": gap.files["data/people.csv"] + "p70,n/a,61.5,3.219\n"}, gap.play, off}
	cases["a close measure"] = derived(func(age, _, noise float64) string { return fmt.Sprintf("%.1f", age+noise) }, 0, "", "MATCH")
	cases["a band as it is named"] = derived(band, 0, "", "MATCH")
	cases["a band at another limit"] = derived(band, 0, "`extra` parts those under 60 from the rest.", "UNVERIFIABLE is a cut of age, and not at the 60")
	wantVerdicts(t, cases)
}

func TestAnOldSummaryUnderAnInnocentName(t *testing.T) {
	cases := map[string]sloppy{}
	for _, name := range []string{"data/raw/levels.csv", "data/cpi.csv"} {
		cases[name] = sloppy{files{"data/trial.csv": trial, name: "site,level\nnorth,5.17\nsouth,5.83\n"}, alsoReading("data/trial.csv", name), "UNVERIFIABLE data/trial.csv"}
	}
	wantVerdicts(t, cases)
}
