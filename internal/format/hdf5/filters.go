package hdf5

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/recheck/recheck/internal/format/typed"
)

// The filters that can be undone.
const (
	deflateFilter    = 1
	shuffleFilter    = 2
	fletcherFilter   = 3
	lzfFilter        = 32000
	lz4Filter        = 32004
	bitshuffleFilter = 32008
	zstdFilter       = 32015
)

var otherFilters = map[int]string{4: "szip", 5: "N-bit", 6: "scale-offset"}

type filter struct {
	id   int
	name string
	// parameters holds its first few, and zeros for those that it lacks.
	parameters [5]int
}

func (f *file) filters(message []byte) (filters []filter) {
	if message == nil {
		return nil
	}
	r := f.fields(message)
	version, count := r.version(1, 2, "filters"), r.int(1)
	if version == 1 {
		r.skip(6)
	}
	for range count {
		next, nameSize := filter{id: r.int(2)}, 0
		if version == 1 || next.id >= 256 {
			nameSize = r.int(2)
		}
		r.skip(2)
		parameters := r.int(2)
		next.name = string(bytes.TrimRight(r.take(nameSize), "\x00"))
		if version == 1 {
			parameters = roundUp(parameters, 2)
		}
		values := typed.Cursor{Rest: r.take(4 * parameters)}
		for i := range next.parameters {
			next.parameters[i] = values.Int(4)
		}
		filters = append(filters, next)
	}
	return filters
}

// A pipeline undoes a dataset's filters. Each step reads one of its two rooms, and writes the other.
type pipeline struct {
	filters     []filter
	data, spare []byte
	zlib        io.ReadCloser
	zstd        *zstd.Decoder
}

func (p *pipeline) close() {
	if p.zstd != nil {
		p.zstd.Close()
	}
}

var errSize = errors.New("it is not of the size of its shape")

// unpack returns a chunk's content, which has this size and is valid until the next call, or nil.
func (p *pipeline) unpack(f *file, stored chunk, size int) []byte {
	p.data = f.read(p.data, stored.address, stored.size, "a chunk")
	for i, step := range slices.Backward(p.filters) {
		if stored.skipped>>i&1 != 0 || f.Spend(int64(size)) != nil {
			continue
		}
		// A checksum, or a compression that did not pay, may have been applied before this filter.
		p.spare = typed.Resize(p.spare, max(len(p.data), size+size/8+1024))
		undone, err := p.undo(f, step)
		if err != nil {
			f.damaged("a chunk cannot be unpacked: %v", err)
		}
		p.data, p.spare = p.spare[:undone], p.data
	}
	if len(p.data) != size {
		f.damaged("a chunk cannot be unpacked: %v", errSize)
	}
	if !f.ok() {
		return nil
	}
	return p.data
}

// undo writes to spare, and returns how much.
func (p *pipeline) undo(f *file, step filter) (int, error) {
	switch step.id {
	case deflateFilter:
		return p.inflate()
	case shuffleFilter:
		unshuffle(p.spare, p.data, max(1, step.parameters[0]))
		return len(p.data), nil
	case fletcherFilter:
		return copy(p.spare, p.data[:max(0, len(p.data)-4)]), checkFletcher(p.data)
	case lzfFilter:
		return unpackLZF(p.spare, p.data)
	case zstdFilter:
		return p.unpackZstd(p.spare, p.data)
	case lz4Filter:
		return unpackLZ4(p.spare, p.data)
	case bitshuffleFilter:
		return p.undoBitshuffle(f, step)
	}
	if name := otherFilters[step.id]; name != "" {
		step.name = name
	}
	f.unsupported("HDF5's filter %d (%.40q)", step.id, step.name)
	return 0, nil
}

func (p *pipeline) inflate() (n int, err error) {
	if resetter, ok := p.zlib.(zlib.Resetter); ok {
		err = resetter.Reset(bytes.NewReader(p.data), nil)
	} else {
		p.zlib, err = zlib.NewReader(bytes.NewReader(p.data))
	}
	for err == nil {
		if n == len(p.spare) {
			return 0, errSize
		}
		var more int
		more, err = p.zlib.Read(p.spare[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return 0, err
}

func (p *pipeline) unpackZstd(plain, packed []byte) (_ int, err error) {
	if p.zstd == nil {
		p.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return 0, err
		}
	}
	unpacked, err := p.zstd.DecodeAll(packed, plain[:0:len(plain)])
	return copy(plain, unpacked), err
}

// unshuffle undoes a transposition that put all the elements' first bytes first, and so on.
func unshuffle(plain, shuffled []byte, size int) {
	count := len(shuffled) / size
	for place := 0; place < size && count > 0; place++ {
		for i, b := range shuffled[place*count : (place+1)*count] {
			plain[i*size+place] = b
		}
	}
	copy(plain[count*size:], shuffled[count*size:])
}

// checkFletcher verifies the Fletcher-32 sum at the end of data.
func checkFletcher(data []byte) error {
	end := len(data) - 4
	if end < 0 {
		return errSize
	}
	var low, high uint32
	fold := func(sum uint32) uint32 { return sum&0xFFFF + sum>>16 }
	for pair := range slices.Chunk(data[:end], 2) {
		low += uint32(pair[0]) << 8
		if len(pair) == 2 {
			low += uint32(pair[1])
		}
		low = fold(low)
		high = fold(high + low)
	}
	// Early versions of the library stored each half with its bytes exchanged.
	sum, stored := high<<16|low, binary.LittleEndian.Uint32(data[end:])
	if stored != sum && stored != bits.RotateLeft32(bits.ReverseBytes32(sum), 16) {
		return errors.New("it fails its checksum")
	}
	return nil
}

// unpackLZF reads h5py's own compression: runs of literal bytes, and copies of earlier ones.
func unpackLZF(plain, packed []byte) (n int, err error) {
	for c := (typed.Cursor{Rest: packed}); len(c.Rest) > 0; {
		control := c.Int(1)
		if control < 32 {
			if copy(plain[n:], c.Take(control+1)) != control+1 {
				return 0, errSize
			}
			n += control + 1
			continue
		}
		length := control>>5 + 2
		if length == 9 {
			length += c.Int(1)
		}
		distance := control&0x1F<<8 + c.Int(1) + 1
		if c.Short || distance > n || length > len(plain)-n {
			return 0, errSize
		}
		for range length {
			plain[n] = plain[n-distance]
			n++
		}
	}
	return n, nil
}
