package python

import (
	"context"
	_ "embed" // for the script
	"errors"
	"path/filepath"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/sandbox/process"
)

//go:embed venv.py
var venvScript string

// AddThrowaway points {python} at a new virtual environment over the present one, for setup to
// install in. It returns the folders where the new interpreter finds code.
func AddThrowaway(ctx context.Context, shell *env.Shell, venv string, e *env.Environment) (libraries []string, err error) {
	var made Facts
	if err := ask(ctx, shell, &made, append([]string{e.Python, "-B", "-c", venvScript, venv}, e.PythonPath...)...); err != nil {
		return nil, err
	}
	if made.Executable == "" {
		return nil, errors.New("it named no interpreter")
	}
	e.Python, e.Writable = made.Executable, append(e.Writable, venv)
	e.PythonPath = nil // The new environment lists those folders itself, after what setup installs.
	activate := e.Activate
	e.Activate = func(variables []string) []string {
		return process.Setenv(env.PrependPath(activate(variables), filepath.Dir(made.Executable)), "VIRTUAL_ENV", venv)
	}
	return made.Libraries, nil
}
