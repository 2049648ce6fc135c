package gitobject

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"sort"
)

const (
	indexMagic = "\xfftOc\x00\x00\x00\x02"
	indexNames = len(indexMagic) + 256*4 // where the sorted names start

	typeOffsetDelta = 6
	typeNamedDelta  = 7

	maxDeltaChain = 10_000 // Git itself stops at 4095
)

var (
	packedKinds = [8]Kind{1: KindCommit, 2: KindTree, 3: KindBlob, 4: KindTag}
	errBadPack  = errors.New("its pack is malformed")
)

// pack is a pack with its version 2 index. Both are read in place, so opening
// costs the same whatever their size.
type pack struct {
	stem        string
	index, data *os.File
	fanout      [256]uint32
	bases       *baseCache
}

func openPack(stem string, bases *baseCache) (*pack, error) {
	index, err := os.Open(stem + ".idx")
	if err != nil {
		return nil, err
	}
	p := &pack{stem: stem, index: index, bases: bases}
	var header [indexNames]byte
	if _, err := index.ReadAt(header[:], 0); err != nil || string(header[:len(indexMagic)]) != indexMagic {
		index.Close()
		return nil, errBadPack
	}
	for i := range p.fanout {
		p.fanout[i] = binary.BigEndian.Uint32(header[len(indexMagic)+4*i:])
	}
	p.data, err = os.Open(stem + ".pack")
	if err != nil {
		index.Close()
		return nil, err
	}
	return p, nil
}

func (p *pack) close() {
	p.index.Close()
	p.data.Close()
}

// find returns the offset of an object in the pack.
func (p *pack) find(id ID) (int64, bool) {
	position, ok := p.position(id)
	if !ok {
		return 0, false
	}
	count := int64(p.fanout[255])
	offsets := int64(indexNames) + count*int64(len(id)+4)
	var field [8]byte
	if _, err := p.index.ReadAt(field[:4], offsets+4*position); err != nil {
		return 0, false
	}
	offset := int64(binary.BigEndian.Uint32(field[:]))
	if offset <= math.MaxInt32 {
		return offset, true
	}
	_, err := p.index.ReadAt(field[:], offsets+4*count+8*(offset&math.MaxInt32))
	return int64(binary.BigEndian.Uint64(field[:])), err == nil
}

// position bisects the index's names until those left fit in one read.
func (p *pack) position(id ID) (int64, bool) {
	var window [2048]byte
	width := int64(len(id))
	low, high := int64(0), int64(p.fanout[id[0]])
	if id[0] > 0 {
		low = int64(p.fanout[id[0]-1])
	}
	for (high-low)*width > int64(len(window)) {
		middle := (low + high) / 2
		if _, err := p.index.ReadAt(window[:width], int64(indexNames)+middle*width); err != nil {
			return 0, false
		}
		if ID(window[:width]) <= id {
			low = middle
		} else {
			high = middle
		}
	}
	if high <= low {
		return 0, false
	}
	if _, err := p.index.ReadAt(window[:(high-low)*width], int64(indexNames)+low*width); err != nil {
		return 0, false
	}
	want := []byte(id)
	i, found := sort.Find(int(high-low), func(i int) int {
		return bytes.Compare(want, window[int64(i)*width:][:width])
	})
	return low + int64(i), found
}

// record is one entry of a pack: a whole object, or a delta if kind is empty.
type record struct {
	kind    Kind
	size    int64
	offset  int64
	base    int64
	content *inflater
}

func (p *pack) recordAt(offset int64, width int) (record, error) {
	if offset <= 0 {
		return record{}, errBadPack
	}
	z := newInflater(io.NewSectionReader(p.data, offset, math.MaxInt64-offset), nil)
	r, err := p.readHeader(z.input, offset, width)
	if err == nil {
		err = z.start()
	}
	if err != nil {
		z.Close()
		return record{}, err
	}
	r.content = z
	return r, nil
}

func (p *pack) readHeader(in *bufio.Reader, offset int64, width int) (record, error) {
	first, err := in.ReadByte()
	if err != nil {
		return record{}, err
	}
	code := first >> 4 & 7
	r := record{offset: offset, kind: packedKinds[code], size: int64(first & 15)}
	if first >= 0x80 {
		rest, err := binary.ReadUvarint(in)
		if err != nil || rest >= 1<<58 {
			return r, errBadPack
		}
		r.size |= int64(rest) << 4
	}
	switch {
	case code == typeOffsetDelta:
		distance, err := readDistance(in)
		r.base = offset - distance
		return r, err
	case code == typeNamedDelta:
		name := make([]byte, width)
		_, err := io.ReadFull(in, name)
		r.base, _ = p.find(ID(name))
		return r, err
	case r.kind == "":
		return r, errBadPack
	}
	return r, nil
}

func readDistance(in io.ByteReader) (int64, error) {
	distance := int64(-1)
	for range 8 {
		b, err := in.ReadByte()
		if err != nil {
			return 0, err
		}
		distance = (distance+1)<<7 | int64(b&0x7f)
		if b < 0x80 {
			return distance, nil
		}
	}
	return 0, errBadPack
}

// open streams an object that is stored whole, and rebuilds a delta in memory.
func (p *pack) open(id ID, offset int64) (*Object, error) {
	b, ok := p.bases.get(p, offset)
	if !ok {
		r, err := p.recordAt(offset, len(id))
		if err != nil {
			return nil, err
		}
		if r.kind != "" {
			return Verify(id, r.kind, r.size, r.content), nil
		}
		b, err = p.rebuild(r, len(id), 0)
		if err != nil {
			return nil, err
		}
	}
	return Verify(id, b.kind, int64(len(b.content)), io.NopCloser(bytes.NewReader(b.content))), nil
}

// rebuild reads a record, and keeps the object for the deltas that start from it.
func (p *pack) rebuild(r record, width, depth int) (b base, err error) {
	b.kind = r.kind
	b.content, err = r.readAll()
	if err != nil {
		return base{}, err
	}
	if r.kind == "" {
		from, err := p.baseAt(r.base, width, depth+1)
		if err != nil {
			return base{}, err
		}
		b.kind = from.kind
		b.content, err = applyDelta(from.content, b.content)
		if err != nil {
			return base{}, err
		}
	}
	p.bases.put(p, r.offset, b)
	return b, nil
}

func (p *pack) baseAt(offset int64, width, depth int) (base, error) {
	if b, ok := p.bases.get(p, offset); ok {
		return b, nil
	}
	if depth > maxDeltaChain {
		return base{}, errBadPack
	}
	r, err := p.recordAt(offset, width)
	if err != nil {
		return base{}, err
	}
	return p.rebuild(r, width, depth)
}

func (r record) readAll() ([]byte, error) {
	defer r.content.Close()
	if r.size > maxDelta {
		return nil, errHugeDelta
	}
	content := make([]byte, r.size)
	_, err := io.ReadFull(r.content, content)
	return content, err
}
