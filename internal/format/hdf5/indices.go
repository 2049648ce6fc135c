package hdf5

import (
	"math/bits"
	"slices"
)

// A chunkKey is a key of the older index. Its position has one more axis than the grid, that of an element's bytes.
type chunkKey struct {
	chunk
	position []uint64
}

func (c *chunkReader) readOldTree(root uint64) {
	extents := append(slices.Clone(c.extent), int64(c.datatype.size))
	oldTree[chunkKey]{
		file: c.file, kind: chunkTree, keySize: 8 + 8*len(extents),
		readKey: func(r *fields) chunkKey {
			key := chunkKey{chunk{size: r.uint(4), skipped: uint32(r.uint(4))}, make([]uint64, len(extents))}
			for axis, extent := range extents {
				offset := r.uint(8)
				if offset%uint64(extent) != 0 {
					c.damaged("a chunk lies off its grid")
				}
				key.position[axis] = offset / uint64(extent)
			}
			return key
		},
		compare: func(a, b chunkKey) int { return slices.Compare(a.position, b.position) },
		use: func(key chunkKey, at, address uint64, reached span[chunkKey]) {
			if key.position[len(c.extent)] != 0 || slices.Compare(key.position, reached.from.position) < 0 || slices.Compare(key.position, reached.to.position) >= 0 {
				c.damaged("a chunk is not where its keys lead")
			}
			key.address, key.key = address, at
			c.add(key.position, key.chunk)
		},
	}.eachLeaf(root)
}

// readIndex reads one of the five indices that the newer layout may have.
func (c *chunkReader) readIndex(layout *fields, flags int) {
	const single, implicit, fixed, extensible, tree = 1, 2, 3, 4, 5
	const singleIsFiltered = 2
	kind, plain := layout.int(1), chunk{size: uint64(c.chunkSize)}
	if kind == single && flags&singleIsFiltered != 0 {
		plain.size, plain.skipped = layout.length(), uint32(layout.uint(4))
	}
	// The index's own header repeats its parameters.
	layout.skip(map[int]int{fixed: 1, extensible: 5, tree: 6}[kind])
	plain.address = layout.address()
	switch {
	case kind < single || kind > tree:
		c.unsupported("HDF5's chunk index %d", kind)
	case plain.address == undefined:
	case kind == single:
		c.addAt(0, plain)
	case kind == implicit:
		left := uint64(c.Size() - c.base)
		for i := uint64(0); plain.address <= left && c.ok() && c.addAt(i, plain); i++ {
			plain.address += plain.size
		}
	case kind == fixed:
		c.readFixedArray(plain.address)
	case kind == extensible:
		c.readExtensibleArray(plain.address)
	case kind == tree:
		position := make([]uint64, len(c.extent))
		c.eachRecord(plain.address, func(record *fields) {
			stored := c.entry(record, len(record.Rest)-8*len(position))
			for axis := range position {
				position[axis] = record.uint(8)
			}
			c.add(position, stored)
		})
	}
}

// entry reads an index's entry of a size. It is more than an address if the chunks have filters.
func (c *chunkReader) entry(r *fields, size int) chunk {
	stored := chunk{address: r.address(), size: uint64(c.chunkSize)}
	if size != c.addressSize {
		stored.size, stored.skipped = r.uint(size-c.addressSize-4), uint32(r.uint(4))
	}
	return stored
}

// addAt notes the chunk at an index of an array, and reports whether later indices may still lie within the dataset.
// Such an array is row-major over the grid that the dataset may grow to, with an axis without a bound taken first.
func (c *chunkReader) addAt(index uint64, stored chunk) bool {
	first := max(0, slices.Index(c.space.bounds, undefined))
	position := make([]uint64, len(c.extent))
	for axis, extent := range slices.Backward(c.extent) {
		if axis != first {
			count := (c.space.bounds[axis]-1)/uint64(extent) + 1
			position[axis], index = index%count, index/count
		}
	}
	position[first] = index
	c.add(position, stored)
	return c.Spend(8) == nil && index < uint64(c.grid[first])
}

// An array is an index whose entries lie in blocks, and those of a large block in pages.
type array struct {
	*chunkReader
	entrySize int
	pageLen   uint64
}

func (c *chunkReader) newArray(entrySize, pageBits int) array {
	if entrySize < c.addressSize || pageBits > 32 {
		c.damaged("an index of chunks has impossible sizes")
	}
	return array{c, entrySize, 1 << min(pageBits, 32)}
}

// pages counts the pages of a block of so many entries, which is 0 if it holds them itself.
func (a array) pages(length uint64) uint64 {
	if length <= a.pageLen {
		return 0
	}
	return (length-1)/a.pageLen + 1
}

func (a array) addEntries(r *fields, first, count uint64) {
	for i := uint64(0); i < count && a.ok(); i++ {
		a.addAt(first+i, a.entry(r, a.entrySize))
	}
}

// addPages reads the pages at an address. Written has a bit for each, from firstBit on and the highest first.
func (a array) addPages(address, first, length uint64, written []byte, firstBit uint64) {
	for page := uint64(0); page < a.pages(length) && a.ok(); page++ {
		count, bit := min(a.pageLen, length-page*a.pageLen), firstBit+page
		if written[bit/8]&(0x80>>(bit%8)) != 0 {
			a.addEntries(a.summed(address, int(count)*a.entrySize, ""), first+page*a.pageLen, count)
		}
		address += count*uint64(a.entrySize) + 4
	}
}

// arrayPrefix is the size of the signature, version, client and owner that start each block of an array.
func (f *file) arrayPrefix() int { return 6 + f.addressSize }

// arrayBlock reads a block that has so many bytes after its prefix.
func (f *file) arrayBlock(address uint64, size int, signature string) *fields {
	r := f.summed(address, f.arrayPrefix()+size, signature)
	r.skip(f.arrayPrefix() - len(signature))
	return r
}

func (c *chunkReader) readFixedArray(address uint64) {
	r := c.summed(address, 8+c.lengthSize+c.addressSize, "FAHD")
	r.version(0, 1, "fixed array")
	r.skip(1)
	a := c.newArray(r.int(1), r.int(1))
	length, block := min(r.length(), 1<<48), r.address()
	switch pages := a.pages(length); {
	case block == undefined:
	case pages == 0:
		a.addEntries(c.arrayBlock(block, int(length)*a.entrySize, "FADB"), 0, length)
	default:
		written := c.arrayBlock(block, int(pages+7)/8, "FADB").Rest
		a.addPages(block+uint64(c.arrayPrefix()+len(written)+4), 0, length, written, 0)
	}
}

// readExtensibleArray reads an array whose blocks come in ever larger groups. Its
// index holds the first entries, the blocks of the first groups, and then the groups.
func (c *chunkReader) readExtensibleArray(address uint64) {
	r := c.summed(address, 12+6*c.lengthSize+c.addressSize, "EAHD")
	r.version(0, 1, "extensible array")
	r.skip(1)
	entrySize, indexBits, inIndex, leastEntries, leastBlocks := r.int(1), r.int(1), r.uint(1), r.uint(1), r.uint(1)
	a := c.newArray(entrySize, r.int(1))
	r.skip(6 * c.lengthSize)
	groups, direct, index := 1+indexBits-log2(leastEntries), 2*log2(leastBlocks), r.address()
	if bits.OnesCount64(leastEntries) != 1 || bits.OnesCount64(leastBlocks) != 1 || indexBits > 48 || groups < direct {
		c.damaged("an index of chunks has impossible sizes")
	}
	if index == undefined {
		return
	}
	r = c.arrayBlock(index, int(inIndex)*entrySize+(2*int(leastBlocks-1)+groups-direct)*c.addressSize, "EAIB")
	a.addEntries(r, 0, inIndex)
	first, offsetSize := inIndex, (indexBits+7)/8
	for group := 0; group < groups && c.ok(); group++ {
		count, length := uint64(1)<<(group/2), leastEntries<<((group+1)/2)
		blocks, written := r, []byte(nil)
		if group >= direct {
			blocks, written = a.readGroup(r.address(), count, length, offsetSize)
		}
		for i := uint64(0); blocks != nil && i < count && c.ok(); i++ {
			switch block := blocks.address(); {
			case block == undefined:
			case a.pages(length) == 0:
				entries := c.arrayBlock(block, offsetSize+int(length)*entrySize, "EADB")
				entries.skip(offsetSize)
				a.addEntries(entries, first+i*length, length)
			case written == nil:
				c.unsupported("an HDF5 chunk index with pages in its first blocks")
			default:
				a.addPages(block+uint64(c.arrayPrefix()+offsetSize+4), first+i*length, length, written, i*a.pages(length))
			}
		}
		first += count * length
	}
}

// readGroup returns the addresses of a group's blocks, or nil if it has none, and which of their pages were written.
func (a array) readGroup(address, count, length uint64, offsetSize int) (blocks *fields, written []byte) {
	if address == undefined {
		return nil, nil
	}
	bitmapSize := int(count * ((a.pages(length) + 7) / 8))
	r := a.arrayBlock(address, offsetSize+bitmapSize+int(count)*a.addressSize, "EASB")
	r.skip(offsetSize)
	return r, r.take(bitmapSize)
}
