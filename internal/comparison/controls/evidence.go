package controls

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/policy"
)

// evidence is the reference as the controls see it. It is read-only once surveyed.
type evidence struct {
	ctx     context.Context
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
	// tolerances holds those of each file. The other two say which files have an unordered rule, or a vary rule of another sort.
	tolerances                 map[string][]*mask
	unordered, otherwiseVaries map[string]bool
	// held and selected count the bytes and the values of those docs.
	held, selected int

	links   map[*rule][]*link
	linksTo map[string][]*link
	linkAt  map[site]*link
	pinned  map[string]bool

	buffers sync.Pool // of *bytes.Buffer, for payloads
}

func (e *evidence) format(name string) *format.Format {
	declared, _ := e.policy.FormatOf(name) // the comparison has refused an ambiguous one
	return all.Named(declared)
}

func (e *evidence) isUnread(name string) bool { return e.format(name).Shape == format.Unread }

func (e *evidence) isArchive(name string) bool {
	return e.format(name).Shape == format.Archive
}

func (e *evidence) isCompressed(name string) bool {
	return e.session.Compression(name) != tree.Uncompressed
}

// isJSON reports whether a file is written as JSON, and not only seen as that.
func (e *evidence) isJSON(name string) bool {
	return e.format(name).Shape == format.Values && e.format(name).Native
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
		if !e.isCompressed(name) {
			return stored, nil
		}
		// The comparison has held this stream to the user's limits already.
		payload := tree.Payload(stored, e.session.Compression(name), tree.Limits{Bytes: math.MaxInt64 / 2})
		return readCloser{payload, func() error { return errors.Join(payload.Close(), stored.Close()) }}, nil
	}
}

// originalView gives a file as its rules see it.
func (e *evidence) originalView(name string) source {
	f, payload := e.format(name), e.originalPayload(name)
	if f.Open == nil {
		return payload
	}
	return through(payload, func(r io.Reader) (io.Reader, error) {
		// The comparison has held this file to the user's limits already.
		stored, _ := r.(io.ReaderAt)
		return f.Open(e.ctx, format.Source{Reader: r, Stored: stored, Sidecar: e.session.Sidecar(name), Places: e.placesIn(name), Exact: true, NoPixels: e.pixelsVary(name), MaxDepth: math.MaxInt32, MaxBytes: math.MaxInt64 / 2})
	})
}

// placesIn returns the paths that the rules select in a file.
func (e *evidence) placesIn(name string) (paths []selector.Path) {
	for _, r := range e.rules {
		for _, place := range r.places {
			if !glob.MatchAny(place.File, name) {
				continue
			}
			for _, at := range place.At {
				path, _ := selector.Parse(at) // the policy is valid
				paths = append(paths, path)
			}
			for _, column := range place.Column {
				if f := e.format(name); f.Column != nil {
					paths = append(paths, f.Column(column))
				}
			}
		}
	}
	return paths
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
