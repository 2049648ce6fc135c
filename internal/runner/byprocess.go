package runner

import (
	_ "embed" // for the hook
	"os"
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/sandbox/trace"
)

//go:embed sitecustomize.py
var importHook string

// importHook is the folder that goes first on Python's search path, in a run that is traced by process.
func (w *workspace) importHook() string { return filepath.Join(w.private, "python") }

// traceByProcess has the executor's commands traced by process.
func (e *executor) traceByProcess(slow bool) error {
	w := e.workspace
	e.byProcess = &trace.Request{Slow: slow, Roots: []trace.Root{
		{Dir: e.checkout, Name: "."}, {Dir: w.checkoutDir, Name: "."}, {Dir: w.inputs, Name: claimpath.Inputs}, {Dir: w.work, Name: claimpath.Work},
	}}
	if exists(w.importHook()) {
		return nil
	}
	if err := os.Mkdir(w.importHook(), 0o755); err != nil {
		return err
	}
	if e.sandbox != nil {
		e.sandbox.Readable(w.importHook())
	}
	return os.WriteFile(filepath.Join(w.importHook(), "sitecustomize.py"), []byte(strings.Replace(importHook, "@MARK@", experiment.MissedImport, 1)), 0o644)
}
