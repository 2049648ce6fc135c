package machine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

var (
	// rSpecifier stands for R's platform or version in the name of a library.
	rSpecifier = lazyregexp.New(`%[A-Za-z]`)
	rSetting   = lazyregexp.New(`(?m)^\s*(R_LIBS(?:_USER|_SITE)?)\s*=\s*["']?([^"'\r\n]*)`)
)

// addRLibraries keeps what install.packages() installed without root. R looks for that below HOME, which is another folder inside.
func (t *toolchains) addRLibraries() {
	// Only these are taken from .Renviron, which is also where people keep their keys.
	settings := map[string]string{}
	renviron, _ := os.ReadFile(cmp.Or(t.getenv("R_ENVIRON_USER"), filepath.Join(t.home, ".Renviron")))
	for _, parts := range rSetting().FindAllStringSubmatch(string(renviron), -1) {
		settings[parts[1]] = os.Expand(strings.TrimSpace(parts[2]), t.getenv)
	}
	for _, name := range []string{"R_LIBS", "R_LIBS_SITE", "R_LIBS_USER"} {
		value := cmp.Or(settings[name], t.getenv(name))
		if value == "" && name == "R_LIBS_USER" {
			t.addDefaultRLibraries()
		}
		var present []string
		for _, library := range filepath.SplitList(value) {
			if below, ok := strings.CutPrefix(library, "~/"); ok {
				library = filepath.Join(t.home, below)
			}
			if found, _ := filepath.Glob(rSpecifier().ReplaceAllString(library, "*")); len(found) > 0 && filepath.IsAbs(library) {
				t.add(found...)
				present = append(present, library)
			}
		}
		if len(present) > 0 {
			t.Env = append(t.Env, name+"="+strings.Join(present, string(os.PathListSeparator)))
		}
	}
}

// addDefaultRLibraries shows each version's library where R looks for it unasked, so that R itself picks its own.
func (t *toolchains) addDefaultRLibraries() {
	found, _ := filepath.Glob(filepath.Join(t.home, "R", "*-library", "*"))
	for _, library := range found {
		if below, err := filepath.Rel(t.home, library); err == nil && t.home != "" {
			t.add(library)
			t.InHome = append(t.InHome, sandbox.HomeLink{Name: below, Target: library})
		}
	}
}

var variableName = lazyregexp.New(`\b[A-Z][A-Z0-9_]*\b`)

// addActivation keeps the variables by which the packages of an activated conda environment find their own files.
// People put keys in those scripts too, so a value passes only if it names a path or a program of the environment.
func (t *toolchains) addActivation() {
	prefix := t.getenv("CONDA_PREFIX")
	if !filepath.IsAbs(prefix) {
		return
	}
	scripts, _ := filepath.Glob(filepath.Join(prefix, "etc", "conda", "activate.d", "*.sh"))
	declarations, _ := filepath.Glob(filepath.Join(prefix, "etc", "conda", "env_vars.d", "*"))
	var names []string
	for _, file := range slices.Concat(scripts, declarations) {
		text, _ := os.ReadFile(file) // What cannot be read has set nothing.
		names = append(names, variableName().FindAllString(string(text), -1)...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		value := t.getenv(name)
		isOwn := strings.Contains(value, prefix+"/") || value == prefix || filepath.IsLocal(value) && exists(prefix, "bin", value)
		if isOwn && !slices.Contains([]string{"PATH", "PWD", "HOME", "TMPDIR", "CONDA_PREFIX", "PYTHONPATH", "LD_LIBRARY_PATH"}, name) {
			t.Env = append(t.Env, name+"="+value)
		}
	}
}
