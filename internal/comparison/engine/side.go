package engine

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/raster"
	"github.com/recheck/recheck/internal/rule/roots"
)

// The indices of the sides, wherever two things are held.
const (
	reference = iota
	candidate
)

var sideNames = [2]string{Reference, Candidate}

// A side is the inventory of one run.
type side struct {
	name  string
	files map[string]*file
	// overlay goes before files. It holds what is altered, with nil for what is
	// removed, and the files inside archives.
	overlay map[string]*file
	roots   roots.Set
	defects []*tree.Defect
	extra   []string
	skipped []string
	// broken lists the @ members that were given, but lie in an invalid archive.
	broken []string
	single bool
	// repaint is Altered.Repaint.
	repaint map[string]func(*raster.Frame)
}

func (s *side) file(name string) *file {
	if f, ok := s.overlay[name]; ok {
		return f
	}
	return s.files[name]
}

func (s *side) overlaid(name string) *side {
	copied := *s
	copied.name, copied.overlay, copied.extra = name, map[string]*file{}, slices.Clone(s.extra)
	return &copied
}

func (s *Session) listSide(name string, given Side) (*side, error) {
	if given.Files == nil {
		return nil, fmt.Errorf("the %s has no files", name)
	}
	listed, err := tree.FromFS(given.Files, s.options.Limits.forTree())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, s.nameLimit(err))
	}
	sd := &side{name: name, files: make(map[string]*file, len(listed.Files())), overlay: map[string]*file{}, single: listed.Single()}
	sd.roots, err = s.checkRoots(name, given.Roots)
	if err != nil {
		return nil, err
	}
	for _, entry := range listed.Files() {
		if member := s.memberName(sd, entry.Name); s.policy.Skips(member) {
			sd.skipped = append(sd.skipped, member)
		} else {
			sd.files[member] = newFile(listed, entry.Name, entry.Size)
			sd.files[member].sidecars = s.findSidecars(member, listed, entry.Name)
		}
	}
	s.dropSidecars(sd.files)
	for _, defect := range listed.Defects() {
		// A skip can put a symlink outside the boundary, but cannot make an archive sound.
		if isIrregular(defect) && s.policy.Skips(defect.Name) {
			sd.skipped = append(sd.skipped, defect.Name)
		} else {
			sd.defects = append(sd.defects, defect)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(given.With)) {
		if err := sd.addOutside("@"+key, given.With[key]); err != nil {
			return nil, fmt.Errorf("%s: @%s: %w", name, key, err)
		}
		if from, ok := given.With[key].FS.(*tree.Tree); ok && sd.files["@"+key] != nil {
			sd.files["@"+key].sidecars = s.findSidecars("@"+key, from, given.With[key].Name)
		}
	}
	return sd, nil
}

func isIrregular(d *tree.Defect) bool {
	return d.Kind == tree.Symlink || d.Kind == tree.HardLink || d.Kind == tree.Special
}

// memberName lets a single file stand for the one member that it can be, whatever it is called.
func (s *Session) memberName(sd *side, name string) string {
	if !sd.single || s.reference != nil && !s.reference.single {
		return name
	}
	names := s.policy.Files
	if s.reference != nil {
		names = s.boundary
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasPrefix(name, "@") })
	if len(names) == 1 {
		return names[0]
	}
	return name
}

func (s *side) addOutside(name string, given File) error {
	if given.FS == nil {
		return fs.ErrNotExist
	}
	if s.files[name] != nil {
		return fmt.Errorf("the tree holds a file of that name too; %w", fs.ErrExist)
	}
	if from, ok := given.FS.(*tree.Tree); ok && len(from.Defects()) > 0 {
		for _, d := range from.Defects() {
			s.defects = append(s.defects, &tree.Defect{Kind: tree.Corrupt, Name: name, Message: "is in an invalid archive: " + d.Error()})
		}
		s.broken = append(s.broken, name)
		return nil
	}
	info, err := fs.Stat(given.FS, given.Name)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", given.Name)
	}
	f := newFile(given.FS, given.Name, info.Size())
	if compression, _ := tree.CompressionOf(name); compression != tree.Uncompressed {
		f.compression = compression
	}
	f.outside, s.files[name] = true, f
	return nil
}

// checkWith demands a file for each @ member of the boundary, and for no other.
// Then it notes the files of the tree that are outside the boundary.
func (s *Session) checkWith(sd *side, with map[string]File) error {
	for _, key := range slices.Sorted(maps.Keys(with)) {
		if s.members["@"+key] == nil {
			return fmt.Errorf("the %s has a file for @%s, which is not a member; list it in the policy's files, and give it for both sides", sd.name, key)
		}
	}
	for _, name := range s.boundary {
		inTree := s.reference.files[name] != nil && !s.reference.files[name].outside
		if strings.HasPrefix(name, "@") && sd.files[name] == nil && !inTree && !slices.Contains(sd.broken, name) {
			return &NotGivenError{Side: sd.name, Name: name}
		}
	}
	for name := range sd.files {
		if s.members[name] == nil {
			sd.extra = append(sd.extra, name)
		}
	}
	return nil
}

func (s *Session) checkRoots(side string, paths map[string]string) (roots.Set, error) {
	for _, rule := range s.planner.rules {
		for _, name := range rule.Roots() {
			if _, ok := paths[name]; !ok {
				return nil, &NotGivenError{Side: side, Name: name, Rule: rule.Name}
			}
		}
	}
	set, err := roots.NewSet(paths)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", side, err)
	}
	return set, nil
}

func (s *Session) alter(name string, altered Altered) (sd *side, err error) {
	sd = s.reference.overlaid(name)
	sd.repaint = altered.Repaint
	if altered.Roots != nil {
		sd.roots, err = s.checkRoots(name, altered.Roots)
		if err != nil {
			return nil, err
		}
	}
	for member, open := range altered.Files {
		sd.overlay[member] = nil
		if open == nil || s.policy.Skips(member) {
			continue
		}
		sd.overlay[member] = &file{open: open, size: unknownSize, compression: s.Compression(member)}
		if original := s.reference.files[member]; original != nil {
			sd.overlay[member].sidecars = original.sidecars
		}
		if s.members[member] == nil {
			sd.extra = append(sd.extra, member)
		}
	}
	for member, review := range altered.Review {
		if f := sd.file(member); f != nil {
			sd.overlay[member] = &file{open: f.open, size: f.size, compression: f.compression, sidecars: f.sidecars, review: review}
		}
	}
	return sd, nil
}

func newFile(fsys fs.FS, name string, size int64) *file {
	compression, _ := tree.CompressionOf(name)
	return &file{open: func() (io.ReadCloser, error) { return fsys.Open(name) }, size: size, compression: compression}
}
