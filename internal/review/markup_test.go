package review

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"
)

// redone is a paper whose second result comes out as another text.
func redone(code, name, published, made, want string) sloppy {
	return sloppy{files{"a.py": code, name: published}, also(name, always(made)), want}
}

func TestWhatIsSetAsideMayCarryTheFinding(t *testing.T) {
	tabular := func(body string) string {
		return "\\begin{tabular}{lr}\n\\hline\ngene & p \\\\\n\\hline\n" + strings.NewReplacer("|", "\\hline\n", ";", " & 0.5 \\\\\n").Replace(body) + "\\hline\n\\end{tabular}\n"
	}
	word := func(fills ...string) string {
		rows := ""
		for i, fill := range fills {
			rows += fmt.Sprintf(`<w:tr><w:tc><w:tcPr><w:shd w:fill="%s"/></w:tcPr><w:p><w:r><w:t>%d.5</w:t></w:r></w:p></w:tc></w:tr>`, fill, i)
		}
		return zipped(t, "word/document.xml", `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:tbl>`+rows+`</w:tbl></w:body></w:document>`)
	}
	strong := func(first, second string) string {
		const row = `<w:tr><w:tc><w:p><w:r><w:rPr><w:rStyle w:val="%s"/></w:rPr><w:t>0.5</w:t></w:r></w:p></w:tc></w:tr>`
		return zipped(t, "word/document.xml", `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:tbl>`+fmt.Sprintf(row+row, first, second)+`</w:tbl></w:body></w:document>`)
	}
	const warned, ranked = "mean 4.5\nfit.py:3: UserWarning: %d influential plots\n", "s,rain,clay,ph\nb,1.5,2.5,3.5\nse,0.1,0.2,0.3\n"
	const reranked = "s,clay,rain,ph\nb,2.5,1.5,3.5\nse,0.2,0.1,0.3\n"
	wantVerdicts(t, map[string]sloppy{
		"keys that rank":              redone("x.sort_values()", "r.json", `{"ph": "Acid", "clay": "Soil", "rain": "Wet"}`, `{"rain": "Wet", "clay": "Soil", "ph": "Acid"}`, "UNVERIFIABLE its keys are in another order"),
		"keys whose numbers rank":     redone("x.sort_values()", "r.json", `{"ph": 1, "clay": 2, "rain": 3}`, `{"rain": 3, "clay": 2, "ph": 1}`, "MATCH"),
		"bold by a style's name":      redone("", "t.docx", strong("Strong", "Plain"), strong("Plain", "Strong"), "DRIFT"),
		"a comment of the code's own": redone(`f.write(f"best: {arm}")`, "r.yaml", "# best: drug\nm: 1.5\n", "# best: sham\nm: 1.5\n", "UNVERIFIABLE 'best: drug' became 'best: sham'"),
		"one on the run":              redone(`f.write(f"made: {host}")`, "r.yaml", "# made: alpha\nm: 1.5\n", "# made: beta\nm: 1.5\n", "MATCH"),
		"a rule that moved":           redone("", "t.tex", tabular("a;b;c;|d;e;"), tabular("a;|b;c;d;e;"), "UNVERIFIABLE parts its rows before 'b &"),
		"rules of another style":      redone("", "t.tex", tabular("a;b;c;|d;e;"), strings.ReplaceAll(tabular("a;b;c;|d;e;"), "hline", "midrule"), "MATCH"),
		"other cells in small type":   redone("", "t.tex", tabular(`\small a;\small b;c;`), tabular(`\small a;b;c;`), "UNVERIFIABLE before 'b'"),
		"other paragraphs":            redone("", "t.txt", "a 1\nb 2\n\nc 3\nd 4\n", "a 1\nb 2\nc 3\n\nd 4\n", "UNVERIFIABLE parts its rows"),
		"all lines set apart":         redone("", "t.txt", "a 1\n\nb 2\n\nc 3\n\nd 4\n", "a 1\nb 2\nc 3\nd 4\n", "MATCH"),
		"other rows shaded":           redone("", "t.docx", word("FFFF00", "FFFF00", "auto"), word("FFFF00", "auto", "auto"), "UNVERIFIABLE other rows or cells have"),
		"another shade":               redone("", "t.docx", word("FFFF00", "FFFF00"), word("FFEE00", "FFEE00"), "MATCH"),
		"the code's own warning":      redone(`warn(f"{n} influential plots")`, "t.txt", fmt.Sprintf(warned, 5), fmt.Sprintf(warned, 13), "UNVERIFIABLE own warning on 'influential plots'"),
		"a library's warning":         redone("", "t.txt", fmt.Sprintf(warned, 5), fmt.Sprintf(warned, 13), "MATCH"),
		"columns that are ranked":     redone("x.sort_values()", "t.csv", ranked, reranked, "UNVERIFIABLE the code may rank them"),
		"a link to other data":        redone("", "t.md", "[trace](data/values.txt)\n", "[trace](a.py)\n", "UNVERIFIABLE points to 'data/values.txt'"),
		"a link to another gene":      redone("", "t.md", "[top](https://example.org/g/17)\n", "[top](https://example.org/g/23)\n", "UNVERIFIABLE points to 'example.org/g/17'"),
		"another tooltip":             redone("", "t.html", `<p title="p = 0.03">a</p>`, `<p title="p = 0.21">a</p>`, "UNVERIFIABLE points to 'p = 0.03'"),
		"links within the page":       redone("", "t.md", "[a](#a-1) [b](http://example.org/g/1)\n", "[a](#a) [b](https://example.org/g/1)\n", "MATCH"),
		"columns that moved":          redone("", "t.csv", ranked, reranked, "MATCH"),
	})
}

func TestTimesInALogOfFindings(t *testing.T) {
	logged := func(published string, made func(*process) string, want string) sloppy {
		return sloppy{files{"README.md": "The findings are in run.log.", "run.log": published}, also("run.log", made), want}
	}
	runs := 0
	wantVerdicts(t, map[string]sloppy{
		"a duration from the data": logged("task took 2.13 s\n", always("task took 0.89 s\n"), "UNVERIFIABLE"),
		"a moment from the data":   logged("onset 2023-11-02 21:00\n", always("onset 2023-11-03 08:00\n"), "UNVERIFIABLE"),
		"the run's own": logged("2024-03-04 08:30 took 2.13 s\n", func(*process) string {
			runs++
			return fmt.Sprintf("%s took %d.37 s\n", time.Now().Format("2006-01-02 15:04"), runs)
		}, "MATCH"),
	})
}

func TestDataThatTheCommandVerifiesStillMoveAResult(t *testing.T) {
	sumOf := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	wantVerdicts(t, map[string]sloppy{"by a list": {files{"data/values.txt": "1.5\n2.75\n", "SHA256SUMS": sumOf("1.5\n2.75\n") + "  data/values.txt\n"}, func(p *process) {
		if !strings.HasPrefix(p.Read("SHA256SUMS"), sumOf(p.Read("data/values.txt"))) {
			p.Exit(1)
			return
		}
		honest(p)
	}, "MATCH"}})
}

func TestFoldersThatAreOnlyNamedAsPutAside(t *testing.T) {
	const stale = "arm,mean\nctl,54.65\ndrug,58.32\n"
	banded := func(code, want string) sloppy {
		return sloppy{files{"a.py": code, "by/old/t.csv": stale, "by/young/t.csv": "n\n1\n"}, also("by/young/t.csv", always("n\n1\n")), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"an age group":      banded(`bands = ["young", "old"]`, "UNVERIFIABLE by/old/t.csv"),
		"an old copy":       banded("", "MATCH"),
		"statistical tests": {files{"tests/kruskal.csv": stale}, honest, "UNVERIFIABLE"},
		"tests of software": {files{"tests/kruskal.csv": stale, "tests/test_a.py": "import a"}, honest, "MATCH"},
	})
}

func TestWhatIsTypedFromAResult(t *testing.T) {
	const pairs = "a,b\nsite,age\nage,score\n"
	drawn := func(caption, want string) sloppy {
		paper := files{"data/trial.csv": trial, "r.csv": pairs, "net.tex": caption + `\begin{tikzpicture}\node (a) {site}; \node (b) {age}; \node (c) {score}; \draw (a) -- (b);\end{tikzpicture}`}
		return sloppy{paper, func(p *process) { p.Read("data/trial.csv"); also("r.csv", always(pairs))(p) }, want}
	}
	scaled := func(docstring, want string) sloppy {
		paper := computingWith("a.py", "def conc(a):\n    \"\"\""+docstring+"\"\"\"\n    return a * 9\n", want)
		play := paper.play
		paper.files["out/standard_curve.txt"], paper.play = "flat\n", func(p *process) { play(p); p.Write("out/standard_curve.txt", "flat\n") }
		return paper
	}
	wantVerdicts(t, map[string]sloppy{
		"a network":              drawn("", "UNVERIFIABLE net.tex draws links"),
		"a causal diagram":       drawn("% Our causal model\n", "MATCH"),
		"a factor from a result": scaled("By the standard curve.", "UNPROVEN rests on what is typed into a.py (9)"),
		"a factor":               scaled("For nine wells.", "MATCH"),
	})
}
