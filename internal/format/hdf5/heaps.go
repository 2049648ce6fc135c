package hdf5

import (
	"encoding/binary"
	"math/bits"
)

// keptCollections is how many bytes of the global heap stay in memory.
const keptCollections = 16 << 20

// globalObject returns an object of the global heap, where values of varying length are kept.
func (f *file) globalObject(address uint64, index int) []byte {
	objects, known := f.collections[address]
	if !known {
		if f.collections == nil || f.collected > keptCollections {
			f.collections, f.collected = map[uint64]map[int][]byte{}, 0
		}
		objects = f.readCollection(address)
		f.collections[address] = objects
	}
	object, found := objects[index]
	if !found {
		f.damaged("the global heap lacks a value")
	}
	return object
}

func (f *file) readCollection(address uint64) map[int][]byte {
	prefix := roundUp(8+f.lengthSize, 8)
	start := f.block(address, prefix, "GCOL")
	start.version(1, 1, "global heap")
	start.skip(3)
	r := f.block(address, int(start.length()), "")
	f.collected += len(r.Rest)
	r.skip(prefix)
	objects := map[int][]byte{}
	for len(r.Rest) >= prefix {
		entry := f.fields(r.take(prefix))
		index := entry.int(2)
		if index == 0 { // the free space
			break
		}
		entry.skip(6)
		objects[index] = r.take(int(entry.length()))
		r.skip(min(len(r.Rest), -len(objects[index])&7))
	}
	return objects
}

// A fractalHeap holds the links or attributes of an object that has many.
// Its blocks form a table of so many columns, whose rows double in size.
type fractalHeap struct {
	*file
	hugeTree, root            uint64
	columns, first, maxDirect uint64
	rootRows                  int
	offsetSize, objectSize    int
	hasSums                   bool
	// blocks holds those that have been read, and huge the places of the objects that lie outside the blocks.
	blocks map[uint64][]byte
	huge   map[uint64][2]uint64
}

func (f *file) fractalHeap(address uint64) *fractalHeap {
	size := 22 + 12*f.lengthSize + 3*f.addressSize
	r := f.block(address, size, "FRHP")
	r.version(0, 0, "fractal heap")
	r.skip(2)
	if r.int(2) != 0 {
		f.unsupported("an HDF5 group whose links are compressed")
	}
	f.summed(address, size, "FRHP")
	h := &fractalHeap{file: f, hasSums: r.int(1)&2 != 0, blocks: map[uint64][]byte{}}
	maxManaged := r.uint(4)
	r.length()
	h.hugeTree = r.address()
	r.skip(9*f.lengthSize + f.addressSize)
	h.columns, h.first, h.maxDirect, h.offsetSize = r.uint(2), r.length(), r.length(), (r.int(2)+7)/8
	r.skip(2)
	h.root, h.rootRows = r.address(), r.int(2)
	h.objectSize = min((log2(h.maxDirect)+7)/8, bytesFor(maxManaged))
	if bits.OnesCount64(h.columns) != 1 || bits.OnesCount64(h.first) != 1 || h.first > h.maxDirect || h.offsetSize > 8 || log2(h.first)+log2(h.columns)+h.rootRows > 62 {
		f.damaged("a heap has impossible sizes")
	}
	return h
}

func (h *fractalHeap) object(id []byte) []byte {
	const managed, huge, tiny = 0, 1, 2
	r := h.fields(id)
	start := r.int(1)
	switch {
	case !h.ok():
	case start>>4 == managed:
		offset, size := r.uint(h.offsetSize), r.int(h.objectSize)
		block := h.fields(h.find(offset))
		h.Fail(h.Spend(int64(size)))
		return block.take(size)
	case start>>4 == huge:
		return h.hugeObject(r)
	case start>>4 == tiny:
		return r.take(start&0x0F + 1)
	default:
		h.unsupported("this kind of id in an HDF5 heap")
	}
	return nil
}

func (h *fractalHeap) hugeObject(id *fields) []byte {
	if len(id.Rest) >= h.addressSize+h.lengthSize {
		return h.read(nil, id.address(), id.length(), "a large attribute")
	}
	if h.huge == nil {
		h.huge = map[uint64][2]uint64{}
		h.eachRecord(h.hugeTree, func(record *fields) {
			place := [2]uint64{record.address(), record.length()}
			h.huge[record.length()] = place
		})
	}
	place := h.huge[id.uint(min(8, len(id.Rest)))]
	return h.read(nil, place[0], place[1], "a large attribute")
}

// find returns the rest of a block, from an offset of the heap.
func (h *fractalHeap) find(offset uint64) []byte {
	prefix := 5 + h.addressSize + h.offsetSize
	address, size := h.root, h.first
	for rows := h.rootRows; rows > 0 && h.ok(); {
		row := 0
		for size = h.first; row < rows && offset >= size*h.columns; row++ {
			offset -= size * h.columns
			size = h.first << row
		}
		if h.blocks[address] == nil {
			h.blocks[address] = h.summed(address, prefix+rows*int(h.columns)*h.addressSize, "FHIB").Rest
		}
		entries := h.fields(h.blocks[address])
		entries.skip(prefix - 4 + (row*int(h.columns)+int(offset/size))*h.addressSize)
		address, offset = entries.address(), offset%size
		if size <= h.maxDirect {
			break
		}
		rows = min(rows-1, log2(size)-log2(h.first*h.columns)+1)
	}
	if h.blocks[address] == nil {
		h.blocks[address] = h.readDirect(address, size, prefix)
	}
	return h.blocks[address][min(offset, uint64(len(h.blocks[address]))):]
}

// readDirect reads a block of objects. Its checksum stands after its prefix, and was made with zeros there.
func (h *fractalHeap) readDirect(address, size uint64, prefix int) []byte {
	block := h.read(nil, address, size, "a block FHDB")
	r := h.signed(block, "FHDB")
	r.skip(prefix - 4)
	if sum := r.take(4); h.hasSums && h.ok() {
		want := binary.LittleEndian.Uint32(sum)
		clear(sum)
		if lookup3(block) != want {
			h.damaged("a block FHDB fails its checksum")
		}
	}
	return block
}
