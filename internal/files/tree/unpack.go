package tree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Unpack writes what an archive holds at inner into the folder dest, which it
// makes if need be. inner is "" for all of it, or a folder, whose contents go
// into dest, or a file, which goes into dest under its base name.
//
// The format is told by content. Executable bits, empty folders and links that
// stay inside dest are kept. Nothing is overwritten or written outside dest.
// A bad archive gives a *Defect; after any error dest may be partly filled.
func Unpack(ctx context.Context, archive, inner, dest string, limits Limits) error {
	inner, err := cleanInner(inner)
	if err != nil {
		return err
	}
	limits = limits.withDefaults()
	holder, err := OpenPlain(archive, limits)
	if err != nil {
		return err
	}
	defer holder.Close()
	if len(holder.defects) > 0 {
		return holder.defects[0]
	}
	if !holder.single {
		return fmt.Errorf("%s is a folder, not an archive", archive)
	}
	a, err := openArchive(holder.openers[0], AnyFormat, false, limits)
	if err != nil {
		return err
	}
	defer a.Close()
	if err := os.MkdirAll(dest, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dest)
	if err != nil {
		return err
	}
	defer root.Close()
	u := unpacker{ctx: ctx, root: root, inner: inner, census: newCensus(limits), buffer: make([]byte, 128<<10)}
	if err := a.walk(u.unpack); err != nil {
		return err
	}
	if _, found := u.census.folders[inner]; !found {
		return u.census.missing(inner)
	}
	return u.makeSymlinks()
}

type unpacker struct {
	ctx      context.Context
	root     *os.Root
	inner    string
	census   *census
	written  int
	folder   string // the one made last
	symlinks []member
	buffer   []byte
}

func (u *unpacker) unpack(m member) error {
	if err := u.ctx.Err(); err != nil {
		return err
	}
	if err := u.census.admit(&m); err != nil {
		return err
	}
	name, wanted := within(u.inner, m)
	if !wanted {
		return nil
	}
	m.name = name
	if m.mode.IsDir() {
		return u.root.MkdirAll(name, 0o777)
	}
	u.written++
	if u.written > u.census.limits.Members {
		return &LimitError{LimitMembers, int64(u.census.limits.Members)}
	}
	if folder := path.Dir(name); folder != u.folder {
		if err := u.root.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		u.folder = folder
	}
	err := u.write(m)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%q is already there, perhaps in another case: %w", name, fs.ErrExist)
	}
	if defect, ok := errors.AsType[*Defect](err); ok && defect.Name == "" {
		defect.Name = name
	}
	return err
}

func (u *unpacker) write(m member) error {
	switch {
	case m.hardLink:
		return u.copyLinked(m)
	case m.mode&fs.ModeSymlink != 0:
		return u.noteSymlink(m)
	case !m.mode.IsRegular():
		return irregular(m.name, m.mode)
	}
	r, err := m.read()
	if err != nil {
		return err
	}
	defer r.Close()
	return u.writeFile(m, r)
}

func (u *unpacker) writeFile(m member, r io.Reader) error {
	mode := fs.FileMode(0o666)
	if m.mode&0o111 != 0 {
		mode = 0o777
	}
	f, err := u.root.OpenFile(m.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(interruptible{u.ctx, f}, r, u.buffer)
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}

type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (i interruptible) Write(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.w.Write(p)
}

// copyLinked makes a hard link a copy, so that a change to one name, such as a
// control's, leaves the other alone.
func (u *unpacker) copyLinked(m member) error {
	unresolved := &Defect{Kind: HardLink, Name: m.name, Message: fmt.Sprintf("is a hard link to %q, which is not a file unpacked before it", m.target)}
	target, defect := cleanName(m.target)
	if isFolder, seen := u.census.folders[target]; defect != nil || !seen || isFolder {
		return unresolved
	}
	target, wanted := within(u.inner, member{name: target})
	stat, err := u.root.Lstat(target)
	if !wanted || err != nil || !stat.Mode().IsRegular() {
		return unresolved
	}
	u.census.bytes += stat.Size()
	if u.census.bytes > u.census.limits.Bytes {
		return &LimitError{LimitBytes, u.census.limits.Bytes}
	}
	f, err := u.root.Open(target)
	if err != nil {
		return err
	}
	defer f.Close()
	return u.writeFile(m, f)
}

func (u *unpacker) noteSymlink(m member) error {
	if m.target == "" {
		r, err := m.read()
		if err != nil {
			return err
		}
		defer r.Close()
		target, err := io.ReadAll(io.LimitReader(r, maxName))
		if err != nil {
			return err
		}
		m.target = string(target)
	}
	u.symlinks = append(u.symlinks, m)
	return nil
}

// makeSymlinks comes last, so that nothing is written through a link, and each
// can be followed through all the others before any exists.
func (u *unpacker) makeSymlinks() error {
	targets := make(map[string]string, len(u.symlinks))
	for _, m := range u.symlinks {
		targets[strings.ToLower(m.name)] = m.target // the disk may ignore case
	}
	for _, m := range u.symlinks {
		if len(targets) < len(u.symlinks) || !u.staysInside(m.name, targets) {
			return &Defect{Kind: Symlink, Name: m.name, Message: fmt.Sprintf("is a symlink to %q, which may lead out of the folder", m.target)}
		}
	}
	for _, m := range u.symlinks {
		if err := u.root.Symlink(filepath.FromSlash(m.target), m.name); err != nil {
			return err
		}
	}
	return nil
}

// staysInside resolves name as the system will, through the links to be made
// and those that dest already holds.
func (u *unpacker) staysInside(name string, targets map[string]string) bool {
	const maxHops = 40
	at, hops := ".", 0
	for rest := strings.Split(name, "/"); len(rest) > 0; {
		at, rest = path.Join(at, rest[0]), rest[1:]
		if at == ".." {
			return false
		}
		target, isLink := targets[strings.ToLower(at)]
		if !isLink {
			existing, err := u.root.Readlink(at)
			target, isLink = filepath.ToSlash(existing), err == nil
		}
		if !isLink {
			continue
		}
		hops++
		if hops > maxHops || target == "" || path.IsAbs(target) || strings.Contains(target, `\`) || filepath.VolumeName(target) != "" {
			return false
		}
		at, rest = path.Dir(at), append(strings.Split(target, "/"), rest...)
	}
	return true
}
