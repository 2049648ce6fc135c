package spool

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// An Entry is the digest of an item, and the item's position.
type Entry struct {
	Sum   [32]byte
	Index int64
}

const (
	entrySize = 32 + 8
	runLength = 1 << 18
)

func compareEntries(a, b Entry) int {
	if order := bytes.Compare(a.Sum[:], b.Sum[:]); order != 0 {
		return order
	}
	return cmp.Compare(a.Index, b.Index)
}

// A Sorter sorts any number of entries. Its zero value is ready for Add.
type Sorter struct {
	entries []Entry
	store   *Store
	runs    runs
}

// Add takes an entry. It must not be called after Sort.
func (s *Sorter) Add(e Entry) error {
	s.entries = append(s.entries, e)
	if len(s.entries) < runLength {
		return nil
	}
	return s.spill()
}

func (s *Sorter) spill() error {
	if s.store == nil {
		s.store = NewStore(0)
	}
	slices.SortFunc(s.entries, compareEntries)
	buffer := s.store.NewBuffer()
	record := make([]byte, 0, entrySize)
	for _, e := range s.entries {
		if _, err := buffer.Write(binary.LittleEndian.AppendUint64(append(record, e.Sum[:]...), uint64(e.Index))); err != nil {
			return err
		}
	}
	r := &run{source: bufio.NewReaderSize(buffer.Reader(), 16<<10)}
	s.entries, s.runs = s.entries[:0], append(s.runs, r)
	return r.advance()
}

// Sort ends the adding.
func (s *Sorter) Sort() error {
	if len(s.runs) > 0 && len(s.entries) > 0 {
		if err := s.spill(); err != nil {
			return err
		}
	}
	slices.SortFunc(s.entries, compareEntries)
	heap.Init(&s.runs)
	return nil
}

// Next returns the entries in order, and then io.EOF.
func (s *Sorter) Next() (Entry, error) {
	if len(s.entries) > 0 {
		e := s.entries[0]
		s.entries = s.entries[1:]
		return e, nil
	}
	if len(s.runs) == 0 {
		return Entry{}, io.EOF
	}
	e := s.runs[0].head
	err := s.runs[0].advance()
	if errors.Is(err, io.EOF) {
		heap.Pop(&s.runs)
		return e, nil
	}
	heap.Fix(&s.runs, 0)
	return e, err
}

// Close removes the Sorter's temporary file.
func (s *Sorter) Close() {
	if s.store != nil {
		s.store.Close()
	}
}

// A run is a sorted part of the entries.
type run struct {
	head   Entry
	source *bufio.Reader
}

func (r *run) advance() error {
	record, err := r.source.Peek(entrySize)
	if err != nil {
		return err
	}
	r.head = Entry{[32]byte(record), int64(binary.LittleEndian.Uint64(record[32:]))}
	_, err = r.source.Discard(entrySize)
	return err
}

type runs []*run

func (h runs) Len() int           { return len(h) }
func (h runs) Less(i, j int) bool { return compareEntries(h[i].head, h[j].head) < 0 }
func (h runs) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runs) Push(r any)        { *h = append(*h, r.(*run)) }

func (h *runs) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
