package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
)

// reportOptions name the reports that run and compare share.
type reportOptions struct{ junit, html, badge string }

func (o *reportOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(fileFlag{&o.junit}, "junit", "write the outcome as JUnit XML")
	flags.Var(fileFlag{&o.html}, "html", "write the outcome as one self-contained page")
	flags.Var(fileFlag{&o.badge}, "badge", "write the outcome as shields.io endpoint JSON")
}

// outputFile is a file that a flag asks for.
type outputFile struct{ flag, path string }

func (o reportOptions) files() []outputFile {
	return []outputFile{{"--junit", o.junit}, {"--html", o.html}, {"--badge", o.badge}}
}

// check refuses reports that cannot be written, or that would replace an input, each other or one of others.
func (o reportOptions) check(inputs []string, others ...outputFile) error {
	for _, file := range o.files() {
		if file.path == standardOutput {
			return fmt.Errorf("%s takes a file; only --json writes to standard output", file.flag)
		}
		if err := checkOutput(file.flag, file.path, inputs); err != nil {
			return err
		}
	}
	owners := map[string]string{}
	for _, file := range append(o.files(), others...) {
		if info, err := os.Stat(file.path); file.path == "" || (err == nil && !info.Mode().IsRegular()) {
			continue
		}
		place := placeOf(file.path)
		if owner := owners[place]; owner != "" {
			return fmt.Errorf("%s and %s would both write %s; choose another file", owner, file.flag, file.path)
		}
		owners[place] = file.flag
	}
	return nil
}

// placeOf is the same for all spellings of a path whose folder exists.
func placeOf(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	folder, _ := filepath.EvalSymlinks(filepath.Dir(absolute)) // if it fails, so did checkOutput
	return filepath.Join(folder, filepath.Base(absolute))
}

// publish writes every report that it can. It ends the guard on the Actions log,
// so it comes after all output that holds the text of a claim or of evidence.
func (o reportOptions) publish(console *report.Console, log io.Writer, p *report.Publication) error {
	if report.UnderActions() {
		releaseLog(console)
		if err := errors.Join(p.Annotations(report.Unguarded(log), cmp.Or(os.Getenv("GITHUB_WORKSPACE"), ".")), appendSummary(p)); err != nil {
			console.Warn("cannot report to GitHub Actions: " + err.Error())
		}
	}
	return errors.Join(writeOutput(console, o.junit, p.JUnit), writeOutput(console, o.html, p.HTML), writeOutput(console, o.badge, p.Badge))
}

func appendSummary(p *report.Publication) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		_, err = file.WriteString(p.Summary(report.SummaryLimit - int(info.Size())))
	}
	return errors.Join(err, file.Close())
}

// guardLog keeps what a command prints from being obeyed as workflow commands. Standard
// output is left alone for the commands whose output is a file, such as completion.
func guardLog(console *report.Console, root *cobra.Command) {
	if !report.UnderActions() {
		return
	}
	console.Err = report.GuardEachWrite(console.Err)
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		switch cmd.Name() {
		case "run", "compare", "list", "lint", "verify", "draft", "new", "pin", "probe", "review", "judge":
			console.Out = report.NewGuard(console.Out)
		}
	}
}

func releaseLog(console *report.Console) {
	if guard, ok := console.Out.(*report.Guard); ok {
		guard.Release()
	}
}
