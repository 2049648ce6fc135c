package controls

import (
	"cmp"
	"maps"
	"slices"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// An edit replaces a stretch of a doc. Its offsets are those of the reference.
type edit struct {
	doc        *doc
	start, end int
	text       string
}

func (e edit) site() site { return site{e.doc, e.start, e.end} }

func (e edit) clashes(other edit) bool {
	// Not by site: a file without rules is a new doc each time it is loaded.
	return e.compare(other) == 0 || e.start < other.end && other.start < e.end
}

func (e edit) compare(other edit) int {
	return cmp.Or(cmp.Compare(e.start, other.start), cmp.Compare(e.end, other.end))
}

// splice returns the pieces of a site with the edits made, which are in order.
func splice(s site, edits []edit) [][]byte {
	var pieces [][]byte
	for _, e := range edits {
		if e.start >= s.start {
			pieces = append(pieces, s.doc.text[s.start:e.start], []byte(e.text))
			s.start = e.end
		}
	}
	return append(pieces, s.doc.text[s.start:s.end])
}

// A variant is a copy of the reference that is being altered.
type variant struct {
	*evidence
	changes map[string]*change // an archive has one if a file inside it does
	moved   map[string]string  // the roots, if any moved
	honest  bool               // it is meant to be accepted
	repaint map[string]func(*raster.Frame)
	review  map[string]format.Review
}

// A change is what becomes of one file. The zero change packs it anew.
type change struct {
	doc     *doc
	edits   []edit        // in order
	repairs map[site]edit // of links, where no edit is in the way
	relaid  bool

	payload source // replaces the payload
	stored  source // replaces the stored bytes
	omitted bool
	twice   bool // it is written twice into its archive
}

func newVariant(e *evidence) *variant { return &variant{evidence: e, changes: map[string]*change{}} }

func (v *variant) change(name string) *change {
	if v.changes[name] == nil {
		v.changes[name] = &change{}
		if outer := tree.ArchiveOf(name); outer != "" {
			v.change(outer)
		}
	}
	return v.changes[name]
}

// edit makes the edits. The first is what the control is about, and must change
// something; the others keep the copy consistent where they can.
func (v *variant) edit(edits ...edit) error {
	if first := edits[0]; string(first.doc.text[first.start:first.end]) == first.text {
		return inapplicable("it would change nothing")
	}
	v.editAll(edits)
	return nil
}

// editAll makes each edit that no earlier one is in the way of.
func (v *variant) editAll(edits []edit) {
	for _, e := range edits {
		c := v.change(e.doc.name)
		if i, free := place(c.edits, e); free {
			c.doc, c.edits = e.doc, slices.Insert(c.edits, i, e)
		}
	}
}

// place finds where e belongs among edits that are in order, and whether it clashes with none.
func place(edits []edit, e edit) (index int, free bool) {
	index, _ = slices.BinarySearchFunc(edits, e, edit.compare)
	return index, !slices.ContainsFunc(edits[max(0, index-1):min(len(edits), index+1)], e.clashes)
}

// fits reports whether every pattern selects the same stretches after the edits,
// and those made so far, as before.
func (v *variant) fits(edits []edit) bool {
	inDoc := map[*doc][]edit{}
	for _, e := range edits {
		c := cmp.Or(v.changes[e.doc.name], &change{})
		if _, free := place(c.edits, e); !free {
			return false
		}
		if inDoc[e.doc] == nil {
			inDoc[e.doc] = slices.Clone(c.edits)
		}
		inDoc[e.doc] = append(inDoc[e.doc], e)
	}
	for d, all := range inDoc {
		slices.SortFunc(all, edit.compare)
		inDoc[d] = slices.Compact(all)
	}
	return !slices.ContainsFunc(edits, func(e edit) bool {
		return slices.ContainsFunc(e.doc.lists, func(l *list) bool { return !l.keeps(e, inDoc[e.doc]) })
	})
}

// seal repairs the links to all that changed, and returns the copy as the engine takes it.
func (v *variant) seal() (engine.Altered, error) {
	altered := engine.Altered{Roots: v.moved, Repaint: v.repaint, Review: v.review, Files: map[string]source{}}
	if err := v.repairLinks(); err != nil {
		return altered, err
	}
	for _, name := range slices.Sorted(maps.Keys(v.changes)) {
		if tree.ArchiveOf(name) != "" {
			continue
		}
		stored, err := v.stored(name)
		if err != nil {
			return altered, err
		}
		altered.Files[name] = stored
	}
	return altered, nil
}

// reference returns the other side for this copy: the excerpts that stand in for large files.
func (v *variant) reference() engine.Altered {
	altered := engine.Altered{Files: map[string]source{}}
	for name, c := range v.changes {
		if c.doc != nil && c.doc.excerpt {
			altered.Files[name] = v.storedDoc(c.doc)
		}
	}
	return altered
}

// stored returns a file's bytes in this copy, or nil if it is omitted.
func (v *variant) stored(name string) (source, error) {
	c := v.changes[name]
	switch {
	case c == nil:
		return v.original(name), nil
	case c.omitted:
		return nil, nil
	case c.stored != nil:
		return c.stored, nil
	}
	payload, err := v.payload(name, c)
	return packed(v.session.Compression(name), payload), err
}

func (v *variant) payload(name string, c *change) (source, error) {
	switch {
	case c.payload != nil:
		return c.payload, nil
	case v.isArchive(name):
		return v.rebuild(name)
	case c.doc == nil:
		return v.originalPayload(name), nil
	}
	edits := slices.AppendSeq(slices.Clone(c.edits), maps.Values(c.repairs))
	slices.SortStableFunc(edits, edit.compare)
	pieces := splice(site{c.doc, 0, len(c.doc.text)}, edits)
	if c.relaid {
		pieces = [][]byte{c.doc.relay(slices.Concat(pieces...))}
	}
	return fromBytes(slices.Insert(pieces, 0, []byte(c.doc.prefix))...), nil
}
