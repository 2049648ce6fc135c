package runner

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/knownfailure"
)

// absentAnnexedFiles lists the committed git-annex links that lead nowhere, and that some line complains of.
// A trace cannot tell, since it sees no open that fails.
func absentAnnexedFiles(w *workspace, lines []string) (names []string) {
	complaints := strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, complains := knownfailure.ComplainsOfPath(line)
		return !complains
	}), "\n")
	if complaints == "" {
		return nil
	}
	for _, name := range w.checkout.Snapshot.Symlinks() {
		// The step may have named it from any folder.
		if strings.Contains(complaints, path.Base(name)) && isAbsentAnnexed(filepath.Join(w.checkoutDir, name)) {
			names = append(names, name)
		}
	}
	return names
}

func isAbsentAnnexed(file string) bool {
	target, _ := os.Readlink(file) // It is empty for a file that is no link.
	_, absent := os.Stat(file)
	return absent != nil && strings.Contains(filepath.ToSlash(target), ".git/annex/objects/")
}
