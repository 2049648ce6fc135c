package review

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/experiment/experimenttest"
)

func TestWhatTheCodeAsksOfItsMachine(t *testing.T) {
	// Each paper's table differs, and a program of that name reads its data.
	asking := func(program, code string, more files, want string) sloppy {
		stored := files{"a.py": code, "data/more.txt": "1\n", "out/table.csv": "sum\n9\n"}
		maps.Copy(stored, more)
		return sloppy{stored, func(p *process) {
			p.Start(program, func(p *process) { p.List("data"); alsoReading("a.py", "data/more.txt")(p) })
		}, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"nothing":                   asking("R", "mean(x)", nil, "DRIFT"),
		"its packages":              asking("R", "installed.packages()", nil, "UNVERIFIABLE which packages are installed"),
		"another generator":         asking("R", "set.seed(1)", files{"session.md": "RNG: L'Ecuyer-CMRG\n"}, "UNVERIFIABLE has another generator"),
		"a folder's order":          asking("python3", "seed(1); glob('*')", nil, "UNVERIFIABLE in the order of the disk"),
		"a density":                 asking("R", "density(x)", nil, "UNVERIFIABLE on another grid"),
		"the draws of awk":          asking("awk", "srand(1)", nil, "UNVERIFIABLE each awk has its own"),
		"ties":                      asking("python3", "argsort(x)", nil, "UNVERIFIABLE breaks ties by the processor"),
		"stable ties":               asking("python3", "argsort(x, kind='stable')", nil, "DRIFT"),
		"eigenvectors":              asking("R", "set.seed(1); mvrnorm(n)", nil, "UNVERIFIABLE whose signs each LAPACK chooses"),
		"a compressed size":         asking("python3", "len(zlib.compress(x))", nil, "UNVERIFIABLE once compressed"),
		"long whole numbers":        asking("jq", "", files{"data/more.txt": "12345678901234567890\n"}, "UNVERIFIABLE 17 digits or more"),
		"letters in ASCII":          asking("iconv", "iconv -t ascii//TRANSLIT", files{"data/more.txt": "é 1\n"}, "UNVERIFIABLE has iconv spell letters"),
		"a profile in another page": asking("R", "", files{"SETUP.md": "Put this in ~/.Rprofile"}, "UNVERIFIABLE the authors' own setup"),
		"files that are kept out":   asking("python3", "", files{".gitignore": "data/graz*\n"}, "UNVERIFIABLE keeps data/graz* out"),
		"files that one adds":       asking("python3", "", files{"README.md": "Buy the list and drop it in `data/`."}, "UNVERIFIABLE has its reader add some"),
		"files that are there":      asking("python3", "", files{"README.md": "The lists are in `data/`."}, "DRIFT"),
	})
}

func TestAnInputThatTheCommandWritesWhenTheDataChange(t *testing.T) {
	keeping := func(isCache bool, want string) sloppy {
		return sloppy{files{"store.txt": "kept\n"}, func(p *process) {
			if alsoReading("store.txt")(p); isCache && experimenttest.Sum(p.Read("data/values.txt")) != "4.25\n" {
				p.Write("store.txt", "kept\nmore\n")
			}
		}, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a cache": keeping(true, "UNPROVEN writes it when the data change"),
		"data":    keeping(false, "MATCH"),
	})
}

func TestADocumentThatIsUpdatedInPlace(t *testing.T) {
	updating := func(rest, want string) sloppy {
		const table = "| Item | Mean |\n|-|-|\n| sum | 4.25 |\n"
		return sloppy{files{"report.md": table + rest}, also("report.md", func(p *process) string {
			return regexp.MustCompile(`\| sum .*`).ReplaceAllString(p.Read("report.md"), "| sum | "+strings.TrimSpace(experimenttest.Sum(p.Read("data/values.txt")))+" |")
		}), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"in every row":       updating("", "MATCH"),
		"but for an old one": updating("| total | 3.87 |\n", "UNPROVEN report.md gives 3.87"),
	})
}

func TestFilesThatNothingExplains(t *testing.T) {
	const binary = "\x00\x01\x02 no text"
	leaving := func(stored files, want string) sloppy { return besideResults(files{}, stored, want) }
	reading := func(name, text, readme, want string) sloppy {
		return sloppy{files{name: text, "README.md": readme, "data/trial.csv": trial}, alsoReading(name, "data/trial.csv"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a damaged archive":    leaving(files{"bundle.zip": binary}, "UNVERIFIABLE cannot read bundle.zip"),
		"a damaged document":   leaving(files{"talk.pptx": binary}, "UNVERIFIABLE cannot read talk.pptx"),
		"a saved object":       leaving(files{"thing.bin": binary}, "UNVERIFIABLE thing.bin may hold results"),
		"an outdated input":    reading("data/towns.csv", "town,kind\nAlde,bog\n", "towns.csv is outdated.", "UNVERIFIABLE its authors call outdated"),
		"a row for this study": reading("data/studies.csv", "study,size\nLee,12\nours,14\n", "", "UNVERIFIABLE has a row for this study"),
		"only those of others": reading("data/studies.csv", "study,size\nLee,12\nKim,14\n", "", "MATCH"),
	})
}
