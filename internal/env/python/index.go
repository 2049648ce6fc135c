package python

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
)

// ConfiguredIndex is the package index that the user's settings for uv or pip name, or is empty. It may hold a password.
func ConfiguredIndex() string {
	return cmp.Or(os.Getenv("UV_DEFAULT_INDEX"), os.Getenv("UV_INDEX_URL"), os.Getenv("PIP_INDEX_URL"), pipIndex(), uvIndex())
}

// settingsFolders lists where programs keep their settings, the weakest first.
func settingsFolders(program string) []string {
	home, _ := os.UserHomeDir()
	var folders []string
	for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("XDG_CONFIG_DIRS"), "/etc/xdg")) {
		folders = append(folders, filepath.Join(dir, program))
	}
	folders = append(folders, filepath.Join("/etc", program))
	if program == "pip" {
		folders = append(folders, "/etc", filepath.Join(home, ".pip"), filepath.Join(home, "Library", "Application Support", "pip"))
	}
	return append(folders, filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), program))
}

// pipIndex reads pip's files in pip's order. A later file overrides an earlier one, and [install] overrides [global].
func pipIndex() string {
	named := os.Getenv("PIP_CONFIG_FILE")
	if named == os.DevNull {
		return ""
	}
	var files []string
	for _, folder := range append(settingsFolders("pip"), cmp.Or(os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"))) {
		if filepath.IsAbs(folder) {
			files = append(files, filepath.Join(folder, "pip.conf"))
		}
	}
	bySection := map[string]string{}
	for _, file := range append(files, named) {
		text, _ := os.ReadFile(file) // Most of them are absent.
		section := ""
		for line := range strings.Lines(strings.ReplaceAll(string(text), "=\n ", "= ")) {
			line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
			if strings.HasPrefix(line, "[") {
				section = strings.Trim(line, "[]")
			} else if i := strings.IndexAny(line, "=:"); i > 0 && strings.ReplaceAll(strings.ToLower(strings.TrimSpace(line[:i])), "_", "-") == "index-url" {
				bySection[section] = strings.TrimSpace(line[i+1:])
			}
		}
	}
	return cmp.Or(bySection["install"], bySection["global"])
}

func uvIndex() (index string) {
	files := []string{os.Getenv("UV_CONFIG_FILE")}
	if files[0] == "" {
		for _, folder := range settingsFolders("uv") {
			files = append(files, filepath.Join(folder, "uv.toml"))
		}
	}
	for _, file := range files {
		var settings struct {
			IndexURL string `toml:"index-url"`
			Index    []struct {
				URL     string
				Default bool
			}
		}
		_, _ = toml.DecodeFile(file, &settings) // Most of them are absent.
		index = cmp.Or(settings.IndexURL, index)
		for _, named := range settings.Index {
			if named.Default {
				index = named.URL
			}
		}
	}
	return index
}
