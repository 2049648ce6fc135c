package process

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	pathSeparators = `/\:`
	defaultPath    = ""
)

func executable(path string, env []string) (string, error) {
	extensions, _ := Getenv(env, "PATHEXT")
	if extensions == "" {
		extensions = ".com;.exe;.bat;.cmd"
	}
	var candidates []string
	if filepath.Ext(path) != "" {
		candidates = append(candidates, path)
	}
	for extension := range strings.SplitSeq(strings.ToLower(extensions), ";") {
		if extension != "" {
			candidates = append(candidates, path+extension)
		}
	}
	for _, candidate := range candidates {
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() {
			return candidate, nil
		}
	}
	return "", fs.ErrNotExist
}
