package machine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/text/pyversion"
)

const pythonProbeTimeout = time.Minute

// pythonProbe runs unconfined, so it imports nothing from the working folder,
// and finds the packages that a manifest names without importing them.
const pythonProbe = `
import sys
sys.path[:] = [folder for folder in sys.path if folder]
import importlib.machinery, importlib.util, json

libraries = list(sys.path)

def found(name):
    first, *rest = name.split(".")
    try:
        spec = importlib.util.find_spec(first)
    except ValueError:
        return first in sys.modules
    if spec is not None and spec.has_location:
        libraries.extend(spec.submodule_search_locations or [spec.origin])
    for part in rest:
        if spec is None or spec.submodule_search_locations is None:
            break
        spec = importlib.machinery.PathFinder.find_spec(part, list(spec.submodule_search_locations))
    return spec is not None

print()
print(json.dumps({"executable": sys.executable, "version": sys.version_info[:3],
                  "missing": [name for name in sys.argv[1:] if not found(name)], "libraries": libraries}))
`

type pythonFacts struct {
	Executable string            `json:"executable"`
	Version    pyversion.Version `json:"version"`
	Missing    []string          `json:"missing"`
	Libraries  []string          `json:"libraries"`
}

// choosePython sets {python} if the claim has a use for it, and returns the needs that it does not meet.
func (p *Provider) choosePython(ctx context.Context) (missing []string) {
	needs := p.Claim.Needs
	hasNeeds := needs.Python != "" || len(needs.Packages) > 0
	if !hasNeeds && !p.UsesPython {
		return nil
	}
	p.interpreter = "python3" // what cannot start, should the user ignore needs
	python, err := findPython(ctx, p.Python)
	if err != nil {
		if p.Python != "" {
			p.interpreter = p.Python
		}
		return []string{fmt.Sprintf("python (%v)", err)}
	}
	p.interpreter = python
	if !hasNeeds {
		return nil
	}
	facts, err := askPython(ctx, python, p.probeEnvironment(), needs.Packages)
	if err != nil {
		return []string{fmt.Sprintf("python (%v)", err)}
	}
	p.libraries = facts.Libraries
	if requirement, err := pyversion.Parse(needs.Python); err == nil && !requirement.Admits(facts.Version) {
		missing = append(missing, fmt.Sprintf("python %s (%s is %s; choose another with --python)", needs.Python, python, facts.Version))
	}
	for _, name := range facts.Missing {
		missing = append(missing, fmt.Sprintf("package %s (not installed for %s)", name, python))
	}
	return missing
}

// probeEnvironment lacks the user's PYTHONPATH if the commands will. The manifest's own is
// not put in its place, since the probe is not confined.
func (p *Provider) probeEnvironment() []string {
	if _, replaced := p.Claim.Env["PYTHONPATH"]; replaced {
		return process.Unsetenv(os.Environ(), "PYTHONPATH")
	}
	return os.Environ()
}

// findPython keeps symlinks in the path, since a virtual environment is known by its link.
func findPython(ctx context.Context, chosen string) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	candidates := pythonCandidates(chosen)
	for _, candidate := range candidates {
		path, err := process.LookPath(candidate, here, os.Environ())
		if err != nil {
			continue
		}
		if !isLauncher(path) {
			return path, nil
		}
		if facts, err := askPython(ctx, path, os.Environ(), nil); err == nil && facts.Executable != "" {
			return facts.Executable, nil
		}
	}
	return "", errors.New("cannot run " + strings.Join(candidates, " or ") + "; name an interpreter with --python")
}

func pythonCandidates(chosen string) []string {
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

func askPython(ctx context.Context, python string, env, packages []string) (pythonFacts, error) {
	var facts pythonFacts
	var stdout, stderr bytes.Buffer
	outcome, err := process.Run(ctx, process.Command{
		Args:    append([]string{python, "-B", "-c", pythonProbe}, packages...),
		Env:     env,
		Stdout:  &stdout,
		Stderr:  &stderr,
		Timeout: pythonProbeTimeout,
	})
	if err != nil {
		return facts, err
	}
	if outcome.ExitCode != 0 || json.Unmarshal(lastLine(stdout.Bytes()), &facts) != nil {
		return facts, fmt.Errorf("%s did not answer as Python 3: %q", python, lastLine(stderr.Bytes()))
	}
	return facts, nil
}

func lastLine(text []byte) []byte {
	text = bytes.TrimSpace(text)
	return text[bytes.LastIndexByte(text, '\n')+1:]
}
