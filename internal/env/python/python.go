// Package python finds a Python interpreter and learns what it is, what it has, and what can be installed for it.
package python

import (
	"bytes"
	"context"
	_ "embed" // for the script
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/text/pyversion"
)

//go:embed needs.py
var needsScript string

// Facts are what an interpreter says of itself and of some packages.
type Facts struct {
	Executable string            `json:"executable"`
	Version    pyversion.Version `json:"version"`
	Missing    []string          `json:"missing"`
	// Packages has the version of each package for which an installer recorded one.
	Packages map[string]string `json:"packages"`
	// Libraries are where it finds code.
	Libraries []string `json:"libraries"`
}

// Ask asks an interpreter for its facts.
func Ask(ctx context.Context, shell *env.Shell, interpreter string, packages []string) (facts Facts, err error) {
	err = ask(ctx, shell, &facts, append([]string{interpreter, "-B", "-c", needsScript}, packages...)...)
	return facts, err
}

// ask runs a script whose last line of output is JSON.
func ask(ctx context.Context, shell *env.Shell, answer any, args ...string) error {
	output, err := shell.Output(ctx, args...)
	if failure, ok := errors.AsType[*env.Failure](err); ok {
		return fmt.Errorf("%s did not answer as Python 3: %q", args[0], lastLine([]byte(failure.Output)))
	}
	if err == nil && json.Unmarshal(lastLine(output), answer) != nil {
		return fmt.Errorf("%s did not answer as Python 3: %q", args[0], lastLine(output))
	}
	return err
}

func lastLine(text []byte) []byte {
	text = bytes.TrimSpace(text)
	return text[bytes.LastIndexByte(text, '\n')+1:]
}

// Unmet names the needs that the interpreter does not meet. It is called name, and advice follows a wrong version.
func (f Facts) Unmet(needs claim.Needs, name, advice string) (missing []string) {
	if requirement, err := pyversion.Parse(needs.Python); err == nil && !requirement.Admits(f.Version) {
		missing = append(missing, fmt.Sprintf("python %s (%s is %s%s)", needs.Python, name, f.Version, advice))
	}
	for _, absent := range f.Missing {
		missing = append(missing, fmt.Sprintf("package %s (not installed for %s)", absent, name))
	}
	return missing
}

// Find returns the user's Python: the chosen one, or else the one that their shell would start.
// It keeps symlinks in the path, since a virtual environment is known by its link.
func Find(ctx context.Context, chosen string) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	candidates := candidatesFor(chosen)
	for _, candidate := range candidates {
		path, err := process.LookPath(candidate, here, os.Environ())
		if err != nil {
			continue
		}
		if !isLauncher(path) {
			return path, nil
		}
		if facts, err := Ask(ctx, &env.Shell{}, path, nil); err == nil && facts.Executable != "" {
			return facts.Executable, nil
		}
	}
	return "", errors.New("cannot run " + strings.Join(candidates, " or ") + "; name an interpreter with --python")
}

func candidatesFor(chosen string) []string {
	venv, windows := os.Getenv("VIRTUAL_ENV"), runtime.GOOS == "windows"
	switch {
	case chosen != "":
		return []string{chosen}
	case venv != "" && windows:
		return []string{filepath.Join(venv, "Scripts", "python.exe")}
	case venv != "":
		return []string{filepath.Join(venv, "bin", "python")}
	case windows:
		return []string{"python3", "python", "py"}
	}
	return []string{"python3", "python"}
}

// isLauncher reports whether path only stands for an interpreter. A version manager's shim
// may pick another one inside the checkout, and a system's stub may have none behind it.
func isLauncher(path string) bool {
	folder := filepath.Base(filepath.Dir(path))
	switch runtime.GOOS {
	case "windows":
		return folder == "shims" || strings.EqualFold(folder, "WindowsApps") || strings.EqualFold(filepath.Base(path), "py.exe")
	case "darwin":
		return folder == "shims" || path == "/usr/bin/python3"
	}
	return folder == "shims"
}

// CheckInside holds the Python of a lock or an image to a claim's needs. It adds to the
// environment's Missing and Record. usesPython says that the manifest has {python} in it.
func CheckInside(ctx context.Context, shell *env.Shell, needs claim.Needs, usesPython bool, e *env.Environment) {
	hasNeeds := needs.Python != "" || len(needs.Packages) > 0
	if e.Python == "" && (hasNeeds || usesPython) {
		e.Missing = append(e.Missing, fmt.Sprintf("python (the %s has none)", e.Record.Kind))
		e.Python = "python3" // should the user ignore needs
		return
	}
	if !hasNeeds {
		return
	}
	facts, err := Ask(ctx, shell, e.Python, needs.Packages)
	if err != nil {
		e.Missing = append(e.Missing, fmt.Sprintf("python (%v)", err))
		return
	}
	e.Record.Python, e.Record.Packages = facts.Version.String(), facts.Packages
	e.Missing = append(e.Missing, facts.Unmet(needs, "the "+e.Record.Kind+"'s Python", "")...)
}
