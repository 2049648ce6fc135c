package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// graft returns the rules that show an image around the settled ones, to be mounted before them.
// The image is read-only, so no mount point can be made in it. A folder that leads to one is
// therefore left to the sandbox to make, and the image's entries in it are mounted one by one.
func graft(image string, settled []rule) ([]rule, error) {
	taken := []string{"/proc", "/dev", hostRoot}
	for _, r := range settled {
		taken = append(taken, r.Path)
	}
	var rules []rule
	err := filepath.WalkDir(image, func(file string, entry fs.DirEntry, err error) error {
		path := strings.TrimPrefix(file, image)
		if err != nil || path == "" {
			return err
		}
		switch {
		case slices.Contains(taken, path):
		case slices.ContainsFunc(taken, func(other string) bool { return within(other, path) }):
			return nil // Go on into a folder, and leave out a file or a link that is in the way.
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := os.Readlink(file)
			rules = append(rules, rule{linked, path, target})
			return err
		default:
			rules = append(rules, rule{grafted, path, file})
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return rules, err
}
