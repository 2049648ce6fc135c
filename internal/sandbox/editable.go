package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An EditableSource is what "pip install -e" left outside a Python installation. It need not exist.
type EditableSource struct {
	Path string
	// IsModule says that Path is one package or module, and not a folder that is searched for them.
	IsModule bool
}

// EditableSources returns those of each Python, which is named by its path.
func EditableSources(env []string, pythons ...string) []EditableSource {
	t := toolchains{userEnv: env}
	t.home = t.getenv("HOME")
	var prefixes []string
	for _, python := range pythons {
		if filepath.IsAbs(python) {
			prefixes = append(prefixes, filepath.Dir(filepath.Dir(python)), t.userBase())
		}
	}
	var sources []EditableSource
	for _, prefix := range prefixes {
		if filepath.IsAbs(prefix) {
			sources = append(sources, editableIn(prefix)...)
		}
	}
	// Comments and imports are not absolute paths.
	return slices.DeleteFunc(sources, func(source EditableSource) bool { return !filepath.IsAbs(source.Path) })
}

// editableIn reads the .pth files, and the MAPPING of each finder that setuptools wrote.
func editableIn(prefix string) (sources []EditableSource) {
	for _, pattern := range []string{"lib*/python*/*-packages", "local/lib*/python*/*-packages"} {
		sites, _ := filepath.Glob(filepath.Join(escapeGlob(prefix), pattern))
		for _, site := range sites {
			for _, line := range linesOf(site, "*.pth") {
				sources = append(sources, EditableSource{Path: line})
			}
			for _, line := range linesOf(site, "__editable___*_finder.py") {
				if !strings.HasPrefix(line, "MAPPING") {
					continue
				}
				for quoted := range strings.SplitSeq(line, "'") {
					sources = append(sources, EditableSource{quoted, true}, EditableSource{quoted + ".py", true})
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
