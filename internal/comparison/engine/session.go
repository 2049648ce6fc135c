// Package engine compares two sides under a policy.
//
// A comparison takes the inventory of both sides, has package normal read each
// member, and then checks what spans members or sides: links, same rules,
// tolerances and renamings. Every check speaks only through findings, and the
// verdict follows from those alone.
//
// A [Session] keeps what it learnt of the reference, so that many altered copies of
// it can go through that same comparison at the cost of what was altered.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/raster"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/policy"
)

// logMemory is how much of the values that rules log is kept in memory.
const logMemory = 16 << 20

// A Session holds a reference, and the work done on it. It is safe for concurrent use.
type Session struct {
	policy   *policy.Policy
	options  Options
	settings normal.Settings
	planner  *planner

	reference *side
	rootPaths map[string]string
	boundary  []string
	members   map[string]*member
	// store holds what the reference's cached results have logged.
	store *spool.Store

	// busy lists the members that Try must visit even if they are not altered.
	busy     []string
	busyErr  error
	busyOnce sync.Once
}

// A member is a name of the boundary, or one inside an archive, and how to read it.
type member struct {
	name string
	plan normal.Plan
}

// NewSession lists the reference and binds the policy, which may be nil, to it.
func NewSession(reference Side, p *policy.Policy, options Options) (*Session, error) {
	if p == nil {
		p = &policy.Policy{}
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	options.Limits = options.Limits.withDefaults()
	s := &Session{policy: p, options: options, rootPaths: maps.Clone(reference.Roots), store: spool.NewStore(logMemory)}
	s.settings = normal.Settings{Line: options.Limits.Line, Bytes: options.Limits.Bytes, JSON: strictjson.Options{
		MaxDepth:   options.Limits.Depth,
		Duplicates: s.disabled(CheckDuplicateKeys),
		NaN:        s.disabled(CheckNaN),
		Untyped:    s.disabled(CheckTypes),
	}}
	var err error
	s.planner, err = newPlanner(p)
	if err != nil {
		return nil, err
	}
	s.reference, err = s.listSide(Reference, reference)
	if err != nil {
		return nil, err
	}
	if err := s.bind(); err != nil {
		return nil, err
	}
	return s, s.checkWith(s.reference, reference.With)
}

// bind settles the boundary, and the plan of each of its members.
func (s *Session) bind() error {
	s.boundary = slices.Sorted(slices.Values(s.policy.Files))
	if s.policy.Files == nil {
		s.boundary = slices.AppendSeq(slices.Clone(s.reference.broken), maps.Keys(s.reference.files))
		slices.Sort(s.boundary)
		// The inventory of a damaged reference is no ground to blame the policy on.
		if len(s.reference.defects) == 0 {
			if !slices.ContainsFunc(s.boundary, func(name string) bool { return !s.reference.files[name].outside }) {
				return errors.New("the reference holds no files, so there is nothing to compare")
			}
			if err := s.policy.Bind(s.boundary); err != nil {
				return err
			}
		}
	}
	s.members = make(map[string]*member, len(s.boundary))
	for _, name := range s.boundary {
		m, err := s.planner.member(name)
		if err != nil {
			return err
		}
		s.members[name] = m
	}
	for _, f := range s.reference.files {
		f.kept = true
	}
	return nil
}

func (s *Session) disabled(check Check) bool { return slices.Contains(s.options.Disabled, check) }

// Close releases the session's archives and temporary files.
func (s *Session) Close() error {
	for _, f := range s.reference.files {
		f.closeArchive()
	}
	s.store.Close()
	return nil
}

// Compare holds a candidate against the reference. An error means that it could not.
func (s *Session) Compare(ctx context.Context, candidate Side) (*Report, error) {
	listed, err := s.listSide(Candidate, candidate)
	if err != nil {
		return nil, err
	}
	if err := s.checkWith(listed, candidate.With); err != nil {
		return nil, err
	}
	c := &comparison{Session: s, sides: [2]*side{s.reference.overlaid(Reference), listed}, thorough: true}
	return c.run(ctx, s.boundary)
}

// ViewMarker starts an altered member that is its format's view, in place of a file of that format.
const ViewMarker = normal.ViewMarker

// Altered describes a copy of the reference. Its zero value is the reference itself.
type Altered struct {
	// Files gives the stored bytes of members that are replaced or added. A nil
	// function removes its member. A function may be called more than once.
	Files map[string]func() (io.ReadCloser, error)
	// Roots replaces the reference's roots, unless it is nil.
	Roots map[string]string
	// Repaint alters the decoded pixels of members under a pixels rule.
	Repaint map[string]func(*raster.Frame)
	// Review alters the views of members.
	Review map[string]format.Review
}

// Try puts two altered copies of the reference through the same comparison as
// Compare. Its report has the verdict and all findings, but locates a difference
// only in a small member, and leaves out what explains a match.
func (s *Session) Try(ctx context.Context, reference, candidate Altered) (*Report, error) {
	s.busyOnce.Do(func() { s.busy, s.busyErr = s.findBusy(ctx) })
	if s.busyErr != nil {
		return nil, s.busyErr
	}
	c := &comparison{Session: s}
	names := slices.Clone(s.busy)
	for i, altered := range []Altered{reference, candidate} {
		var err error
		c.sides[i], err = s.alter(sideNames[i], altered)
		if err != nil {
			return nil, err
		}
		names = slices.AppendSeq(names, maps.Keys(altered.Review))
		for name := range altered.Files {
			if s.members[name] != nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return c.run(ctx, slices.Compact(names))
}

// findBusy compares the reference with itself. A member that raises nothing then,
// and that no rule ties to another, will raise nothing until it is altered.
func (s *Session) findBusy(ctx context.Context) ([]string, error) {
	c := &comparison{Session: s, sides: [2]*side{s.reference.overlaid(Reference), s.reference.overlaid(Candidate)}}
	report, err := c.run(ctx, s.boundary)
	if err != nil || report.Verdict != Match {
		return s.boundary, err
	}
	return slices.DeleteFunc(slices.Clone(s.boundary), func(name string) bool {
		return s.members[name].plan.OnlyTolerances() && s.members[name].plan.Pixels == nil && !s.members[name].isArchive()
	}), nil
}

// Members returns the boundary in order, @ members included.
func (s *Session) Members() []string { return slices.Clone(s.boundary) }

// Open returns the stored bytes of a member of the reference, or of a file inside one.
func (s *Session) Open(name string) (io.ReadCloser, error) {
	f, err := s.find(name)
	if err != nil {
		return nil, err
	}
	return f.open()
}

// Compression returns the container of a member of the reference. For an @
// member that may follow from the name of its file.
func (s *Session) Compression(name string) tree.Compression {
	if f := s.reference.files[name]; f != nil {
		return f.compression
	}
	compression, _ := tree.CompressionOf(name)
	return compression
}

func (s *Session) find(name string) (*file, error) {
	f := s.reference.files[name]
	if at := strings.LastIndex(name, "//"); at >= 0 {
		outer, err := s.find(name[:at])
		if err != nil {
			return nil, err
		}
		declared, _ := s.policy.FormatOf(name[:at])
		a, err := outer.openArchive(all.Named(declared).Container, s.options.Limits)
		if err != nil {
			return nil, err
		}
		f = a.files[name[at+len("//"):]]
	}
	if f == nil {
		return nil, fmt.Errorf("the reference has no member %q", name)
	}
	return f, nil
}

// Roots returns the reference's roots.
func (s *Session) Roots() map[string]string { return maps.Clone(s.rootPaths) }

// Policy returns the policy, which is never nil.
func (s *Session) Policy() *policy.Policy { return s.policy }
