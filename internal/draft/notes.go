package draft

import (
	"bufio"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/policy"
)

// A noteTaker collects what a draft's reviewer should know. Notes may be taken concurrently.
type noteTaker struct {
	mu       sync.Mutex
	notes    []Note
	hints    map[spot]string
	rootHint string
}

const equalTimes = "time-like, but equal in every run, so compared exactly; add a vary rule if that was chance"

func (n *noteTaker) note(kind NoteKind, where, text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.notes = append(n.notes, Note{kind, []string{where}, text})
}

// A noter words what a reviewer must know of a finished draft.
type noter struct{ *drafter }

// collectNotes says each thing once, with all the places that it concerns.
func (d noter) collectNotes(unexplained bool) []Note {
	if unexplained && d.rootHint != "" {
		d.notes = append(d.notes, Note{Kind: Fix, Text: d.rootHint})
	}
	kinds := []NoteKind{Deviation, Review, Ambiguous, Equal, Fix}
	slices.SortFunc(d.notes, func(a, b Note) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), strings.Compare(a.Text, b.Text), slices.Compare(a.Where, b.Where))
	})
	var notes []Note
	for _, n := range d.notes {
		last := len(notes) - 1
		if last < 0 || notes[last].Text != n.Text {
			notes = append(notes, n)
		} else if where := notes[last].Where; where[len(where)-1] != n.Where[0] {
			notes[last].Where = append(notes[last].Where, n.Where...)
		}
	}
	return notes
}

func (d noter) noteRule(r *rule) {
	ext := path.Ext(r.marks[0].site.field.member.payloadName())
	if !r.copied && r.digest == "" && r.as != policy.Root && slices.ContainsFunc(r.marks, func(m *mark) bool { return !m.varies }) {
		d.note(Review, describe(r.Place), "some of these times were equal in every run, and are masked with those that varied")
	}
	if r.Match != "" && r.digest == "" && r.marks[0].site.field.member.values[0].sampled {
		d.note(Review, describe(r.Place), "patterns were drafted from a part of this file; check that they select no result in the rest")
	}
	switch {
	case r.as == policy.Timestamp && (ext == ".svg" || ext == ".pdf" || ext == ".eps" || ext == ".ps"):
		d.note(Fix, r.File[0], "set SOURCE_DATE_EPOCH, and most tools write that date in place of today's")
	case r.renamed && ext == ".svg":
		d.note(Fix, r.File[0], "matplotlib's ids stay the same if svg.hashsalt is set")
	}
}

// noteContainer points out the times that an archive or a gzip header holds.
func (n *noteTaker) noteContainer(m *member) {
	if f := m.archiveFormat(); f != nil && m.format == f {
		n.note(Fix, m.name, f.Advice)
	} else if m.samePayload && !m.masked && tree.IsArchiveName(m.name) {
		n.note(Equal, m.name, "an archive holds times, but this was equal in every run, so it is compared as bytes; declare it tar or zip if that was chance")
	}
	if m.compression(0) != tree.Gzip {
		return
	}
	dated := false
	err := m.read(0, false, func(r *bufio.Reader) error {
		header, _ := r.Peek(8)
		dated = len(header) == 8 && string(header[4:]) != "\x00\x00\x00\x00"
		return nil
	})
	if err == nil && dated {
		n.note(Fix, m.name, "the gzip header holds a time, which changes its digest; gzip -n leaves it out")
	}
}

func describe(p policy.Place) string {
	return strings.Join(slices.Concat(p.File, p.At, p.Column), " ")
}

// A spot is where a finding will point: a path or column, a line, or a whole file.
type spot struct {
	file, at string
	line     int
	below    bool // everything inside at
}

func (n *noteTaker) hintBelow(m *member, at selector.Path, hint string) {
	inside := spot{file: m.name, below: true}
	if m.view == asJSON {
		inside.at = at.String()
	}
	n.hints[inside] = hint
}

func (s *site) spot() spot {
	switch m := s.field.member; m.view {
	case asLines:
		return spot{file: m.name, line: s.nodes[0].order}
	case asTable:
		return spot{file: m.name, at: s.path[len(s.path)-1].Name}
	default:
		return spot{file: m.name, at: s.path.String()}
	}
}

func (s *site) where() string {
	at := s.spot()
	if at.line > 0 {
		return fmt.Sprintf("%s:%d", at.file, at.line)
	}
	return at.file + " " + at.at
}

const numberHint = "a number that nothing names as a time; if this is noise, give it a bound with abs or rel"

// noteLeftover says why a mark got no rule.
func (d noter) noteLeftover(m *mark) {
	const mostHints = 50_000 // far more than there can be findings
	if m.varies && len(d.hints) > mostHints {
		return
	}
	digest, encoding := decodeDigest(m.value(0))
	_, isDigest := algorithms[len(digest)]
	var hint string
	switch {
	case !m.varies && (m.as == policy.Duration || m.as == policy.Timestamp):
		where := m.site.where()
		if m.site.field.member.view == asJSON {
			where = m.site.field.member.name + " " + m.site.field.path.String()
		}
		d.note(Equal, where, equalTimes)
		return
	case !m.varies:
		return
	case m.explained():
		hint = "no pattern was found that selects this value and only its like; write the rule by hand"
	case isDigest && encoding == "":
		hint = "the digest of no member; if its file lies outside the runs, add it with --with NAME=FILE"
	case every(m.values(), isNumber):
		hint = numberHint
	default:
		return
	}
	d.hints[m.site.spot()] = hint
}

func (n *noteTaker) hint(f compare.Finding) string {
	switch f.Kind {
	case "missing", "extra":
		return "every run must hold the same files; give them fixed names, or add a skip rule"
	case "content":
		exact := spot{file: f.File, at: f.At}
		if f.At == "" {
			exact.line = f.Line
		}
		for end := range len(f.At) + 1 {
			if hint := n.hints[spot{file: f.File, at: f.At[:end], below: true}]; hint != "" {
				return hint
			}
		}
		if hint := n.hints[exact]; hint != "" {
			return hint
		}
		if isNumber(f.Reference) && isNumber(f.Candidate) {
			return numberHint
		}
	}
	return ""
}

var absolutePath = lazyregexp.New(`(?:^|[\s"'=(])((?:[A-Za-z]:\\|/)[^\s"',:)]+)`)

// noteStrayRoots guesses the roots from the first paths that differ in their start.
func (d *drafter) noteStrayRoots(texts []string, where func() string) {
	if d.rootHint != "" || allEqual(texts) || len(d.roots[0].Find([]byte(texts[0]))) > 0 {
		return
	}
	var paths []string
	for _, text := range texts {
		found := absolutePath().FindStringSubmatch(text)
		if found == nil {
			return
		}
		paths = append(paths, found[1])
	}
	if allEqual(paths) {
		return
	}
	for {
		cut := strings.LastIndexAny(paths[0], `/\`)
		last := paths[0][max(cut, 0):]
		if cut <= 0 || !every(paths, func(p string) bool { return strings.HasSuffix(p, last) && p != last }) {
			break
		}
		paths = mapped(paths, func(p string) string { return strings.TrimSuffix(p, last) })
	}
	name := "work"
	if _, taken := d.roots[0].Path(name); taken {
		name = "other"
	}
	d.rootHint = where() + " holds a path that differs; if this is where each run was made, add" +
		strings.Join(mapped(paths, func(p string) string { return " --root " + name + "=" + p }), "")
}
