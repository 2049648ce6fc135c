package gitobject

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// Mode is the type of a tree's entry, as Git writes it.
type Mode uint32

// The modes that Git gives meaning to. It reads every other file mode as one of these.
const (
	ModeTree       Mode = 0o040000
	ModeFile       Mode = 0o100644
	ModeExecutable Mode = 0o100755
	ModeSymlink    Mode = 0o120000
	ModeSubmodule  Mode = 0o160000
)

// Commit is what a checkout needs to know of a commit.
type Commit struct {
	Tree    ID
	Parents []ID
	Time    time.Time
}

// TreeEntry is one name in a tree. The name is not vetted.
type TreeEntry struct {
	Name string
	Mode Mode
	ID   ID
}

// Commit reads a commit.
func (s *Store) Commit(id ID) (Commit, error) {
	content, err := s.Read(id, KindCommit)
	if err != nil {
		return Commit{}, err
	}
	header, _, _ := strings.Cut(string(content), "\n\n")
	lines := strings.Split(header, "\n")
	name, isTree := strings.CutPrefix(lines[0], "tree ")
	tree, ok := ParseID(name)
	if !isTree || !ok || len(tree) != len(id) {
		return Commit{}, fmt.Errorf("commit %s names no tree", id)
	}
	commit := Commit{Tree: tree}
	for _, line := range lines[1:] {
		key, value, _ := strings.Cut(line, " ")
		if parent, ok := ParseID(value); ok && key == "parent" {
			commit.Parents = append(commit.Parents, parent)
		}
		if fields := strings.Fields(value); key == "committer" && len(fields) >= 2 {
			seconds, _ := strconv.ParseInt(fields[len(fields)-2], 10, 40)
			commit.Time = time.Unix(seconds, 0)
		}
	}
	return commit, nil
}

// Tree reads a tree's entries in their stored order.
func (s *Store) Tree(id ID) ([]TreeEntry, error) {
	content, err := s.Read(id, KindTree)
	if err != nil {
		return nil, err
	}
	var entries []TreeEntry
	for rest := string(content); rest != ""; rest = rest[len(id):] {
		var head string
		head, rest, _ = strings.Cut(rest, "\x00")
		digits, name, _ := strings.Cut(head, " ")
		mode, ok := parseMode(digits)
		if !ok || len(rest) < len(id) {
			return nil, fmt.Errorf("tree %s is malformed", id)
		}
		entries = append(entries, TreeEntry{Name: name, Mode: mode, ID: ID(rest[:len(id)])})
	}
	return entries, nil
}

func parseMode(digits string) (Mode, bool) {
	bits, err := strconv.ParseUint(digits, 8, 32)
	switch kind := Mode(bits) &^ 0o7777; {
	case err != nil:
		return 0, false
	case kind == ModeTree, kind == ModeSymlink, kind == ModeSubmodule:
		return kind, true
	case kind != ModeFile&^0o7777:
		return 0, false
	case bits&0o100 != 0:
		return ModeExecutable, true
	}
	return ModeFile, true
}

// Lookup finds a slash-separated path below a tree. It follows no symlink and
// enters no submodule; the error is fs.ErrNotExist if there is no such entry.
func (s *Store) Lookup(tree ID, path string) (TreeEntry, error) {
	found := TreeEntry{Mode: ModeTree, ID: tree}
next:
	for name := range strings.SplitSeq(path, "/") {
		if found.Mode != ModeTree {
			return TreeEntry{}, fs.ErrNotExist
		}
		entries, err := s.Tree(found.ID)
		if err != nil {
			return TreeEntry{}, err
		}
		for _, found = range entries {
			if found.Name == name {
				continue next
			}
		}
		return TreeEntry{}, fs.ErrNotExist
	}
	return found, nil
}
