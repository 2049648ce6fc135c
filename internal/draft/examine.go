package draft

import (
	"bufio"
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/policy"
)

// Files that are equal in every run are searched for roots and digests. Only
// small ones are also read in depth, for the notes on time-like values.
const (
	smallFile  = 256 << 10
	smallFiles = 8 << 20
)

// A view is how a file's values are selected.
type view int

const (
	asLines view = iota // an array of strings
	asTable             // an array of objects, keyed by the header
	asJSON
)

// examine reads the member in depth if a rule or a note could come of it.
func (c *corpus) examine(m *member, forNotes bool) error {
	if m.examined {
		return nil
	}
	if m.samePayload || m.differsInLayoutOnly() {
		size, mentions, err := c.search(m)
		if err != nil || !mentions && (!forNotes || size == 0 || size > smallFile) {
			return err
		}
	}
	m.examined = true
	values, err := c.load(m)
	return c.keepValues(m, values, err)
}

// keepValues takes what was loaded of a member. One that is too large gets a note in place of rules.
func (c *corpus) keepValues(m *member, values []*node, err error) error {
	if errors.Is(err, errTooLarge) {
		c.note(Review, m.name, "too large to draft rules for; write them by hand if it varies")
		return nil
	}
	m.values = values
	return err
}

// differsInLayoutOnly spares a large JSON file the cost of a tree of values.
func (m *member) differsInLayoutOnly() bool {
	if f := m.defaultFormat(); !f.Verbatim || f.Lines || m.copies[0].Size < smallFile/8 {
		return false
	}
	var scanner strictjson.Scanner
	var form strictjson.Form
	sums := make([][32]byte, len(m.copies))
	for run := range sums {
		form.Reset()
		err := m.read(run, true, func(r *bufio.Reader) error {
			scanner.Reset(charset.NewReader(r), strictjson.Options{MaxDepth: maxDepth, MaxToken: maxLine})
			return scanner.Encode(&form)
		})
		sums[run] = form.Sum(0)
		if err != nil || sums[run] != sums[0] {
			return false
		}
	}
	return true
}

// search reports whether the first run's text mentions a root or a member's
// digest. The size of a binary file is given as zero.
func (c *corpus) search(m *member) (size int, mentions bool, err error) {
	const overlap = 512
	err = m.read(0, true, func(r *bufio.Reader) error {
		return eachChunk(r, overlap, func(chunk []byte) bool {
			if size == 0 && bytes.IndexByte(chunk, 0) >= 0 {
				return false
			}
			size += len(chunk)
			mentions = c.mentionsRoot(chunk) || c.digests.mentioned(chunk)
			return !mentions
		})
	})
	return size, mentions, err
}

func (c *corpus) mentionsRoot(text []byte) bool {
	for _, root := range c.roots[0] {
		// The last name alone, since JSON may escape the separators.
		if bytes.Contains(text, []byte(path.Base(strings.ReplaceAll(root.Path, `\`, "/")))) {
			return true
		}
	}
	return false
}

// load settles the member's format, and returns its values by run.
func (c *corpus) load(m *member) ([]*node, error) {
	if values, ok, err := c.loadDecoded(m); ok || err != nil {
		return values, err
	}
	if likely := m.likelyFormat(); likely != nil && likely.Shape == format.Values && likely.Native {
		if values, err := m.loadValues(likely); err != nil || m.format != nil {
			return values, err
		}
	}
	m.format = all.Named(policy.Bytes)
	if m.chosen != nil && m.chosen.Shape != format.Text && m.chosen.Shape != format.Table {
		return nil, nil
	} else if m.defaultFormat().Shape != format.Text && m.chosen == nil {
		c.note(Review, m.name, "not strict JSON in any run, so it is compared as bytes")
	}
	if csv := all.Named(policy.CSV); m.chosen == csv || m.chosen == nil && csv.HasSuffix(m.payloadName()) {
		values, accepted, err := m.loadAs(readTable)
		if err != nil || accepted == len(m.copies) && sameHeader(values) {
			m.view = asTable
			if !m.samePayload {
				m.format = csv
			}
			return values, err
		}
	}
	values, _, err := m.loadAs(readLines)
	if err == nil && !allEqual(mapped(values, func(n *node) bool { return n.crlf })) {
		m.format = all.Named(policy.BytesEOL)
	}
	return values, err
}

// likelyFormat returns the format that the member's name gives it, or else the one that it looks like, or nil.
func (m *member) likelyFormat() *format.Format {
	switch {
	case m.chosen != nil:
		return m.chosen
	case m.defaultFormat().Shape != format.Text:
		return m.defaultFormat()
	case m.samePayload:
		return all.Recognize(m.peek())
	}
	return all.Recognize(m.head)
}

// loadValues tries a format, and then its looser ones. It sets the member's format if one fits every
// run, or if the format that its name gives it fits some.
func (m *member) loadValues(strictest *format.Format) ([]*node, error) {
	for _, name := range append([]string{strictest.Name}, strictest.Looser...) {
		f := all.Named(name)
		values, accepted, err := m.loadAs(func(r *bufio.Reader) (*node, error) { return readValues(m.ctx, r, f, m.limits.Bytes) })
		if err != nil {
			return nil, err
		}
		if accepted == len(m.copies) {
			m.format, m.view = f, asJSON
			return values, nil
		}
		if accepted > 0 && strictest == m.defaultFormat() {
			m.format = strictest // some run is damaged, unless a later format fits all
		}
	}
	return nil, nil
}

func (m *member) peek() (head []byte) {
	err := m.read(0, true, func(r *bufio.Reader) error {
		start, _ := r.Peek(64)
		head = slices.Clone(start)
		return nil
	})
	if err != nil {
		return nil
	}
	return head
}

// loadAs counts the runs that are of the format which parse reads.
func (m *member) loadAs(parse func(*bufio.Reader) (*node, error)) (values []*node, accepted int, err error) {
	values = make([]*node, len(m.copies))
	for run := range values {
		if run > 0 && m.samePayload {
			values[run] = values[0]
		} else {
			err = m.read(run, true, func(r *bufio.Reader) (err error) { values[run], err = parse(r); return err })
		}
		if err != nil && !errors.Is(err, errOtherFormat) {
			return nil, 0, err
		}
		if values[run] != nil {
			accepted++
		}
	}
	return values, accepted, nil
}
