package machine

import (
	"bytes"
	"context"
	_ "embed" // for the script
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/text/obstacle"
)

//go:embed venv.py
var venvScript string

// addThrowawayPython points {python} at a new environment over the chosen interpreter, for setup to install in.
func (p *Provider) addThrowawayPython(ctx context.Context, site env.Site, e *env.Environment) error {
	site.Status("making a Python environment")
	venv := filepath.Join(site.Scratch, "python")
	var stdout, stderr bytes.Buffer
	outcome, err := process.Run(ctx, process.Command{
		Args:    append([]string{p.interpreter, "-B", "-c", venvScript, venv}, e.PythonPath...),
		Dir:     site.Private,
		Env:     os.Environ(),
		Stdout:  &stdout,
		Stderr:  &stderr,
		Timeout: pythonProbeTimeout,
	})
	var made pythonFacts
	if err == nil && (outcome.ExitCode != 0 || json.Unmarshal(lastLine(stdout.Bytes()), &made) != nil || made.Executable == "") {
		err = fmt.Errorf("it said %q", lastLine(stderr.Bytes()))
	}
	switch {
	case err != nil && site.Confined:
		e.Notes = append(e.Notes, fmt.Sprintf("%s made no throwaway environment (%v), so setup cannot install packages", p.interpreter, err))
		return nil
	case err != nil:
		return obstacle.New(fmt.Sprintf("%s made no throwaway environment for setup: %v", p.interpreter, err),
			"choose another with --python, or let setup install in this one with --sandbox=off")
	}
	p.libraries = append(p.libraries, made.Libraries...)
	e.Python, e.Writable = made.Executable, append(e.Writable, venv)
	e.PythonPath = nil // The new environment lists those folders itself, after what setup installs.
	redirect := e.Activate
	e.Activate = func(variables []string) []string {
		variables = redirect(variables)
		search, _ := process.Getenv(variables, "PATH")
		variables = process.Setenv(variables, "PATH", filepath.Dir(made.Executable)+string(os.PathListSeparator)+search)
		return process.Setenv(variables, "VIRTUAL_ENV", venv)
	}
	return nil
}
