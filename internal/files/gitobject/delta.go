package gitobject

import (
	"encoding/binary"
	"errors"
	"sync"
)

const (
	// maxDelta bounds what a delta may start from or produce. By default Git
	// stores anything over 512 MiB whole, and that is streamed.
	maxDelta = 1<<31 - 1
	// baseBudget bounds the memory kept to spare rebuilding shared bases.
	baseBudget = 32 << 20
)

var (
	errBadDelta  = errors.New("its delta is malformed")
	errHugeDelta = errors.New("it is a delta of over 2 GiB")
)

func applyDelta(from, delta []byte) ([]byte, error) {
	fromSize, n := binary.Uvarint(delta)
	if n <= 0 || fromSize != uint64(len(from)) {
		return nil, errBadDelta
	}
	size, m := binary.Uvarint(delta[n:])
	if m <= 0 {
		return nil, errBadDelta
	}
	if size > maxDelta {
		return nil, errHugeDelta
	}
	delta = delta[n+m:]
	out := make([]byte, 0, min(size, uint64(len(from)+len(delta))))
	for len(delta) > 0 {
		var piece []byte
		piece, delta = nextPiece(from, delta)
		if len(piece) == 0 || uint64(len(out))+uint64(len(piece)) > size {
			return nil, errBadDelta
		}
		out = append(out, piece...)
	}
	if uint64(len(out)) != size {
		return nil, errBadDelta
	}
	return out, nil
}

// nextPiece decodes one instruction. The piece is empty if it is malformed.
func nextPiece(from, delta []byte) (piece, rest []byte) {
	op, rest := delta[0], delta[1:]
	if op < 0x80 {
		if int(op) > len(rest) {
			return nil, nil
		}
		return rest[:op], rest[op:]
	}
	// Seven flags say which bytes of a 4-byte offset and a 3-byte length follow.
	var fields uint64
	for bit := range 7 {
		if op&(1<<bit) == 0 {
			continue
		}
		if len(rest) == 0 {
			return nil, nil
		}
		fields |= uint64(rest[0]) << (8 * bit)
		rest = rest[1:]
	}
	offset, length := fields&0xffffffff, fields>>32
	if length == 0 {
		length = 0x10000
	}
	if offset+length > uint64(len(from)) {
		return nil, nil
	}
	return from[offset : offset+length], rest
}

type base struct {
	kind    Kind
	content []byte
}

type baseKey struct {
	pack   *pack
	offset int64
}

// baseCache keeps recent delta bases, and drops arbitrary ones when full.
type baseCache struct {
	mu    sync.Mutex
	bases map[baseKey]base
	bytes int
}

func (c *baseCache) get(p *pack, offset int64) (base, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	b, ok := c.bases[baseKey{p, offset}]
	return b, ok
}

func (c *baseCache) put(p *pack, offset int64, b base) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.bases[baseKey{p, offset}]; ok || len(b.content) > baseBudget {
		return
	}
	if c.bases == nil {
		c.bases = map[baseKey]base{}
	}
	c.bytes += len(b.content)
	for key, old := range c.bases {
		if c.bytes <= baseBudget {
			break
		}
		c.bytes -= len(old.content)
		delete(c.bases, key)
	}
	c.bases[baseKey{p, offset}] = b
}
