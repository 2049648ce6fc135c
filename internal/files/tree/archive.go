package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/lfspointer"
)

// Format is a kind of archive.
type Format string

// The formats of FromArchive.
const (
	AnyFormat Format = "tar or zip"
	Tar       Format = "tar"
	Zip       Format = "zip"
)

// A member is an entry of an archive, of any type.
type member struct {
	name     string
	mode     fs.FileMode
	size     int64
	hardLink bool
	target   string // of a tar's link; a zip holds it as content
	// read gives the content while the member is being visited, open at any time.
	read, open opener
}

// An archive visits its members in their stored order.
type archive struct {
	walk    func(visit func(member) error) error
	closers []io.Closer
}

func (a *archive) Close() error { return (&Tree{closers: a.closers}).Close() }

// openArchive prepares a walk. Without revisit, members of a compressed tar
// can only be read while they are visited.
func openArchive(open opener, format Format, revisit bool, limits Limits) (*archive, error) {
	first, err := open()
	if err != nil {
		return nil, err
	}
	a := &archive{closers: []io.Closer{first}}
	if err := a.prepare(first, open, format, revisit, limits); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *archive) prepare(first io.Reader, open opener, format Format, revisit bool, limits Limits) error {
	whole := randomAccess(first)
	if stored := whole; stored != nil {
		open = func() (io.ReadCloser, error) { return section(stored, 0, stored.Size()), nil }
	}
	head, stream, err := peek(first, blockSizeOfTar)
	if err != nil {
		return err
	}
	if c := sniffCompression(head); c != Uncompressed {
		inflated := Payload(stream, c, limits)
		a.closers = append(a.closers, inflated)
		whole, open = nil, inflating(open, c, limits)
		head, stream, err = peek(inflated, blockSizeOfTar)
		if err != nil {
			return err
		}
	}
	found := sniffFormat(head)
	if found == "" || format != AnyFormat && format != found {
		return notAnArchive(head, format)
	}
	var at io.ReaderAt = whole
	if whole == nil && (revisit || found == Zip) {
		t := newRereader(open)
		a.closers = append(a.closers, t)
		at, stream = t, io.TeeReader(stream, t)
	}
	if found == Tar {
		if whole != nil && revisit {
			stream = whole
		}
		a.walk = func(visit func(member) error) error { return walkTar(stream, at, visit) }
		return nil
	}
	if whole == nil {
		size, err := io.Copy(io.Discard, stream)
		if err != nil {
			return err
		}
		whole = io.NewSectionReader(at, 0, size)
	}
	a.walk = func(visit func(member) error) error { return walkZip(whole, visit) }
	return nil
}

func randomAccess(r io.Reader) *io.SectionReader {
	at, ok := r.(io.ReaderAt)
	if !ok {
		return nil
	}
	switch r := r.(type) {
	case interface{ Size() int64 }:
		return io.NewSectionReader(at, 0, r.Size())
	case fs.File:
		if stat, err := r.Stat(); err == nil {
			return io.NewSectionReader(at, 0, stat.Size())
		}
	}
	return nil
}

type sectionFile struct{ *io.SectionReader }

func (sectionFile) Close() error { return nil }

func section(r io.ReaderAt, offset, size int64) io.ReadCloser {
	return sectionFile{io.NewSectionReader(r, offset, size)}
}

func inflating(open opener, c Compression, limits Limits) opener {
	return func() (io.ReadCloser, error) {
		r, err := open()
		if err != nil {
			return nil, err
		}
		p := Payload(r, c, limits)
		return readCloser{p, &archive{closers: []io.Closer{r, p}}}, nil
	}
}

// peek returns up to n first bytes of r, and a reader of all of it.
func peek(r io.Reader, n int64) ([]byte, io.Reader, error) {
	head, err := io.ReadAll(io.LimitReader(r, n))
	return head, io.MultiReader(bytes.NewReader(head), r), err
}

func sniffFormat(head []byte) Format {
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte(zipEndMagic)),
		// A writer that was ready to span disks leaves a marker first.
		bytes.HasPrefix(head, []byte("PK00PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x07\x08PK\x03\x04")):
		return Zip
	case isTarHeader(head):
		return Tar
	}
	return ""
}

func notAnArchive(head []byte, format Format) error {
	for magic, name := range map[string]string{"BZh": "bzip2", "\xfd7zXZ\x00": "xz", "7z\xbc\xaf": "7z"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return fmt.Errorf("%s archives are not supported; use tar, tar.gz, tar.zst or zip", name)
		}
	}
	switch {
	case len(head) == 0:
		return streamDefect(Empty, 0, "zero bytes are not a %s archive", format)
	case lfspointer.Starts(head):
		return fmt.Errorf("this is a Git LFS pointer, not a %s archive; fetch it with git lfs pull", format)
	case len(head) < blockSizeOfTar && sniffFormat(head) == "" && format != Zip:
		return streamDefect(Truncated, int64(len(head)), "truncated at byte %d, or not a %s archive", len(head), format)
	}
	return streamDefect(Corrupt, 0, "not a %s archive: no header at byte 0", format)
}

// A census accounts for every member of an archive, wanted or not.
type census struct {
	limits         Limits
	folders        map[string]bool // by name: true for a folder, false for all else
	members, bytes int64
}

func newCensus(limits Limits) *census {
	return &census{limits: limits, folders: map[string]bool{".": true}}
}

// admit cleans the member's name. It returns a *Defect or a *LimitError.
func (c *census) admit(m *member) error {
	// Folders and unwanted members cost memory too, but a small limit is meant for the side's files.
	most := 2 * int64(max(c.limits.Members, DefaultMembers))
	c.members++
	if c.members > most || int64(len(c.folders)) > most {
		return &LimitError{LimitMembers, int64(c.limits.Members)}
	}
	if m.size < 0 || m.size > c.limits.Bytes-c.bytes {
		return &LimitError{LimitBytes, c.limits.Bytes}
	}
	c.bytes += m.size
	if m.name == "/" && m.mode.IsDir() {
		m.name = "." // as Dropbox names the top of a shared folder
	}
	name, defect := cleanName(m.name)
	if defect != nil {
		return defect
	}
	m.name = name
	if wasFolder, seen := c.folders[name]; seen && (!wasFolder || !m.mode.IsDir()) {
		return &Defect{Kind: Repeated, Name: name, Message: "is repeated in the archive"}
	}
	for dir := path.Dir(name); !c.folders[dir]; dir = path.Dir(dir) {
		if _, seen := c.folders[dir]; seen {
			return &Defect{Kind: Repeated, Name: name, Message: fmt.Sprintf("lies inside %q, which the archive holds as a file or link", dir)}
		}
		c.folders[dir] = true
	}
	c.folders[name] = m.mode.IsDir()
	return nil
}

// maxName is PATH_MAX: no longer name could have come from a disk.
const maxName = 4096

func cleanName(name string) (string, *Defect) {
	var problem string
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	switch {
	case len(name) > maxName:
		name, problem = name[:64]+"...", fmt.Sprintf("has a name of more than %d bytes", maxName)
	case name == "" || strings.ContainsRune(name, 0):
		problem = "is not a usable name for an archive member"
	case name[0] == '/' || name[0] == '\\' || len(name) > 2 && (name[1:3] == `:\` || name[1:3] == ":/"):
		problem = "is an absolute name in the archive"
	case slices.Contains(parts, ".."):
		problem = `has ".." in its name, which leads out of the archive`
	default:
		return path.Clean(name), nil
	}
	return "", &Defect{Kind: UnsafeName, Name: name, Message: problem}
}

// cleanInner gives "." for the whole archive.
func cleanInner(inner string) (string, error) {
	inner = strings.TrimLeft(inner, "/")
	if inner == "" {
		return ".", nil
	}
	name, defect := cleanName(inner)
	if defect != nil {
		return "", errors.New(defect.Error()) // the caller's fault, not the archive's
	}
	return name, nil
}

// within returns name as seen from inner: for inner itself, "." if it is a
// folder, else its base name.
func within(inner string, m member) (name string, ok bool) {
	switch {
	case m.name == inner && m.mode.IsDir():
		return ".", true
	case m.name == inner:
		return path.Base(inner), true
	case inner == ".":
		return m.name, true
	}
	return strings.CutPrefix(m.name, inner+"/")
}

func (c *census) missing(inner string) error {
	var top []string
	for name := range c.folders {
		if name != "." && !strings.Contains(name, "/") {
			top = append(top, name)
		}
	}
	slices.Sort(top)
	return &missingError{inner, top[:min(len(top), 5)]}
}

type missingError struct {
	inner string
	top   []string
}

func (e *missingError) Error() string {
	return fmt.Sprintf("the archive holds no %q; at its top are %q", e.inner, e.top)
}

func (e *missingError) Unwrap() error { return fs.ErrNotExist }
