package claim

import (
	"slices"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/text/document"
)

// trees reads a side's list of paths. They make up one folder, so no name may lie within another.
func trees(list document.Value, read func(document.Value) string) (texts []string) {
	var names []string
	for _, item := range list.List() {
		text := read(item)
		p, err := claimpath.Parse(text, allFolders...)
		overlaps := func(other string) bool { return claimpath.Within(other, p.Name) || claimpath.Within(p.Name, other) }
		switch {
		case err != nil:
			continue
		case p.InArchive || p.Name == ".":
			item.Problemf("%q must name a file or folder; a path into an archive, or a whole placeholder, can only be the one tree", text)
		case slices.ContainsFunc(names, overlaps):
			item.Problemf("%q has the name of an earlier path, or one lies within the other", text)
		}
		texts, names = append(texts, text), append(names, p.Name)
	}
	if len(list.List()) == 0 {
		list.Problemf("must name a file or folder")
	}
	return texts
}
