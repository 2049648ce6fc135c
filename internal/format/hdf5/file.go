package hdf5

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// undefined is an address that leads nowhere, or a length without a bound.
const undefined = math.MaxUint64

// A storage reads blocks of fields by their addresses. After a failure, which the typed.File keeps, every read gives nothing and every field 0.
type storage struct {
	*typed.File
	// Addresses count from base, and the file's content ends at end.
	base, end               int64
	addressSize, lengthSize int
}

// A file reads HDF5's structures.
type file struct {
	*storage
	root uint64
	// endAt is where the superblock gives the end of the file, and checksumAt where it has a checksum, or 0.
	endAt, checksumAt uint64
	// collections holds some of the global heap's, each with its objects by their index.
	collections map[uint64]map[int][]byte
	collected   int
}

func (f *storage) ok() bool { return f.Err() == nil }

func (f *storage) damaged(reason string, args ...any) {
	f.Fail(format.Syntaxf("the HDF5 file is damaged: %s", fmt.Sprintf(reason, args...)))
}

func (f *storage) unsupported(what string, args ...any) { f.Fail(typed.Unsupported(what, args...)) }

func openFile(stored *typed.File) (*file, error) {
	f := &file{storage: &storage{File: stored}}
	for ; ; f.base = max(512, 2*f.base) {
		head, err := f.Part(nil, f.base, int64(len(Magic)), "the superblock")
		if err != nil {
			return nil, format.Syntaxf("not an HDF5 file: it has no superblock")
		}
		if string(head) == Magic {
			break
		}
	}
	whole := f.upTo(0, 128, "the superblock")
	r := f.fields(whole)
	r.skip(len(Magic))
	version := r.int(1)
	if version < 2 {
		r.skip(4)
	}
	f.addressSize, f.lengthSize = r.int(1), r.int(1)
	switch {
	case version > 3, f.addressSize > 8, f.lengthSize > 8:
		f.unsupported("this kind of HDF5 superblock")
	case f.addressSize < 2, f.lengthSize < 2:
		f.damaged("its superblock gives addresses no size")
	case version < 2:
		r.skip(9 + 4*version)
	default:
		r.skip(1)
	}
	storedBase, _ := r.address(), r.address()
	f.endAt = uint64(len(whole) - len(r.Rest))
	end := r.address()
	if version < 2 {
		if r.address() != undefined && f.ok() {
			f.unsupported("an HDF5 file that is split over several")
		}
		r.length()
	}
	f.root = r.address()
	if version >= 2 {
		f.checksumAt = uint64(len(whole) - len(r.Rest))
		r.skip(4)
		f.verify(whole[:len(whole)-len(r.Rest)], "the superblock")
	}
	if size := end - storedBase; size > uint64(f.Size()-f.base) {
		f.damaged("it is cut short, at %d of %d bytes", f.Size()-f.base, size)
	}
	f.end = f.base + int64(end-storedBase)
	return f, f.Err()
}

// read returns some bytes of the file, in room if that is large enough.
func (f *storage) read(room []byte, address, size uint64, what string) []byte {
	if address > uint64(f.Size()-f.base) || size > uint64(f.Size()-f.base)-address {
		f.damaged("%s lies outside the file", what)
	}
	// Each read counts, so that structures that lead to one another in a circle meet the limit.
	if !f.ok() || f.Spend(int64(size)+256) != nil {
		return nil
	}
	data, err := f.Part(room, f.base+int64(address), int64(size), what)
	f.Fail(err)
	return data
}

// upTo reads a structure whose size is not yet known, and may be less.
func (f *storage) upTo(address, size uint64, what string) []byte {
	left := uint64(f.Size() - f.base)
	return f.read(nil, address, min(size, left-min(left, address)), what)
}

// block reads a structure that starts with a signature, and returns the fields after that.
func (f *storage) block(address uint64, size int, signature string) *fields {
	return f.signed(f.read(nil, address, uint64(size), "a block "+signature), signature)
}

func (f *storage) signed(data []byte, signature string) *fields {
	if !bytes.HasPrefix(data, []byte(signature)) {
		f.damaged("a block %s is not where it should be", signature)
		return f.fields(nil)
	}
	return f.fields(data[len(signature):])
}

// summed is block for a structure of so many bytes and then a checksum.
func (f *storage) summed(address uint64, size int, signature string) *fields {
	data := f.read(nil, address, uint64(size)+4, "a block "+signature)
	return f.signed(f.verify(data, "a block "+signature), signature)
}

// verify returns data without the checksum at its end.
func (f *storage) verify(data []byte, what string) []byte {
	end := len(data) - 4
	if end < 0 || lookup3(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		f.damaged("%s fails its checksum", what)
		return nil
	}
	return data[:end]
}

// lookup3 is Bob Jenkins' hash of that name, which HDF5 uses as its checksum.
func lookup3(data []byte) uint32 {
	start := 0xDEADBEEF + uint32(len(data))
	state := [3]uint32{start, start, start}
	for len(data) > 0 {
		var words [12]byte
		data = data[copy(words[:], data):]
		for i := range state {
			state[i] += binary.LittleEndian.Uint32(words[4*i:])
		}
		if len(data) == 0 {
			for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
				x, y := &state[(i+2)%3], state[(i+1)%3]
				*x = (*x ^ y) - bits.RotateLeft32(y, turn)
			}
			break
		}
		for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
			x, y := &state[i%3], &state[(i+2)%3]
			*x = (*x - *y) ^ bits.RotateLeft32(*y, turn)
			*y += state[(i+1)%3]
		}
	}
	return state[2]
}

// The fields of a structure are read one after another. To read past their end is damage.
type fields struct {
	typed.Cursor
	file *storage
}

func (f *storage) fields(data []byte) *fields { return &fields{typed.Cursor{Rest: data}, f} }

func (r *fields) take(n int) []byte {
	taken := r.Take(n)
	if r.Short {
		r.file.damaged("a structure ends before its fields do")
	}
	return taken
}

func (r *fields) skip(n int) { r.take(n) }

func (r *fields) uint(size int) uint64 {
	c := typed.Cursor{Rest: r.take(size)}
	return c.Uint(size)
}

func (r *fields) int(size int) int { return int(r.uint(size)) }

// wide reads a field whose bits are all set if it is undefined.
func (r *fields) wide(size int) uint64 {
	n := r.uint(size)
	if n == 1<<(8*size)-1 {
		return undefined
	}
	return n
}

func (r *fields) address() uint64 { return r.wide(r.file.addressSize) }
func (r *fields) length() uint64  { return r.wide(r.file.lengthSize) }

// text reads a string that ends with a zero, and is padded to a multiple of so many bytes.
func (r *fields) text(multiple int) string {
	size := bytes.IndexByte(r.Rest, 0)
	if size < 0 {
		size = len(r.Rest)
	}
	padded := r.take(roundUp(size+1, multiple))
	return string(padded[:min(size, len(padded))])
}

// version reads a structure's version, which must be one of those known.
func (r *fields) version(lowest, highest int, what string) int {
	version := r.int(1)
	if version < lowest || version > highest {
		r.file.unsupported("version %d of HDF5's %s", version, what)
	}
	return version
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// bytesFor returns how many bytes a number needs.
func bytesFor(n uint64) int { return max(1, (bits.Len64(n)+7)/8) }

func log2(n uint64) int { return bits.Len64(n) - 1 }
