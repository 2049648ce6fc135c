package review

import (
	"fmt"
	"strings"
	"testing"
)

// An audit reads whatever a stranger committed.
func FuzzAudit(f *testing.F) {
	f.Add("# Results\n\nBest in bold:\n\n| site | mean |\n|---|---|\n| 1 | **2.31*** 3/4 |\n| north | 2022-01-01 ✅ |\n\n1. north\n2. south\n\nsite is south if age is above 3.", trial, "x = 0.37  # from b.csv\nprint('Best: a', ['a', 'b'], '***')")
	f.Add(`\documentclass{article}\begin{document}\begin{tabular}{ll}a & \textbf{1} \\ \\ & \end{tabular}\[ 1.23 \]\end{document}`, "\ufeffa;b\r\n\"1\";2\r\n;\r\n3;\"4\n\"\r\n", "N = 11\n#> a 1 2")
	f.Fuzz(func(t *testing.T, page, table, code string) {
		paper := files{"README.md": page, "m.tex": page, "p.html": page, "a.py": code, "b.R": code, "data/trial.csv": trial, "data/b.csv": table, "data/c.csv": table, "out/p.csv": "age,0.1,***\n"}
		got, reason, _ := reviewPlayed(t, paper, func(p *process) {
			alsoReading("data/trial.csv", "data/b.csv")(p)
			p.Write("out/p.csv", "age,0.1,***\n")
		}, "")
		if !strings.HasPrefix(got, "MATCH") && strings.Trim(reason, "; ") == "" {
			t.Errorf("%s gives no reason", got)
		}
	})
}

func TestEveryUnexplainedFileIsListed(t *testing.T) {
	paper := files{"LICENSE": "MIT"}
	for i := range 3 {
		paper[fmt.Sprintf("sent/%c.nwk", 'a'+i)] = "(a:1,b:2);"
	}
	found, _ := examinePlayed(t, paper, honest, "")
	var names []string
	for _, file := range found.seen.Unexplained {
		names = append(names, file.File)
	}
	if got := strings.Join(names, " "); got != "sent/a.nwk sent/b.nwk sent/c.nwk" {
		t.Errorf("unexplained: %s", got)
	}
}
