// Package claimpath reads the placeholders and paths in a manifest.
package claimpath

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// The placeholders. The first four are folders.
const (
	Checkout = "{checkout}"
	Inputs   = "{inputs}"
	Work     = "{work}"
	Repo     = "{repo}"
	Python   = "{python}"
	Stdout   = "{stdout}"
	Stderr   = "{stderr}"
)

// Path is a place inside one of a run's folders.
type Path struct {
	Folder string // Checkout, Inputs, Work or Repo
	Name   string // clean and slash-separated; "." for the folder itself
	// InArchive says that Name is an archive, and Inner is a clean path inside it.
	InArchive bool
	Inner     string
}

// Parse reads text as a path in one of folders. A relative path starts in the first.
func Parse(text string, folders ...string) (Path, error) {
	p := Path{Folder: folders[0]}
	rest := text
	first, after, _ := strings.Cut(text, "/")
	switch {
	case text == "":
		return p, errors.New("must not be empty")
	case strings.ContainsRune(text, 0):
		return p, fmt.Errorf("%q holds a NUL character", text)
	case slices.Contains(folders, first):
		p.Folder, rest = first, strings.TrimLeft(after, "/")
	}
	outer, inner, inArchive := strings.Cut(rest, "//")
	p.Name = path.Clean(outer)
	if inArchive {
		p.InArchive, p.Inner = true, path.Clean(strings.TrimLeft(inner, "/"))
	}
	if escapes(rest) || escapes(outer) || escapes(p.Inner) || holdsPlaceholder(rest) {
		return p, fmt.Errorf("%q does not stay inside %s", text, orList(folders))
	}
	return p, nil
}

// Accepted reads a path that the manifest's reader has already accepted.
func Accepted(text string) Path {
	p, _ := Parse(text, Checkout, Inputs, Work, Repo)
	return p
}

// InInputs spells out an accepted path that is relative to {inputs}, as save_as and unpack_to are.
func InInputs(text string) string {
	p, _ := Parse(text, Inputs)
	return Inputs + "/" + p.Name
}

// escapes applies the rules of every system, so that a manifest is good or bad on all alike.
func escapes(name string) bool {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	hasDrive := len(name) >= 2 && name[1] == ':'
	return hasDrive || path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../")
}

func holdsPlaceholder(text string) bool {
	return slices.ContainsFunc([]string{Checkout, Inputs, Work, Repo, Python, Stdout, Stderr},
		func(placeholder string) bool { return strings.Contains(text, placeholder) })
}

func orList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// Covers reports whether other is p or lies inside it.
func (p Path) Covers(other Path) bool {
	if p.Folder != other.Folder {
		return false
	}
	if p.InArchive {
		return other.InArchive && p.Name == other.Name && Within(other.Inner, p.Inner)
	}
	return Within(other.Name, p.Name)
}

// Within reports whether name is folder or lies inside it. Both are clean and slash-separated.
func Within(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}
