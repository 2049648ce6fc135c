package review

import (
	"fmt"
	"strings"
	"testing"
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
		"as it was noted":   described("A stay is readmitted if the nurse ticked the box.", "", "MATCH"),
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
