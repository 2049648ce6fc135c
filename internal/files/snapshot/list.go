package snapshot

import (
	"io/fs"
	"path"
	"strings"
)

// Has reports whether the recorded state has an entry with this slash-separated name. The folder itself is ".".
func (s *Snapshot) Has(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.root
	if name != "." {
		for part := range strings.SplitSeq(name, "/") {
			at = at.child(part)
		}
	}
	return at != nil
}

// Files lists the recorded regular files, by slash-separated names.
func (s *Snapshot) Files() []string {
	return s.names(func(n *node) bool { return n.mode.IsRegular() })
}

// Symlinks lists the recorded symlinks, by slash-separated names.
func (s *Snapshot) Symlinks() []string {
	return s.names(func(n *node) bool { return n.mode&fs.ModeSymlink != 0 })
}

// Folders lists the recorded folders by slash-separated names, each before those inside it. The first is ".".
func (s *Snapshot) Folders() []string {
	return s.names(func(n *node) bool { return n.mode.IsDir() })
}

func (s *Snapshot) names(chosen func(*node) bool) (names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var visit func(n *node, name string)
	visit = func(n *node, name string) {
		if chosen(n) {
			names = append(names, name)
		}
		for _, child := range n.children {
			if child.mode.IsDir() || chosen(child) {
				visit(child, path.Join(name, child.name))
			}
		}
	}
	if s.root != nil {
		visit(s.root, ".")
	}
	return names
}

// HasOneName reports whether the file at path is known to have no other hard link.
func HasOneName(path string) bool {
	now, err := lstat(path)
	return err == nil && now.links == 1
}
