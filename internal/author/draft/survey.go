package draft

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/policy"
)

// maxNesting is how many archives deep a draft looks.
const maxNesting = 4

// A drafter holds what is known of the runs. Slices called "by run" have an
// element for each, in order.
type drafter struct {
	runs    []compare.Paths
	options Options
	roots   []roots.Set // by run
	trees   []*tree.Tree

	boundary []string
	members  []*member // that every run has, with the files inside archives
	byName   map[string]*member
	digests  digestIndex

	fields     []*field
	rules      []*rule
	roles      []policy.Role
	orders     []policy.Unordered
	neededSame map[string]bool // by why: rules without which a copy would be a free number
	compiled   map[string]*regexp.Regexp

	mu       sync.Mutex
	notes    []Note
	hints    map[spot]string
	rootHint string
}

func newDrafter(runs []compare.Paths, options Options) *drafter {
	return &drafter{
		runs: runs, options: options,
		byName: map[string]*member{}, neededSame: map[string]bool{},
		compiled: map[string]*regexp.Regexp{}, hints: map[spot]string{},
	}
}

func (d *drafter) step(name string) {
	if d.options.Progress != nil {
		d.options.Progress(name)
	}
}

func (d *drafter) limits() tree.Limits {
	return tree.Limits{Members: d.options.Limits.Members, Bytes: d.options.Limits.Bytes}
}

func (d *drafter) close() {
	for _, t := range slices.Backward(d.trees) {
		t.Close()
	}
}

// survey lists the members, hashes them, and opens the archives that differ.
func (d *drafter) survey(ctx context.Context) error {
	fresh, err := d.openRuns()
	for depth := 0; err == nil && len(fresh) > 0; depth++ {
		err = inParallel(ctx, fresh, (*member).measure)
		var inside []*member
		for _, m := range fresh {
			d.members, d.byName[m.name] = append(d.members, m), m
			d.noteContainer(m)
			if err == nil && depth < maxNesting && !m.samePayload && m.archiveFormat() != "" {
				inside = append(inside, d.openArchive(m)...)
			}
		}
		fresh = inside
	}
	d.digests.members, d.digests.crowds = d.members, map[string]map[string][]*member{}
	return err
}

func (d *drafter) openRuns() ([]*member, error) {
	for i, run := range d.runs {
		if !sameKeys(run.Roots, d.runs[0].Roots) || !sameKeys(run.With, d.runs[0].With) {
			return nil, fmt.Errorf("run %d has other roots or @ files than run 1; give each name once for every run", i+1)
		}
		set, err := roots.NewSet(run.Roots)
		if err != nil {
			return nil, err
		}
		d.roots = append(d.roots, set)
		t, err := tree.Open(run.Tree, d.limits())
		if err != nil {
			return nil, err
		}
		d.trees = append(d.trees, t)
	}
	for _, f := range d.trees[0].Files() {
		d.boundary = append(d.boundary, f.Name)
	}
	members := d.common("", d.trees)
	for _, name := range slices.Sorted(maps.Keys(d.runs[0].With)) {
		var trees []*tree.Tree
		for _, run := range d.runs {
			t, err := tree.OpenPlain(run.With[name], d.limits())
			if err != nil {
				return nil, err
			}
			d.trees, trees = append(d.trees, t), append(trees, t)
			if !t.Single() || len(t.Files()) == 0 {
				return nil, fmt.Errorf("%s, given for @%s, is not a file", run.With[name], name)
			}
		}
		d.boundary = append(d.boundary, "@"+name)
		members = append(members, &member{name: "@" + name, limits: d.limits(),
			copies: mapped(trees, func(t *tree.Tree) stored { return stored{t, t.Files()[0]} })})
	}
	return members, nil
}

func sameKeys(a, b map[string]string) bool {
	return maps.EqualFunc(a, b, func(string, string) bool { return true })
}

// common returns the files that every tree has. The comparison reports the rest.
func (d *drafter) common(prefix string, trees []*tree.Tree) []*member {
	var members []*member
	for _, f := range trees[0].Files() {
		m := &member{name: prefix + f.Name, limits: d.limits()}
		for _, t := range trees {
			if t.Single() && trees[0].Single() && len(t.Files()) == 1 {
				m.copies = append(m.copies, stored{t, t.Files()[0]})
			} else if file, ok := t.Lookup(f.Name); ok {
				m.copies = append(m.copies, stored{t, file})
			}
		}
		if len(m.copies) == len(trees) && d.canName(m.name, f.Name, trees[0]) {
			members = append(members, m)
		}
	}
	return members
}

// canName reports whether a policy, which is UTF-8 and has no escape for *, can name a file and no other.
func (d *drafter) canName(member, name string, in *tree.Tree) bool {
	catches := func(other tree.File) bool { return other.Name != name && glob.Match(name, other.Name) }
	if utf8.ValidString(name) && (!glob.IsPattern(name) || !slices.ContainsFunc(in.Files(), catches)) {
		return true
	}
	d.note(Review, member, "no rule can name this file alone; rename it if it varies")
	return false
}

// openArchive declares the member an archive, and returns the files in it.
func (d *drafter) openArchive(m *member) []*member {
	m.format, m.examined = m.archiveFormat(), true
	var trees []*tree.Tree
	for _, c := range m.copies {
		t, err := tree.FromArchive(c.open, tree.Format(m.format), d.limits())
		if err != nil {
			return nil // the comparison meets the same error, and words it
		}
		d.trees, trees = append(d.trees, t), append(trees, t)
	}
	return d.common(m.name+"//", trees)
}

func (m *member) archiveFormat() policy.Format {
	const magicAt = 257
	switch {
	case bytes.HasPrefix(m.head, []byte("PK\x03\x04")):
		return policy.Zip
	case bytes.HasPrefix(m.head[min(magicAt, len(m.head)):], []byte("ustar")):
		return policy.Tar
	}
	return ""
}

func inParallel(ctx context.Context, members []*member, work func(*member) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, m := range members {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			err := work(m)
			if _, bad := errors.AsType[*tree.Defect](err); bad || errors.Is(err, io.ErrUnexpectedEOF) {
				m.examined = true // invalid evidence is for the comparison to report
				return nil
			}
			if err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
