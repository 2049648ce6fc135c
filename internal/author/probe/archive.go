package probe

import (
	"io"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/runner"
)

// withMembers gives the files at or below inner in place of an archive, as ARCHIVE//name.
// Any other file, and an archive that cannot be listed, stands for itself.
func withMembers(prepared *runner.PreparedClaim, file, inner string) []string {
	onDisk, err := prepared.Locate(file)
	if err != nil || !tree.IsArchiveName(file) {
		return []string{file}
	}
	archive, err := tree.Open(onDisk, tree.Limits{})
	if err != nil {
		return []string{file}
	}
	defer archive.Close()
	var members []string
	for _, member := range archive.Files() {
		if inner == "" || claimpath.Within(member.Name, inner) {
			members = append(members, file+"//"+member.Name)
		}
	}
	if len(members) == 0 || archive.Single() || len(archive.Defects()) > 0 {
		return []string{file}
	}
	return members
}

// trialOf changes or removes a file, or packs its archive again around the change.
func trialOf(file string, change tree.Rewrite) experiment.Trial {
	archive, member, inside := strings.Cut(file, "//")
	switch {
	case inside:
		return experiment.Trial{Edits: []experiment.Edit{{File: archive, Rewrite: func(changed io.Writer, original io.Reader) error {
			return tree.Repack(changed, original, archive, member, change)
		}}}}
	case change == nil:
		return experiment.Trial{Remove: []string{file}}
	}
	return experiment.Trial{Edits: []experiment.Edit{{File: file, Rewrite: change}}}
}
