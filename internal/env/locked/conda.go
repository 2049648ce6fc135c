package locked

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/sandbox/process"
)

func (in *installer) installConda(ctx context.Context) error {
	install := in.runMicromamba
	if in.micromamba == "" {
		install = in.runPixi
	}
	// The installer unpacks the packages, and links their files into place. No link can be made from one
	// of the sandbox's mounts to another, and copies take much longer, so it unpacks inside the environment.
	unpacked := filepath.Join(in.dir, "unpacked")
	prefix, err := install(ctx, unpacked)
	if err != nil {
		return err
	}
	if os.Rename(unpacked, filepath.Join(in.work, "unpacked")) != nil {
		if err := removeLarge(unpacked); err != nil {
			return err
		}
	}
	for _, f := range in.Conda {
		if version, ok := strings.CutPrefix(f.Name, "python-"); ok && f.Package == "python" {
			in.Interpreter = filepath.Join(prefix, "bin", "python")
			in.PythonVersion, _, _ = strings.Cut(version, "-")
		}
	}
	return in.activate(ctx, prefix)
}

func (in *installer) runMicromamba(ctx context.Context, unpacked string) (prefix string, err error) {
	// Paths that are relative to the working folder need no quoting.
	list := "@EXPLICIT\n"
	for _, f := range in.Conda {
		list += placeOf("./"+filepath.Base(in.packages), f) + "\n"
	}
	file := filepath.Join(in.shell.Dir, "packages.txt")
	if err := os.WriteFile(file, []byte(list), 0o600); err != nil {
		return "", err
	}
	prefix = filepath.Join(in.dir, "env")
	_, err = in.shell.Output(ctx, in.micromamba, "create", "--yes", "--quiet", "--offline", "--no-rc",
		"--root-prefix", unpacked, "--prefix", prefix, "--file", file)
	return prefix, err
}

// runPixi gives pixi a workspace whose lock names the verified files.
func (in *installer) runPixi(ctx context.Context, unpacked string) (prefix string, err error) {
	var references, packages strings.Builder
	for _, f := range in.Conda {
		address := (&url.URL{Scheme: "file", Path: placeOf(in.packages, f)}).String()
		fmt.Fprintf(&references, "      - conda: %q\n", address)
		fmt.Fprintf(&packages, "- {conda: %q, subdir: %s, sha256: %q}\n", address, subdirOf(f), f.SHA256)
	}
	manifest := fmt.Sprintf("[workspace]\nname = \"locked\"\nchannels = []\nplatforms = [%q]\n", lockfile.Platform())
	lock := fmt.Sprintf("version: 6\nenvironments:\n  default:\n    channels: []\n    packages:\n      %s:\n%spackages:\n%s", lockfile.Platform(), &references, &packages)
	file := filepath.Join(in.dir, "pixi.toml")
	if err := errors.Join(os.WriteFile(file, []byte(manifest), 0o644), os.WriteFile(filepath.Join(in.dir, "pixi.lock"), []byte(lock), 0o644)); err != nil {
		return "", err
	}
	shell := *in.shell
	shell.Env = process.Setenv(slices.Clone(shell.Env), "PIXI_CACHE_DIR", unpacked)
	_, err = shell.Output(ctx, in.pixi, "install", "--frozen", "--run-post-link-scripts", "--no-progress", "--color=never", "--manifest-path", file)
	return filepath.Join(in.dir, ".pixi", "envs", "default"), err
}

// activationScript prints the environment before and after the packages' activation scripts.
const activationScript = `
/usr/bin/env -0; printf '\0'
export CONDA_PREFIX="$1" PATH="$1/bin:$PATH"
for recheck_file in "$1"/etc/conda/activate.d/*.sh; do
	if [ -f "$recheck_file" ]; then . "$recheck_file" >&2; fi
done
/usr/bin/env -0; printf '\0'
`

// declarationScript prints the packages' files of variables, which are set before the scripts run.
const declarationScript = `
for recheck_file in "$1"/etc/conda/env_vars.d/*; do
	if [ -f "$recheck_file" ]; then /bin/cat "$recheck_file"; printf '\0'; fi
done
`

// activate runs the activation scripts once, and records what they set.
func (in *installer) activate(ctx context.Context, prefix string) error {
	shell, err := process.LookPath("bash", "", in.shell.Env)
	if err != nil {
		shell = "/bin/sh"
	}
	output, err := in.shell.Output(ctx, shell, "-c", declarationScript, "activate", prefix)
	if err != nil {
		return err
	}
	in.Variables = map[string]string{}
	for declared := range strings.SplitSeq(strings.TrimSuffix(string(output), "\x00"), "\x00") {
		if err := json.Unmarshal([]byte(cmp.Or(declared, "{}")), &in.Variables); err != nil {
			return fmt.Errorf("a package has a bad file in etc/conda/env_vars.d: %w", err)
		}
	}
	declaring := *in.shell
	declaring.Env = slices.Clone(declaring.Env)
	for name, value := range in.Variables {
		declaring.Env = process.Setenv(declaring.Env, name, value)
	}
	output, err = declaring.Output(ctx, shell, "-c", activationScript, "activate", prefix)
	if err != nil {
		return err
	}
	parts := strings.SplitN(string(output), "\x00\x00", 3)
	if len(parts) < 3 {
		return errors.New("one of its activation scripts ends the shell")
	}
	before := strings.Split(parts[0], "\x00")
	for variable := range strings.SplitSeq(parts[1], "\x00") {
		name, value, _ := strings.Cut(variable, "=")
		switch {
		case name == "PATH":
			in.Path = slices.DeleteFunc(filepath.SplitList(value), func(dir string) bool { return slices.Contains(filepath.SplitList(basicPath), dir) })
		case !slices.Contains(before, variable) && !slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name):
			in.Variables[name] = value
		}
	}
	return nil
}
