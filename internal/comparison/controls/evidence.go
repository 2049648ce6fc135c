package controls

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/policy"
)

// evidence is the reference as the controls see it. It is read-only once surveyed.
type evidence struct {
	session *engine.Session
	policy  *policy.Policy
	roots   roots.Set

	members []string            // the boundary
	inside  map[string][]string // the files of each archive
	names   []string            // both of those

	rules    []*rule
	patterns map[string]*span.Pattern
	docs     map[string]*doc // the files that rules apply to; nil for one too large
	columns  map[string][]string
	// held and selected count the bytes and the values of those docs.
	held, selected int

	links   map[*rule][]*link
	linksTo map[string][]*link
	linkAt  map[site]*link
	pinned  map[string]bool

	buffers sync.Pool // of *bytes.Buffer, for payloads
}

func survey(ctx context.Context, session *engine.Session, report *engine.Report) (*evidence, error) {
	e := &evidence{
		session: session, policy: session.Policy(), members: session.Members(),
		inside: map[string][]string{}, patterns: map[string]*span.Pattern{},
		docs: map[string]*doc{}, columns: map[string][]string{},
		links: map[*rule][]*link{}, linksTo: map[string][]*link{}, linkAt: map[site]*link{}, pinned: map[string]bool{},
	}
	e.buffers.New = func() any { return new(bytes.Buffer) }
	e.names = slices.Clone(e.members)
	for _, member := range report.Members {
		if outer := tree.ArchiveOf(member.File); outer != "" {
			e.inside[outer] = append(e.inside[outer], member.File)
			e.names = append(e.names, member.File)
		}
	}
	var err error
	e.roots, err = roots.NewSet(session.Roots())
	if err != nil {
		return nil, err
	}
	e.rules, err = rulesOf(e.policy)
	if err != nil {
		return nil, err
	}
	if err := e.applyRules(ctx); err != nil {
		return nil, err
	}
	for _, r := range e.rules {
		if r.link != nil || r.role != nil {
			if err := e.findLinks(r); err != nil {
				return nil, err
			}
		}
	}
	for _, d := range e.docs {
		if d != nil {
			slices.SortFunc(d.targetFields, func(a, b site) int { return cmp.Compare(a.start, b.start) })
		}
	}
	e.pinTargets()
	return e, nil
}

// An application is a place of a rule, in one file.
type application struct {
	rule  *rule
	place *policy.Place
}

func (e *evidence) applyRules(ctx context.Context) error {
	inFile := map[string][]application{}
	for _, r := range e.rules {
		for i := range r.places {
			for _, name := range e.filesOf(&r.places[i]) {
				inFile[name] = append(inFile[name], application{r, &r.places[i]})
				e.columns[name] = append(e.columns[name], r.places[i].Column...)
				if r.unordered != nil {
					e.columns[name] = append(e.columns[name], r.unordered.By...)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inFile)) {
		err := cmp.Or(ctx.Err(), e.hold(name, inFile[name]))
		if errors.Is(err, errTooLarge) {
			e.docs[name] = nil
			for _, a := range inFile[name] {
				a.rule.unread = name
			}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// hold keeps a file in memory, with what its rules select, if there is room.
func (e *evidence) hold(name string, applications []application) error {
	d, err := e.read(new(bytes.Buffer), name, maxRuled-e.held)
	if err != nil {
		return err
	}
	before := e.selected
	for _, a := range applications {
		if err := e.apply(a.rule, a.place, d); err != nil {
			e.selected = before
			return err
		}
	}
	for _, l := range d.lists {
		l.rule.lists = append(l.rule.lists, l)
	}
	e.docs[name], e.held = d, e.held+len(d.text)
	e.selected += len(d.rows) * len(d.header)
	return nil
}

func (e *evidence) compile(pattern string) (*span.Pattern, error) {
	var err error
	if e.patterns[pattern] == nil {
		e.patterns[pattern], err = span.Compile(pattern)
	}
	return e.patterns[pattern], err
}

func (e *evidence) format(name string) policy.Format {
	format, _ := e.policy.FormatOf(name) // the comparison has refused an ambiguous one
	return format
}

func (e *evidence) isArchive(name string) bool {
	return e.format(name) == policy.Tar || e.format(name) == policy.Zip
}

func (e *evidence) isCompressed(name string) bool {
	return e.session.Compression(name) != tree.Uncompressed
}

func (e *evidence) isJSON(name string) bool {
	return e.format(name).HasPaths() && e.format(name) != policy.NPY
}

func (e *evidence) original(name string) source {
	return func() (io.ReadCloser, error) { return e.session.Open(name) }
}

func (e *evidence) originalPayload(name string) source {
	return func() (io.ReadCloser, error) {
		stored, err := e.session.Open(name)
		if err != nil {
			return nil, err
		}
		// The comparison has held this stream to the user's limits already.
		payload := tree.Payload(stored, e.session.Compression(name), tree.Limits{Bytes: math.MaxInt64 / 2})
		return readCloser{payload, func() error { return errors.Join(payload.Close(), stored.Close()) }}, nil
	}
}

// smallest returns a few of the files that pass a test, the smallest first, for
// the controls that any one file will do for.
func (e *evidence) smallest(test func(name string) bool) []string {
	const few, large = 256, 1 << 20
	var names []string
	sizes := map[string]int64{}
	for _, name := range e.names {
		if len(names) < few && test(name) {
			names = append(names, name)
			// A file that cannot be read sorts early, and fails where it is used.
			sizes[name], _ = copyFrom(io.Discard, limited(e.original(name), large))
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(sizes[a], sizes[b]), strings.Compare(a, b)) })
	return names
}
