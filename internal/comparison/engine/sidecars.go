package engine

import (
	"io"
	"io/fs"
	"slices"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/all"
)

// sidecars holds how to open the files that are part of another, by their suffixes. See format.Format.Sidecars.
type sidecars map[string]func() (io.ReadCloser, error)

// opener returns a format.Source's Sidecar, which is nil if there are none.
func (s sidecars) opener() func(suffix string) (io.ReadCloser, error) {
	if len(s) == 0 {
		return nil
	}
	return func(suffix string) (io.ReadCloser, error) {
		if open := s[suffix]; open != nil {
			return open()
		}
		return nil, fs.ErrNotExist
	}
}

// sidecarSuffixes returns those of a member's format.
func (s *Session) sidecarSuffixes(member string) []string {
	declared, _ := s.policy.FormatOf(member)
	if f := all.Named(declared); f != nil {
		return f.Sidecars
	}
	return nil
}

// findSidecars finds those of a member that a tree lists under a name. No skip hides one, since the member would then be read wrongly.
func (s *Session) findSidecars(member string, listed *tree.Tree, name string) (found sidecars) {
	for _, suffix := range s.sidecarSuffixes(member) {
		if open := listed.Beside(name, suffix); open != nil {
			if found == nil {
				found = sidecars{}
			}
			found[suffix] = open
		}
	}
	return found
}

// dropSidecars leaves only the files that are members in their own right. One that the policy lists is both.
func (s *Session) dropSidecars(files map[string]*file) {
	var dropped []string
	for name, f := range files {
		for suffix := range f.sidecars {
			dropped = append(dropped, name+suffix)
		}
	}
	for _, name := range dropped {
		if !slices.Contains(s.policy.Files, name) {
			delete(files, name)
		}
	}
}

// foldSidecars gives the files of an archive their sidecars, once.
func (s *Session) foldSidecars(archiveName string, a *archive) {
	a.folded.Do(func() {
		for name, f := range a.files {
			f.sidecars = s.findSidecars(archiveName+"//"+name, a.tree, name)
		}
		s.dropSidecars(a.files)
	})
}

// Sidecar returns the format.Source's Sidecar for a member of the reference.
func (s *Session) Sidecar(name string) func(suffix string) (io.ReadCloser, error) {
	f, err := s.find(name)
	if err != nil {
		return nil // Opening the member meets the same error.
	}
	return f.sidecars.opener()
}
