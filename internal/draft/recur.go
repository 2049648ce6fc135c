package draft

import (
	"bufio"
	"context"
	"slices"

	"github.com/recheck/recheck/internal/text/charset"
)

// dropRecurringIDs keeps an id exact if one run's value occurs in another run.
// Then it names something that lasts, and which one stands where is a result.
func dropRecurringIDs(ctx context.Context, d *drafter) error {
	var marks []*mark
	ids := idSet{runOf: map[string]int{}}
	d.eachMark(func(m *mark) {
		// A counted folder, such as pytest-0, may well have one name twice.
		if form := m.token().form; m.renamed && (form == nil || form.kind != temporary) {
			marks = append(marks, m)
			for run, id := range m.values() {
				ids.add(id, run)
			}
		}
	})
	if len(marks) == 0 {
		return nil
	}
	recurs := map[string]bool{}
	err := inParallel(ctx, d.members, func(m *member) error {
		return ids.findStrangers(m, func(id []byte) {
			d.mu.Lock()
			defer d.mu.Unlock()
			recurs[string(id)] = true
		})
	})
	for _, m := range marks {
		if slices.ContainsFunc(m.values(), func(id string) bool { return recurs[id] }) {
			m.reason = reason{}
			d.hints[m.site.spot()] = "looks like an id, but another run holds the same one, so it is not random"
		}
	}
	return err
}

// severalRuns stands for the run of what more than one of them holds.
const severalRuns = -1

// An idSet finds many ids in one pass over a text.
type idSet struct {
	runOf   map[string]int
	lengths []int
	// starts spares most words a look at the map.
	starts [1 << 16]bool
}

func startOf(text []byte) (hash uint16) {
	for _, b := range text[:minID] {
		hash = hash*31 + uint16(b)
	}
	return hash
}

func (s *idSet) add(id string, run int) {
	if other, known := s.runOf[id]; known && other != run {
		run = severalRuns
	}
	s.runOf[id], s.starts[startOf([]byte(id))] = run, true
	if !slices.Contains(s.lengths, len(id)) {
		s.lengths = append(s.lengths, len(id))
	}
}

// findStrangers reports the ids that a member, or its name, holds in a run that is not theirs.
func (s *idSet) findStrangers(m *member, found func(id []byte)) error {
	const overlap = 512
	s.find([]byte(m.name), severalRuns, found)
	for run := range m.copies {
		holder := run
		if m.samePayload {
			holder = severalRuns
		}
		if m.values != nil && isDecoded(m.declaredFormat()) { // its bytes may be compressed
			m.values[run].walk(func(n *node) { s.find([]byte(n.text), holder, found) })
		}
		err := m.read(run, true, func(r *bufio.Reader) error {
			return eachChunk(bufio.NewReaderSize(charset.NewReader(r), r.Size()), overlap, func(chunk []byte) bool {
				s.find(chunk, holder, found)
				return true
			})
		})
		if err != nil || m.samePayload {
			return err
		}
	}
	return nil
}

func (s *idSet) find(text []byte, holder int, found func(id []byte)) {
	inWord := func(at int) bool { return at >= 0 && at < len(text) && text[at] < 0x80 && isAlnum(rune(text[at])) }
	for at := 0; at+minID <= len(text); at++ {
		if !s.starts[startOf(text[at:])] || inWord(at-1) && (at < 2 || text[at-2] != '\\') {
			continue
		}
		for _, length := range s.lengths {
			id := text[at:min(at+length, len(text))]
			if run, known := s.runOf[string(id)]; known && !inWord(at+len(id)) && (run != holder || run == severalRuns) {
				found(id)
			}
		}
	}
}
