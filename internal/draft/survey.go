package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/rule/roots"
)

// maxNesting is how many archives deep a draft looks.
const maxNesting = 4

// A corpus is the files of the runs. Slices called "by run" have an element for each, in order.
type corpus struct {
	noteTaker
	ctx     context.Context
	runs    []compare.Paths
	options Options
	roots   []roots.Set // by run
	trees   []*tree.Tree

	boundary []string
	members  []*member // that every run has, with the files inside archives
	byName   map[string]*member
	digests  digestIndex
}

func (c *corpus) step(name string) {
	if c.options.Progress != nil {
		c.options.Progress(name)
	}
}

func (c *corpus) limits() tree.Limits {
	return tree.Limits{Members: c.options.Limits.Members, Bytes: c.options.Limits.Bytes}
}

func (c *corpus) close() {
	for _, t := range slices.Backward(c.trees) {
		t.Close()
	}
}

// survey lists the members, hashes them, and opens the archives that differ.
func (c *corpus) survey(ctx context.Context) error {
	fresh, err := c.openRuns()
	for depth := 0; err == nil && len(fresh) > 0; depth++ {
		err = inParallel(ctx, fresh, (*member).measure)
		var inside []*member
		for _, m := range fresh {
			c.members, c.byName[m.name] = append(c.members, m), m
			m.chosen = all.Named(c.options.Formats[m.name])
			if err == nil && depth < maxNesting && !m.samePayload && m.archiveFormat() != nil && !c.decodesArchive(m) {
				inside = append(inside, c.openArchive(m)...)
			}
			c.noteContainer(m)
		}
		fresh = inside
	}
	c.digests.members, c.digests.crowds = c.members, map[string]map[string][]*member{}
	return err
}

func (c *corpus) openRuns() ([]*member, error) {
	for i, run := range c.runs {
		if !sameKeys(run.Roots, c.runs[0].Roots) || !sameKeys(run.With, c.runs[0].With) {
			return nil, fmt.Errorf("run %d has other roots or @ files than run 1; give each name once for every run", i+1)
		}
		set, err := roots.NewSet(run.Roots)
		if err != nil {
			return nil, err
		}
		c.roots = append(c.roots, set)
		t, err := tree.Open(run.Tree, c.limits())
		if err != nil {
			return nil, err
		}
		c.trees = append(c.trees, t)
	}
	for _, f := range c.trees[0].Files() {
		c.boundary = append(c.boundary, f.Name)
	}
	members := c.common("", c.trees)
	for _, name := range slices.Sorted(maps.Keys(c.runs[0].With)) {
		var trees []*tree.Tree
		for _, run := range c.runs {
			t, err := tree.OpenPlain(run.With[name], c.limits())
			if err != nil {
				return nil, err
			}
			c.trees, trees = append(c.trees, t), append(trees, t)
			if !t.Single() || len(t.Files()) == 0 {
				return nil, fmt.Errorf("%s, given for @%s, is not a file", run.With[name], name)
			}
		}
		c.boundary = append(c.boundary, "@"+name)
		members = append(members, &member{ctx: c.ctx, name: "@" + name, limits: c.limits(),
			copies: mapped(trees, func(t *tree.Tree) stored { return stored{t, t.Files()[0]} })})
	}
	return members, nil
}

func sameKeys(a, b map[string]string) bool {
	return maps.EqualFunc(a, b, func(string, string) bool { return true })
}

// common returns the files that every tree has. The comparison reports the rest.
func (c *corpus) common(prefix string, trees []*tree.Tree) []*member {
	var members []*member
	for _, f := range trees[0].Files() {
		m := &member{ctx: c.ctx, name: prefix + f.Name, limits: c.limits()}
		for _, t := range trees {
			if t.Single() && trees[0].Single() && len(t.Files()) == 1 {
				m.copies = append(m.copies, stored{t, t.Files()[0]})
			} else if file, ok := t.Lookup(f.Name); ok {
				m.copies = append(m.copies, stored{t, file})
			}
		}
		if len(m.copies) == len(trees) && c.canName(m.name, f.Name, trees[0]) {
			members = append(members, m)
		}
	}
	return members
}

// canName reports whether a policy, which is UTF-8 and has no escape for *, can name a file and no other.
func (c *corpus) canName(member, name string, in *tree.Tree) bool {
	catches := func(other tree.File) bool { return other.Name != name && glob.Match(name, other.Name) }
	if utf8.ValidString(name) && (!glob.IsPattern(name) || !slices.ContainsFunc(in.Files(), catches)) {
		return true
	}
	c.note(Review, member, "no rule can name this file alone; rename it if it varies")
	return false
}

// decodesArchive examines an archive that may be a document, such as a workbook, and reports whether it is one.
func (c *corpus) decodesArchive(m *member) bool {
	values, ok, err := c.loadDecoded(m)
	if ok {
		m.examined = true
		_ = c.keepValues(m, values, err) // loadDecoded has no other error for a format that it settles on
	}
	return ok
}

// openArchive declares the member an archive, and returns the files in it.
func (c *corpus) openArchive(m *member) []*member {
	m.format, m.examined = m.archiveFormat(), true
	var trees []*tree.Tree
	for _, stored := range m.copies {
		t, err := tree.FromArchive(stored.open, m.format.Container, c.limits())
		if err != nil {
			return nil // the comparison meets the same error, and words it
		}
		c.trees, trees = append(c.trees, t), append(trees, t)
	}
	return c.common(m.name+"//", trees)
}

// archiveFormat returns nil unless the member differs between runs and looks like an archive.
func (m *member) archiveFormat() *format.Format {
	for _, f := range all.List() {
		if f.Shape == format.Archive && f.Magic != nil && f.Magic(m.head) && (m.chosen == nil || m.chosen == f) {
			return f
		}
	}
	return nil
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
