package runner

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/knownfailure"
)

// absentAnnexedFiles lists the git-annex links of a checkout that lead nowhere, and that some line complains of.
// A trace cannot tell, since it sees no open that fails.
func absentAnnexedFiles(checkout string, lines []string) (names []string) {
	complaints := slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, complains := knownfailure.ComplainsOfPath(line)
		return !complains
	})
	if len(complaints) == 0 {
		return nil
	}
	// A folder that cannot be listed holds no link that is known.
	_ = fs.WalkDir(os.DirFS(checkout), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink == 0 {
			return nil //nolint:nilerr // see above
		}
		link := filepath.Join(checkout, name)
		target, _ := os.Readlink(link)
		_, absent := os.Stat(link)
		// The step may have named it from any folder.
		mentioned := slices.ContainsFunc(complaints, func(line string) bool { return strings.Contains(line, entry.Name()) })
		if strings.Contains(filepath.ToSlash(target), ".git/annex/objects/") && absent != nil && mentioned {
			names = append(names, name)
		}
		return nil
	})
	return names
}
