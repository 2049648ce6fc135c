package gitobject

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxParsed bounds an object that is read whole: a commit, a tree or a small file.
const maxParsed = 256 << 20

// Store reads an objects folder and its alternates. It is safe for concurrent use.
type Store struct {
	dirs []string

	mu      sync.Mutex
	packs   []*pack
	partial bool
	bases   baseCache
}

// OpenStore opens dir, a repository's objects folder.
func OpenStore(dir string) *Store {
	s := &Store{}
	s.addDir(dir)
	s.findPacks()
	return s
}

func (s *Store) addDir(dir string) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || slices.Contains(s.dirs, dir) {
		return
	}
	s.dirs = append(s.dirs, dir)
	alternates, _ := os.ReadFile(filepath.Join(dir, "info", "alternates"))
	for line := range strings.Lines(string(alternates)) {
		line = strings.TrimRight(line, "\r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		if unquoted, err := strconv.Unquote(line); err == nil && line[0] == '"' {
			line = unquoted
		}
		if !filepath.IsAbs(line) {
			line = filepath.Join(dir, line)
		}
		s.addDir(line)
	}
}

// findPacks opens the packs that are new since the last call, and returns all.
func (s *Store) findPacks() []*pack {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, dir := range s.dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, "pack"))
		for _, entry := range entries {
			s.partial = s.partial || strings.HasSuffix(entry.Name(), ".promisor")
			stem, isIndex := strings.CutSuffix(filepath.Join(dir, "pack", entry.Name()), ".idx")
			if !isIndex || slices.ContainsFunc(s.packs, func(p *pack) bool { return p.stem == stem }) {
				continue
			}
			// The objects of a pack that does not open are reported as missing.
			if p, err := openPack(stem, &s.bases); err == nil {
				s.packs = append(s.packs, p)
			}
		}
	}
	return s.packs
}

// Dirs lists the folders that the store reads, with symlinks resolved.
func (s *Store) Dirs() []string { return s.dirs }

// Partial reports whether this is a partial clone, where having a commit does
// not imply having its files.
func (s *Store) Partial() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.partial
}

// Close closes the packs.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.packs {
		p.close()
	}
	s.packs = nil
}

// location is a place in a pack, or else a loose file.
type location struct {
	pack   *pack
	offset int64
	loose  string
}

func (s *Store) locate(id ID) (location, bool) {
	s.mu.Lock()
	packs := s.packs
	s.mu.Unlock()
	if at, ok := locatePacked(packs, id); ok {
		return at, true
	}
	name := id.String()
	for _, dir := range s.dirs {
		path := filepath.Join(dir, name[:2], name[2:])
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return location{loose: path}, true
		}
	}
	// A repack may have moved the object since the packs were listed.
	return locatePacked(s.findPacks(), id)
}

func locatePacked(packs []*pack, id ID) (location, bool) {
	for _, p := range packs {
		if offset, ok := p.find(id); ok {
			return location{pack: p, offset: offset}, true
		}
	}
	return location{}, false
}

// Has reports whether the object is present, without reading it.
func (s *Store) Has(id ID) bool {
	_, ok := s.locate(id)
	return ok
}

// Open streams an object, which must be of the given kind.
func (s *Store) Open(id ID, kind Kind) (*Object, error) {
	at, ok := s.locate(id)
	if !ok {
		return nil, fmt.Errorf("object %s %w", id, ErrMissing)
	}
	var object *Object
	var err error
	if at.pack != nil {
		object, err = at.pack.open(id, at.offset)
	} else {
		object, err = openLoose(id, at.loose)
	}
	if err != nil {
		return nil, damaged(id, err)
	}
	if object.Kind != kind {
		defer object.Close()
		if _, err := io.Copy(io.Discard, object); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("object %s is a %s, not a %s", id, object.Kind, kind)
	}
	return object, nil
}

// Read returns an object's whole content.
func (s *Store) Read(id ID, kind Kind) ([]byte, error) {
	object, err := s.Open(id, kind)
	if err != nil {
		return nil, err
	}
	defer object.Close()
	if object.Size > maxParsed {
		return nil, fmt.Errorf("%s %s has %d bytes, over the limit of %d", kind, id, object.Size, maxParsed)
	}
	content := make([]byte, object.Size)
	if _, err := object.Read(content); !errors.Is(err, io.EOF) {
		return nil, err
	}
	return content, nil
}

func openLoose(id ID, path string) (*Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	z := newInflater(file, file)
	kind, size, err := readLooseHeader(z)
	if err != nil {
		z.Close()
		return nil, err
	}
	return Verify(id, kind, size, z), nil
}

func readLooseHeader(z *inflater) (Kind, int64, error) {
	if err := z.start(); err != nil {
		return "", 0, err
	}
	header := make([]byte, 32)
	for i := range header {
		if _, err := io.ReadFull(z, header[i:i+1]); err != nil {
			return "", 0, err
		}
		if header[i] == 0 {
			kind, digits, _ := bytes.Cut(header[:i], []byte(" "))
			size, err := strconv.ParseUint(string(digits), 10, 63)
			return Kind(kind), int64(size), err
		}
	}
	return "", 0, errors.New("it has no header")
}
