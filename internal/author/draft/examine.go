package draft

import (
	"bufio"
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/npy"
	"github.com/recheck/recheck/internal/format/strictjson"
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
func (d *drafter) examine(m *member, forNotes bool) error {
	if m.examined {
		return nil
	}
	if m.samePayload || m.differsInLayoutOnly() {
		size, mentions, err := d.search(m)
		if err != nil || !mentions && (!forNotes || size == 0 || size > smallFile) {
			return err
		}
	}
	m.examined = true
	values, err := d.load(m)
	if errors.Is(err, errTooLarge) {
		d.note(Review, m.name, "too large to draft rules for; write them by hand if it varies")
		return nil
	}
	m.values = values
	return err
}

// differsInLayoutOnly spares a large JSON file the cost of a tree of values.
func (m *member) differsInLayoutOnly() bool {
	if m.defaultFormat() != policy.JSON || m.copies[0].Size < smallFile/8 {
		return false
	}
	var scanner strictjson.Scanner
	var form strictjson.Form
	sums := make([][32]byte, len(m.copies))
	for run := range sums {
		form.Reset()
		err := m.read(run, true, func(r *bufio.Reader) error {
			scanner.Reset(asUTF8(r), strictjson.Options{MaxDepth: maxDepth, MaxToken: maxLine})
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
func (d *drafter) search(m *member) (size int, mentions bool, err error) {
	const overlap = 512
	err = m.read(0, true, func(r *bufio.Reader) error {
		return eachChunk(r, overlap, func(chunk []byte) bool {
			if size == 0 && bytes.IndexByte(chunk, 0) >= 0 {
				return false
			}
			size += len(chunk)
			mentions = d.mentionsRoot(chunk) || d.digests.mentioned(chunk)
			return !mentions
		})
	})
	return size, mentions, err
}

func (d *drafter) mentionsRoot(text []byte) bool {
	for _, root := range d.roots[0] {
		// The last name alone, since JSON may escape the separators.
		if bytes.Contains(text, []byte(path.Base(strings.ReplaceAll(root.Path, `\`, "/")))) {
			return true
		}
	}
	return false
}

// load settles the member's format, and returns its values by run.
func (d *drafter) load(m *member) ([]*node, error) {
	for _, format := range m.structuredFormats() {
		values, accepted, err := m.loadAs(func(r *bufio.Reader) (*node, error) { return readJSON(r, format) })
		if err != nil {
			return nil, err
		}
		if accepted == len(m.copies) {
			m.format, m.view = format, asJSON
			return values, nil
		}
		if accepted > 0 && m.defaultFormat() != policy.Bytes {
			m.format = m.defaultFormat() // some run is damaged, unless a later format fits all
		}
	}
	if m.format != "" {
		return nil, nil
	}
	m.format = policy.Bytes
	if bytes.HasPrefix(m.head, []byte("\x93NUMPY")) {
		if every(inOrder(len(m.copies)), m.isKnownArray) {
			m.format = policy.NPY // so that the values which differ are named
		}
		return nil, nil
	}
	if m.defaultFormat() != policy.Bytes {
		d.note(Review, m.name, "not strict JSON in any run, so it is compared as bytes")
	}
	if ext := strings.ToLower(path.Ext(m.payloadName())); ext == ".csv" || ext == ".tsv" {
		values, accepted, err := m.loadAs(readTable)
		if err != nil || accepted == len(m.copies) && sameHeader(values) {
			m.view = asTable
			if !m.samePayload {
				m.format = policy.CSV
			}
			return values, err
		}
	}
	values, _, err := m.loadAs(readLines)
	if err == nil && !allEqual(mapped(values, func(n *node) bool { return n.crlf })) {
		m.format = policy.BytesEOL
	}
	return values, err
}

// isKnownArray reports whether the comparison can judge a run's npy header, as it cannot that of records or objects.
func (m *member) isKnownArray(run int) bool {
	err := m.read(run, true, func(r *bufio.Reader) error {
		_, err := npy.NewReader(r, false).Read(make([]byte, 1))
		return err
	})
	_, damaged := errors.AsType[*npy.SyntaxError](err)
	return err == nil || damaged
}

// structuredFormats lists the JSON formats worth a try, the strictest first.
func (m *member) structuredFormats() []policy.Format {
	all := []policy.Format{policy.JSON, policy.JSONNaN, policy.JSONL, policy.JSONLNaN}
	switch m.defaultFormat() {
	case policy.JSON:
		return all
	case policy.JSONL:
		return all[2:]
	case policy.Notebook:
		return []policy.Format{policy.Notebook}
	}
	head := bytes.TrimLeft(m.head, "\xef\xbb\xbf \t\r\n")
	if m.samePayload {
		head = bytes.TrimSpace(m.peek())
	}
	if len(head) > 0 && (head[0] == '{' || head[0] == '[') {
		return all
	}
	return nil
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
