package runner

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/knownfailure"
)

// absentAnnexedFiles lists the committed git-annex links that lead nowhere, and that some line complains of.
// The trace of files cannot tell, since it sees no open that fails.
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

// missedAnnexedFiles is absentAnnexedFiles for a step that was traced by process, and so need not have complained.
func missedAnnexedFiles(w *workspace, processes *trace.Processes) (names []string) {
	if processes == nil {
		return nil
	}
	for _, p := range processes.All {
		for _, e := range p.Events {
			if e.Op == trace.Miss && !path.IsAbs(e.Path) && w.checkout.Snapshot.Has(e.Path) && isAbsentAnnexed(w.onDisk(e.Path)) {
				names = append(names, e.Path)
			}
		}
	}
	return names
}

func isAbsentAnnexed(file string) bool {
	target, _ := os.Readlink(file) // It is empty for a file that is no link.
	_, absent := os.Stat(file)
	return absent != nil && strings.Contains(filepath.ToSlash(target), ".git/annex/objects/")
}
