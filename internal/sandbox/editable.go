package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// addEditablePackages adds the sources that "pip install -e" left outside a Python installation.
// A .pth file names them, or else the MAPPING of a finder that setuptools wrote.
func (t *toolchains) addEditablePackages(prefix string) {
	for _, pattern := range []string{"lib*/python*/*-packages", "local/lib*/python*/*-packages"} {
		sites, _ := filepath.Glob(filepath.Join(escapeGlob(prefix), pattern))
		for _, site := range sites {
			for _, line := range linesOf(site, "*.pth") {
				t.add(line) // Comments and imports are not absolute paths.
			}
			for _, line := range linesOf(site, "__editable___*_finder.py") {
				if !strings.HasPrefix(line, "MAPPING") {
					continue
				}
				for quoted := range strings.SplitSeq(line, "'") {
					t.add(quoted, quoted+".py")
				}
			}
		}
	}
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
