package runner

import (
	"bytes"
	"context"
	_ "embed" // for the script
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/process"
)

//go:embed venv.py
var venvScript string

// throwawayPython points {python} at a new environment over the chosen interpreter, for setup to install in.
func (s *session) throwawayPython(ctx context.Context) error {
	if len(s.claim.Setup) == 0 || !s.claim.uses(claimpath.Python) || s.runner.Sandbox.Mode == sandbox.Off {
		return nil
	}
	s.status("making a Python environment")
	venv := filepath.Join(s.scratch.Dir, "python")
	var stdout, stderr bytes.Buffer
	outcome, err := process.Run(ctx, process.Command{
		Args:    append([]string{s.python, "-B", "-c", venvScript, venv}, s.inPlaceOfEach(s.folders.searched.editable)...),
		Dir:     s.folders.private,
		Env:     os.Environ(),
		Stdout:  &stdout,
		Stderr:  &stderr,
		Timeout: pythonProbeTimeout,
	})
	var made struct {
		Executable string   `json:"executable"`
		Libraries  []string `json:"libraries"`
	}
	if err == nil && (outcome.ExitCode != 0 || json.Unmarshal(lastLine(stdout.Bytes()), &made) != nil || made.Executable == "") {
		err = fmt.Errorf("it said %q", lastLine(stderr.Bytes()))
	}
	switch {
	case err != nil && s.confined():
		s.result.notef("%s made no throwaway environment (%v), so setup cannot install packages", s.python, err)
		return nil
	case err != nil:
		return &Failure{Unverifiable, fmt.Sprintf("%s made no throwaway environment for setup: %v", s.python, err),
			"choose another with --python, or let setup install in this one with --sandbox=off"}
	}
	s.venv, s.venvPython = venv, made.Executable
	s.pythonLibraries = append(s.pythonLibraries, made.Libraries...)
	s.folders.alsoRestored = append(s.folders.alsoRestored, venv)
	return nil
}
