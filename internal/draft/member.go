package draft

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"hash"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/policy"
)

// A member is a file that every run has.
type member struct {
	ctx    context.Context
	name   string
	copies []stored // by run
	limits tree.Limits

	sums        []string // SHA-256 of the stored bytes, by run
	samePayload bool
	head        []byte // how the first run's payload starts, if the payloads differ

	chosen   *format.Format // by the caller, if not nil
	examined bool
	format   *format.Format // nil until it is examined
	view     view
	values   []*node // by run; nil unless it was read in depth
	masked   bool    // its bytes may differ under the draft
}

type stored struct {
	tree *tree.Tree
	tree.File
}

func (s stored) open() (io.ReadCloser, error) { return s.tree.Open(s.Name) }

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// read hands use one run's stored bytes, or what they decompress to.
func (m *member) read(run int, payload bool, use func(*bufio.Reader) error) error {
	f, err := m.copies[run].open()
	if err != nil {
		return err
	}
	defer f.Close()
	compression := tree.Uncompressed
	if payload {
		compression = m.compression(run)
	}
	r := tree.Payload(f, compression, m.limits)
	defer r.Close()
	buffered := readers.Get().(*bufio.Reader)
	defer readers.Put(buffered)
	buffered.Reset(r)
	return use(buffered)
}

// compression goes by run, since a single file and an @ member's file have names of their own.
func (m *member) compression(run int) tree.Compression {
	c, _ := tree.CompressionOf(m.name)
	if c == tree.Uncompressed || !strings.HasPrefix(m.name, "@") {
		c, _ = tree.CompressionOf(m.copies[run].Name)
	}
	return c
}

func (m *member) payloadName() string {
	_, name := tree.CompressionOf(m.copies[0].Name)
	return name
}

func (m *member) defaultFormat() *format.Format {
	name, _ := new(policy.Policy).FormatOf(m.name) // Only globs can disagree, and there are none.
	return all.Named(name)
}

func (m *member) declaredFormat() *format.Format {
	return cmp.Or(m.chosen, m.format, m.defaultFormat())
}

func (m *member) sum(run int, payload bool, h hash.Hash) (string, error) {
	err := m.read(run, payload, func(r *bufio.Reader) error {
		return eachChunk(r, 0, func(chunk []byte) bool { h.Write(chunk); return true })
	})
	return string(h.Sum(nil)), err
}

// eachChunk visits all of r until visit returns false. A chunk starts with the
// last overlap bytes of the one before.
func eachChunk(r *bufio.Reader, overlap int, visit func([]byte) bool) error {
	for {
		chunk, err := r.Peek(r.Size())
		if !visit(chunk) || err == io.EOF {
			return nil
		}
		if err == nil {
			_, err = r.Discard(len(chunk) - overlap)
		}
		if err != nil {
			return err
		}
	}
}

func (m *member) sumAll(payload bool) ([]string, error) {
	sums := make([]string, len(m.copies))
	for run := range sums {
		var err error
		sums[run], err = m.sum(run, payload, sha256.New())
		if err != nil {
			return nil, err
		}
	}
	return sums, nil
}

func (m *member) measure() (err error) {
	m.sums, err = m.sumAll(false)
	if err != nil {
		return err
	}
	m.samePayload = allEqual(m.sums)
	m.masked = !m.samePayload
	isPlain := func(run int) bool { return m.compression(run) == tree.Uncompressed }
	if m.masked && !every(inOrder(len(m.copies)), isPlain) {
		payloads, err := m.sumAll(true)
		if err != nil {
			return err
		}
		m.samePayload = allEqual(payloads)
	}
	if m.samePayload {
		return nil
	}
	return m.read(0, true, func(r *bufio.Reader) error {
		head, _ := r.Peek(512)
		m.head = slices.Clone(head)
		return nil
	})
}

func allEqual[T comparable](values []T) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return v != values[0] })
}

func allDistinct[T comparable](values []T) bool {
	seen := make(map[T]bool, len(values))
	for _, v := range values {
		seen[v] = true
	}
	return len(seen) == len(values)
}

func every[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !holds(v) })
}

func mapped[T, U any](values []T, f func(T) U) []U {
	out := make([]U, len(values))
	for i, v := range values {
		out[i] = f(v)
	}
	return out
}
