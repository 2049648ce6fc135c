package tree

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

const (
	rereadBlock  = 16 << 10
	rereadMemory = 24 << 20
	// maxIdleHeads is how many decoders wait where they stopped.
	maxIdleHeads = 8
	// maxRereads is how often the stream may be passed over in vain.
	maxRereads = 8
)

// A rereader gives random access to a stream that can only be read from its start.
//
// The first pass is written to the rereader, which keeps as many blocks as fit in
// rereadMemory, lightly compressed. A later block is reached by the decoder that
// stopped nearest before it, which is cheap when members are read in about
// their stored order. Only if that keeps wasting whole passes are those blocks
// put in a nameless temporary file, so that the time stays linear.
type rereader struct {
	open   opener
	memory int // bytes that held may still grow by
	seed   maphash.Seed

	// Set by the first pass.
	held    [][]byte
	sums    []uint64 // of every full block, to notice a stream that changes
	last    []byte   // the final, partial block
	scratch []byte

	mu     sync.Mutex
	idle   []*head
	wasted int

	spillOnce sync.Once
	spill     *os.File
	spillEnds []int64
}

// A head is a decoder of the stream, and the block that it read last.
type head struct {
	r     io.ReadCloser
	index int
	block []byte
}

var blockBuffers = sync.Pool{New: func() any { return new([2*rereadBlock + 64]byte) }}

func newRereader(open opener) *rereader {
	return &rereader{open: open, memory: rereadMemory, seed: maphash.MakeSeed()}
}

// Write records the first pass, which must end before the first ReadAt.
func (t *rereader) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), rereadBlock-len(t.last))
		t.last, rest = append(t.last, rest[:n]...), rest[n:]
		if len(t.last) < rereadBlock {
			break
		}
		if t.memory > 0 {
			t.scratch = s2.Encode(t.scratch[:cap(t.scratch)], t.last)
			t.held = append(t.held, slices.Clone(t.scratch))
			t.memory -= cap(t.held[len(t.held)-1])
		}
		t.sums, t.last = append(t.sums, maphash.Bytes(t.seed, t.last)), t.last[:0]
	}
	return len(p), nil
}

func (t *rereader) ReadAt(p []byte, offset int64) (n int, err error) {
	buffer := blockBuffers.Get().(*[2*rereadBlock + 64]byte)
	defer blockBuffers.Put(buffer)
	for n < len(p) {
		at := offset + int64(n)
		if at >= int64(len(t.sums))*rereadBlock+int64(len(t.last)) {
			return n, io.EOF
		}
		block, err := t.block(int(at/rereadBlock), buffer[:rereadBlock:rereadBlock], buffer[rereadBlock:])
		if err != nil {
			return n, err
		}
		n += copy(p[n:], block[at%rereadBlock:])
	}
	return n, nil
}

func (t *rereader) block(index int, into, scratch []byte) ([]byte, error) {
	switch {
	case index == len(t.sums):
		return t.last, nil
	case index < len(t.held):
		return s2.Decode(into, t.held[index])
	case t.spilled():
		i := index - len(t.held)
		packed := scratch[:t.spillEnds[i+1]-t.spillEnds[i]]
		if _, err := t.spill.ReadAt(packed, t.spillEnds[i]); err != nil {
			return nil, err
		}
		return s2.Decode(into, packed)
	}
	h := t.takeHead(index)
	if err := t.wind(h, index); err != nil {
		h.close()
		return nil, err
	}
	copy(into, h.block)
	t.parkHead(h)
	return into, nil
}

func (t *rereader) takeHead(index int) *head {
	t.mu.Lock()
	defer t.mu.Unlock()
	best := &head{index: -1}
	for _, h := range t.idle {
		if h.index <= index && h.index > best.index {
			best = h
		}
	}
	t.idle = slices.DeleteFunc(t.idle, func(h *head) bool { return h == best })
	t.wasted += max(index-best.index-1, 0)
	return best
}

func (t *rereader) parkHead(h *head) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idle = append(t.idle, h)
	if len(t.idle) > maxIdleHeads {
		t.idle[0].close()
		t.idle = slices.Delete(t.idle, 0, 1)
	}
}

func (t *rereader) wind(h *head, index int) (err error) {
	if h.r == nil {
		h.r, err = t.open()
		if err != nil {
			return err
		}
		h.block = make([]byte, rereadBlock)
	}
	for ; h.index < index; h.index++ {
		// A sound block may come with the defect that follows it; only the sum decides.
		if n, err := io.ReadFull(h.r, h.block); n < rereadBlock {
			return fmt.Errorf("the archive cannot be read again: %s", err.Error())
		}
	}
	if maphash.Bytes(t.seed, h.block) != t.sums[index] {
		return errors.New("the archive changed while it was being read")
	}
	return nil
}

func (h *head) close() {
	if h.r != nil {
		h.r.Close()
	}
}

// spilled reports whether later blocks come from the temporary file. If that
// cannot be written, reading goes on as before: slowly, but rightly.
func (t *rereader) spilled() bool {
	t.mu.Lock()
	worthIt := t.wasted > maxRereads*len(t.sums)
	t.mu.Unlock()
	if !worthIt {
		return false
	}
	t.spillOnce.Do(func() {
		f, err := os.CreateTemp("", "recheck-archive-")
		if err != nil {
			return
		}
		os.Remove(f.Name()) // where an open file cannot be removed, Close does it
		t.spill = f
		if t.writeSpill() != nil {
			t.closeSpill()
		}
	})
	return t.spill != nil
}

func (t *rereader) writeSpill() error {
	h := &head{index: -1}
	defer h.close()
	t.spillEnds = []int64{0}
	for index := len(t.held); index < len(t.sums); index++ {
		if err := t.wind(h, index); err != nil {
			return err
		}
		t.scratch = s2.Encode(t.scratch[:cap(t.scratch)], h.block)
		if _, err := t.spill.Write(t.scratch); err != nil {
			return err
		}
		t.spillEnds = append(t.spillEnds, t.spillEnds[len(t.spillEnds)-1]+int64(len(t.scratch)))
	}
	return nil
}

func (t *rereader) closeSpill() {
	if t.spill != nil {
		t.spill.Close()
		os.Remove(t.spill.Name())
		t.spill = nil
	}
}

func (t *rereader) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, h := range t.idle {
		h.close()
	}
	t.idle = nil
	t.closeSpill()
	return nil
}
