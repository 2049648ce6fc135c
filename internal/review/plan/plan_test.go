package plan

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for names, want := range map[string]string{
		"Makefile docs/Makefile a.ipynb":     "make",
		"workflow/Snakefile":                 "snakemake --cores 1",
		"00_run_all.R code/fit.R":            "Rscript 00_run_all.R",
		"code/Makefile":                      "make -C code",
		"code/run.sh":                        "sh -c 'cd ./code && bash run.sh'",
		"a.ipynb .ipynb_checkpoints/a.ipynb": "--inplace --ExecutePreprocessor.timeout=-1 ./a.ipynb",
		"paper.Rmd":                          "envir = new.env())' ./paper.Rmd",
		"Snakefile run_all.sh":               "more than one way",
		"article/Makefile analysis/a.Rmd":    "more than one way",
		"fit.py":                             "found no Makefile",
	} {
		command, err := Find(strings.Fields(names))
		if got := ShellText(command); err == nil && !strings.HasSuffix(got, want) || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v", names, got, err)
		}
	}
}
