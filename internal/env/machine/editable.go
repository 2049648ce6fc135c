package machine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An editableSource is what "pip install -e" left outside a Python installation. It need not exist.
type editableSource struct {
	Path string
	// IsModule says that Path is one package or module, and not a folder that is searched for them.
	IsModule bool
}

// editableSources returns those of each Python, which is named by its path.
func editableSources(env []string, pythons ...string) []editableSource {
	t := toolchains{userEnv: env}
	t.home = t.getenv("HOME")
	var prefixes []string
	for _, python := range pythons {
		if filepath.IsAbs(python) {
			prefixes = append(prefixes, filepath.Dir(filepath.Dir(python)), t.userBase())
		}
	}
	var sources []editableSource
	for _, prefix := range prefixes {
		if filepath.IsAbs(prefix) {
			sources = append(sources, editableIn(prefix)...)
		}
	}
	// Comments and imports are not absolute paths.
	return slices.DeleteFunc(sources, func(source editableSource) bool { return !filepath.IsAbs(source.Path) })
}

// editableIn reads the .pth files, and the MAPPING of each finder that setuptools wrote.
func editableIn(prefix string) (sources []editableSource) {
	for _, pattern := range []string{"lib*/python*/*-packages", "local/lib*/python*/*-packages"} {
		sites, _ := filepath.Glob(filepath.Join(escapeGlob(prefix), pattern))
		for _, site := range sites {
			for _, line := range linesOf(site, "*.pth") {
				sources = append(sources, editableSource{Path: line})
			}
			for _, line := range linesOf(site, "__editable___*_finder.py") {
				if !strings.HasPrefix(line, "MAPPING") {
					continue
				}
				for quoted := range strings.SplitSeq(line, "'") {
					sources = append(sources, editableSource{quoted, true}, editableSource{quoted + ".py", true})
				}
			}
		}
	}
	return sources
}

func linesOf(dir, pattern string) (lines []string) {
	files, _ := filepath.Glob(filepath.Join(escapeGlob(dir), pattern))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func escapeGlob(path string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(path)
}
