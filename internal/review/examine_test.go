package review

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/experiment/experimenttest"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/audit"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/sandbox/trace"
)

type (
	files   = map[string]string
	process = experimenttest.Process
)

func honest(p *process) {
	p.Write("out/table.csv", "sum\n"+experimenttest.Sum(p.Read("data/values.txt")))
}

// also is an honest command that writes one more file.
func also(name string, text func(*process) string) func(*process) {
	return func(p *process) {
		honest(p)
		p.Write(name, text(p))
	}
}

func always(text string) func(*process) string { return func(*process) string { return text } }

func notebook(outputs ...string) string {
	var cells []string
	for _, text := range outputs {
		shown := ""
		if text != "" {
			shown = `{"output_type": "stream", "name": "stdout", "text": "` + text + `"}`
		}
		cells = append(cells, `{"cell_type": "code", "metadata": {}, "execution_count": 1, "source": "f()", "outputs": [`+shown+`]}`)
	}
	return `{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [` + strings.Join(cells, ",") + `]}`
}

func TestVerdictsAgainstAFakeRunner(t *testing.T) {
	wrong := files{"out/table.csv": "sum\n9\n"}
	for name, c := range map[string]struct {
		files files
		play  func(*process)
		rel   string
		// want is the verdict, and each result's class in the order of the names.
		want string
		runs int
	}{
		"an honest paper": {nil, honest, "", "MATCH identical", 3},
		"a wrong table":   {wrong, honest, "", "DRIFT different", 4},
		"a variable that the authors may have set":    {files{"a.py": `os.environ.get("COHORT")`, "out/table.csv": "sum\n9\n"}, honest, "", "UNVERIFIABLE unchecked", 0},
		"a result that is now made in another format": {files{"fit.json": "9"}, also("fit.csv", always("1\n")), "", "UNVERIFIABLE missing identical", 0},
		"a stored copy that is read in place of an output": {files{"before/fit.csv": "9\n"}, func(p *process) {
			p.Write("out/fit.csv", "1\n")
			honest(p)
			p.Read("before/fit.csv")
		}, "", "UNVERIFIABLE missing identical", 0},
		"a file of the same name in another folder": {files{"submitted/fit.csv": "9\n"}, also("out/fit.csv", always("1\n")), "", "UNVERIFIABLE identical unchecked", 0},
		"the last digits": {files{"out/table.csv": "sum\n4.2500000001\n"}, honest, "1e-9", "MATCH close", 3},
		"typed in":        {nil, func(p *process) { p.Write("out/table.csv", p.Read("data/values.txt")[:0]+"sum\n4.25\n") }, "", "UNPROVEN identical", 0},
		"data never read": {nil, func(p *process) { p.Write("out/table.csv", "sum\n4.25\n") }, "", "UNPROVEN identical", 2},
		"only a cleaned copy moves": {files{"clean.csv": "1.5\n2.75\n\n"}, func(p *process) {
			p.Write("clean.csv", p.Read("data/values.txt")+"\n")
			p.Write("out/table.csv", p.Read("clean.csv")[:0]+"sum\n4.25\n")
		}, "", "UNPROVEN identical identical", 0},
		"a copy of a stored result":  {files{"saved.csv": "sum\n4.25\n"}, func(p *process) { p.Write("out/table.csv", p.Read("saved.csv")) }, "", "UNVERIFIABLE missing", 0},
		"a table that nothing makes": {files{"out/max.csv": "9\n"}, honest, "", "UNVERIFIABLE missing identical", 0},
		"a stale cache": {files{".cache/fit": "sum\n9\n", "out/table.csv": "sum\n9\n"}, func(p *process) {
			if !p.Exists(".cache/fit") {
				p.Write(".cache/fit", "sum\n"+experimenttest.Sum(p.Read("data/values.txt")))
			}
			p.Write("out/table.csv", p.Read(".cache/fit"))
		}, "", "DRIFT different", 0},
		"a package that only a library does without": {wrong, func(p *process) {
			p.Note(trace.Miss, experiment.MissedImport+"backports_abc")
			honest(p)
		}, "", "DRIFT different", 0},
		"a package that is done without": {files{"a.py": "import robust", "out/table.csv": "sum\n9\n"}, func(p *process) {
			p.Note(trace.Miss, experiment.MissedImport+"robust")
			honest(p)
		}, "", "UNVERIFIABLE unchecked", 0},
		"a command that fails": {wrong, func(p *process) {
			honest(p)
			p.Exit(1)
		}, "", "UNVERIFIABLE unchecked", 0},
		"a command that fails when it is repeated": {wrong, func(p *process) {
			honest(p)
			p.Exit(p.Number() / 3)
		}, "", "UNVERIFIABLE unchecked", 0},
		"unseeded": {files{"out/draw.csv": "x\n0.5\n"}, also("out/draw.csv", func(p *process) string { return fmt.Sprintf("x\n0.%d1\n", p.Number()) }), "", "UNVERIFIABLE unstable identical", 0},
		"a time beside a result": {files{"out/fit.json": `{"mean": 2.5, "elapsed_seconds": 7.25}`}, also("out/fit.json", func(p *process) string {
			return fmt.Sprintf(`{"mean": 2.5, "elapsed_seconds": %d.00%d}`, map[bool]int{false: 1, true: 3}[p.Trial().Slow], p.Number())
		}), "", "MATCH same identical", 0},
		"a format that is not read":     {files{"out/fit.bin": "\x00\x01"}, also("out/fit.bin", always("\x00\x02")), "", "UNVERIFIABLE unchecked identical", 0},
		"another kind of picture":       {files{"out/fig.png": "PNG"}, also("out/fig.pdf", always("%PDF")), "", "UNVERIFIABLE unchecked identical", 0},
		"a log of other times":          {files{"run.log": "took 1.5 s\nloss 0.25\n"}, also("run.log", always("took 2.5 s\nloss 0.25\n")), "", "MATCH identical", 3},
		"a log of other numbers":        {files{"run.log": "loss 0.25\n"}, also("run.log", always("loss 0.75\n")), "", "UNVERIFIABLE identical unchecked", 0},
		"a cell that was never run":     {files{"a.ipynb": notebook("7", "")}, also("a.ipynb", always(notebook("7", "done"))), "", "UNVERIFIABLE unchecked identical", 0},
		"a cell with another output":    {files{"a.ipynb": notebook("7", "")}, also("a.ipynb", always(notebook("8", "done"))), "", "DRIFT different identical", 0},
		"a table that each run adds to": {files{"out/rows.csv": "1\n2\n"}, func(p *process) { honest(p); p.Append("out/rows.csv", "2\n") }, "", "UNVERIFIABLE unchecked identical", 0},
	} {
		t.Run(name, func(t *testing.T) {
			got, reason, runner := reviewPlayed(t, c.files, c.play, c.rel)
			if got != c.want || c.runs > 0 && len(runner.Trials) != c.runs {
				t.Errorf("got %s (%s) after %d runs, want %s", got, reason, len(runner.Trials), c.want)
			}
		})
	}
}

// examinePlayed examines an honest paper with some more files.
func examinePlayed(t *testing.T, more files, play func(*process), rel string, history ...audit.Earlier) (*examination, *experimenttest.Runner) {
	t.Helper()
	all := files{"a.py": "", "data/values.txt": "1.5\n2.75\n", "out/table.csv": "sum\n4.25\n"}
	maps.Copy(all, more)
	runner := experimenttest.New(t, all, "python3 a.py", play)
	runner.Seconds = 5
	x := &examiner{runner: runner, commit: runner.Commit, store: experiment.Store(t.TempDir()), comparer: &experiment.Comparer{}, rel: rel, onMachine: true, status: func(string) {}}
	x.resultsDay, x.earlier = func() (unknown time.Time) { return }, func(context.Context, []string) ([]audit.Earlier, bool) { return history, true }
	found, err := x.examine(t.Context(), runner.Survey(t))
	if err != nil {
		t.Fatal(err)
	}
	return found, runner
}

// reviewPlayed returns the verdict on such a paper with each result's class, and the reason with each detail.
func reviewPlayed(t *testing.T, more files, play func(*process), rel string, history ...audit.Earlier) (got, reason string, runner *experimenttest.Runner) {
	t.Helper()
	found, runner := examinePlayed(t, more, play, rel, history...)
	var classed []*record.File
	classes, details := "", ""
	for _, r := range found.results {
		f := assess.Classify(&r.Evidence)
		classed, classes, details = append(classed, f), classes+" "+string(f.Class), details+"; "+f.Detail
	}
	verdict, reason := assess.Decide(classed, found.seen)
	return string(verdict) + classes, reason + details, runner
}
