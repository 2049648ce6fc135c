package machine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/process"
)

// toolchains is what must be readable for the user's programs to run. It is found from the user's
// environment alone, never from a manifest, and without running anything.
type toolchains struct {
	sandbox.Tools

	userEnv []string
	home    string
	seen    map[string]bool
}

// The parts of an installation that programs need. Its other entries may be anything.
var (
	prefixParts  = []string{"bin", "sbin", "lib", "lib64", "libexec", "include", "share"}
	managerParts = []string{"bin", "shims", "libexec", "versions", "installs", "plugins", "version", "pyenv.d", "rbenv.d"}
	// credentialFiles are where package managers keep passwords inside an installation.
	credentialFiles = []string{".condarc", "condarc", "condarc.d", ".mambarc", "pip.conf", "etc/npmrc", ".env", ".netrc", "conda-meta/state", "etc/conda"}
)

func findToolchains(env, programs []string) toolchains {
	t := toolchains{userEnv: env, seen: map[string]bool{}}
	t.home, _, _ = sandbox.Resolve(t.getenv("HOME"))
	for _, dir := range filepath.SplitList(t.getenv("PATH")) {
		t.addSearchFolder(dir)
	}
	for _, program := range programs {
		t.addProgram(program)
	}
	for _, source := range editableSources(env, programs...) {
		t.add(source.Path)
	}
	for _, name := range []string{"VIRTUAL_ENV", "CONDA_PREFIX", "GOROOT", "JAVA_HOME", "CUDA_HOME", "ROCM_PATH"} {
		t.addPrefix(t.getenv(name))
	}
	t.addListedIn("LD_LIBRARY_PATH", "PYTHONPATH")
	t.addListedIn(sandbox.CertificateVariables...)
	t.addUserPackages()
	t.addRLibraries()
	t.addActivation()
	return t
}

func (t *toolchains) addListedIn(variables ...string) {
	for _, name := range variables {
		t.add(filepath.SplitList(t.getenv(name))...)
	}
}

func (t *toolchains) getenv(name string) string {
	value, _ := process.Getenv(t.userEnv, name)
	return value
}

// shared reports whether a folder holds far more than a toolchain: the home folder, what lies
// above it, and the temporary folders.
func (t *toolchains) shared(resolved string) bool {
	return t.home != "" && within(t.home, resolved) || slices.Contains([]string{"/", "/tmp", "/var/tmp", "/var", "/run", "/home"}, resolved)
}

func (t *toolchains) add(paths ...string) {
	for _, path := range paths {
		if resolved, _, ok := sandbox.Resolve(path); ok && !t.shared(resolved) {
			t.Read = append(t.Read, path)
		}
	}
}

func (t *toolchains) addParts(dir string, parts ...string) {
	for _, part := range parts {
		t.add(filepath.Join(dir, part))
	}
}

func (t *toolchains) firstVisit(kind, path string) bool {
	first := !t.seen[kind+path]
	t.seen[kind+path] = true
	return first
}

// addSearchFolder adds an entry of PATH. Of a folder that is not made for programs, such as the
// home folder or a project, it adds only the programs.
func (t *toolchains) addSearchFolder(dir string) {
	resolved, _, ok := sandbox.Resolve(dir)
	if !ok || !t.firstVisit("search ", dir) {
		return
	}
	whole := sandbox.IsBinFolder(resolved) && !t.shared(resolved) || sandbox.InSystem(resolved)
	if whole {
		t.add(dir)
		t.addInstallation(resolved)
	}
	if within(resolved, "/usr") && !within(resolved, "/usr/local") {
		return // The system's own packages link only to one another.
	}
	entries, _ := os.ReadDir(resolved)
	for _, entry := range entries {
		if !whole || entry.Type()&os.ModeSymlink != 0 && pointsOutside(resolved, entry.Name()) {
			t.addProgram(filepath.Join(dir, entry.Name()))
		}
	}
}

// pointsOutside reports whether a link points out of its folder, as those of pipx, uv and Homebrew do.
func pointsOutside(dir, name string) bool {
	target, _ := os.Readlink(filepath.Join(dir, name))
	return strings.Contains(target, "/")
}

// addProgram adds a program, and the installation of each link on the way to it.
func (t *toolchains) addProgram(path string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return
	}
	resolved, links, ok := sandbox.Resolve(path)
	if !ok {
		return
	}
	t.add(path)
	for _, link := range append(links, resolved) {
		if dir := filepath.Dir(link); sandbox.IsBinFolder(dir) {
			t.add(dir)
			t.addInstallation(dir)
		}
	}
}

// addInstallation adds what belongs with a resolved folder of programs.
func (t *toolchains) addInstallation(bin string) {
	if !sandbox.IsBinFolder(bin) || !t.firstVisit("installation ", bin) {
		return
	}
	prefix := filepath.Dir(bin)
	if filepath.Base(bin) == "shims" && !t.shared(prefix) {
		t.addVersionManager(prefix)
		return
	}
	if exists(bin, "rustup") {
		rustup := cmp.Or(t.getenv("RUSTUP_HOME"), filepath.Join(t.home, ".rustup"))
		if exists(rustup, "toolchains") {
			t.add(rustup) // All of it, since rustup makes any of its folders that it does not see.
			t.Env = append(t.Env, "RUSTUP_HOME="+rustup)
		}
	}
	t.addPrefix(prefix)
}

// addVersionManager adds pyenv, rbenv, asdf or the like, whose shims run what is installed beside them.
func (t *toolchains) addVersionManager(root string) {
	t.addParts(root, managerParts...)
	if exists(root, "installs") {
		t.addParts(t.home, ".tool-versions")
		t.Env = append(t.Env, "ASDF_DATA_DIR="+root)
	}
}

func (t *toolchains) addPrefix(prefix string) {
	resolved, _, ok := sandbox.Resolve(prefix)
	if !ok || t.shared(resolved) || !t.firstVisit("prefix ", prefix) {
		return
	}
	switch {
	case resolved == filepath.Join(t.home, ".local"):
		t.addParts(prefix, "bin", "lib") // Its share folder holds keyrings and histories.
	case exists(prefix, "conda-meta"), exists(prefix, "pkg/tool"), exists(prefix, "lib/modules") && exists(prefix, "release"):
		t.add(prefix) // Conda, Go and Java each fill a folder of their own.
	default:
		t.addParts(prefix, prefixParts...)
	}
	for _, name := range credentialFiles {
		t.Secrets = append(t.Secrets, filepath.Join(prefix, name))
	}
	if exists(prefix, "conda-meta") {
		nested, _ := filepath.Glob(filepath.Join(prefix, "envs", "*", ".condarc"))
		t.Secrets = append(append(t.Secrets, nested...), filepath.Join(prefix, "pkgs"))
	}
	t.addBaseInterpreter(prefix)
}

// addBaseInterpreter follows a virtual environment to the Python that it was made from.
func (t *toolchains) addBaseInterpreter(venv string) {
	settings, err := os.ReadFile(filepath.Join(venv, "pyvenv.cfg"))
	if err != nil {
		return
	}
	t.addParts(venv, "pyvenv.cfg")
	t.addProgram(filepath.Join(venv, "bin", "python"))
	for line := range strings.Lines(string(settings)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			t.addSearchFolder(strings.TrimSpace(value))
		}
	}
}

func (t *toolchains) userBase() string {
	return cmp.Or(t.getenv("PYTHONUSERBASE"), filepath.Join(t.home, ".local"))
}

// addUserPackages keeps what "pip install --user" installed.
func (t *toolchains) addUserPackages() {
	base := t.userBase()
	if sites, _ := filepath.Glob(filepath.Join(base, "lib*", "python*", "site-packages")); len(sites) > 0 && filepath.IsAbs(base) {
		t.add(sites...)
		t.Env = append(t.Env, "PYTHONUSERBASE="+base)
	}
}
