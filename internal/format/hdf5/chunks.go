package hdf5

import (
	"slices"

	"github.com/recheck/recheck/internal/format/typed"
)

// maxWindow bounds the part of a dataset that is put into row-major order at once.
// A chunk that reaches into several windows is unpacked for each.
const maxWindow = 16 << 20

// minWindow is the size up to which small chunks are taken together.
const minWindow = 128 << 10

// A chunk is where one is stored. Each bit of skipped stands for a filter that was not applied to it.
type chunk struct {
	address, size uint64
	skipped       uint32
	// key is the address of its key in the older index, and 0 in any other.
	key uint64
}

// A chunkReader reads a dataset that is stored as a grid of chunks.
type chunkReader struct {
	*dataset
	// extent is a chunk's shape, and grid counts the chunks along each axis.
	extent, grid []int64
	chunkSize    int64
	// stored holds the chunks by their row-major place in the grid.
	stored map[int64]chunk
	// edgesArePlain says that a chunk that reaches past the dataset has no filters.
	edgesArePlain bool
	pipeline
	// unpacked is the content of the chunk at place last.
	unpacked []byte
	last     int64
}

func (d *dataset) chunks(layout *fields, version int) *chunkReader {
	c := &chunkReader{dataset: d, stored: map[int64]chunk{}, last: -1}
	c.filters = d.filters(d.header.one(filtersMessage))
	flags := 0
	if version > 3 {
		flags = layout.int(1)
	}
	c.edgesArePlain = flags&1 != 0
	axes, fieldSize, tree := layout.int(1), 4, uint64(0)
	if version > 3 {
		fieldSize = layout.int(1)
	} else {
		tree = layout.address()
	}
	// The last axis is that of an element's bytes.
	for range axes {
		c.extent = append(c.extent, int64(min(layout.uint(fieldSize), 1<<40)))
	}
	rank := len(d.space.shape)
	if rank == 0 || axes != rank+1 || slices.Contains(c.extent, 0) || c.extent[rank] != int64(d.datatype.size) {
		d.damaged("a dataset's chunks do not fit its shape")
		return c
	}
	c.chunkSize, _ = typed.Product(c.extent) // One that is too large is refused below.
	d.Fail(typed.CheckPart(c.chunkSize, 1, "an HDF5 chunk"))
	c.extent = c.extent[:rank]
	for axis, length := range d.space.shape {
		c.grid = append(c.grid, (length+c.extent[axis]-1)/c.extent[axis])
	}
	switch {
	case !d.ok():
	case version > 3:
		c.readIndex(layout, flags)
	case tree != undefined:
		c.readOldTree(tree)
	}
	return c
}

// add notes a chunk at a position of the grid. One that lies outside is left from before the dataset was shrunk.
func (c *chunkReader) add(position []uint64, stored chunk) {
	var place int64
	for axis, count := range c.grid {
		if position[axis] >= uint64(count) || stored.address == undefined {
			return
		}
		place = place*count + int64(position[axis])
	}
	if _, known := c.stored[place]; known {
		c.damaged("a chunk is there twice")
	}
	c.stored[place] = stored
	c.Fail(typed.CheckPart(int64(len(c.stored)), 64, "the list of an HDF5 dataset's chunks"))
}

// A box is the elements from one corner up to another.
type box struct{ from, to []int64 }

// eachPosition calls use for each position in the box, in row-major order, until it returns false.
func (b box) eachPosition(use func(position []int64) bool) {
	position := slices.Clone(b.from)
	for use(position) {
		axis := len(position) - 1
		for ; axis >= 0; axis-- {
			position[axis]++
			if position[axis] < b.to[axis] {
				break
			}
			position[axis] = b.from[axis]
		}
		if axis < 0 {
			return
		}
	}
}

// offset counts the elements of the box that come before a position.
func (b box) offset(position []int64) (offset int64) {
	for axis, at := range position {
		offset = offset*(b.to[axis]-b.from[axis]) + at - b.from[axis]
	}
	return offset
}

// each hands use one window after another. A window has one index on the first axes, some on the next, and all on the rest.
func (c *chunkReader) each(use func([]byte)) {
	if !c.ok() {
		return
	}
	defer c.close()
	shape, value := c.space.shape, c.fillValue()
	axis, rowSize := 0, c.space.count/shape[0]*int64(c.datatype.size)
	for rowSize > maxWindow && axis < len(shape)-1 {
		axis++
		rowSize /= shape[axis]
	}
	step := max(1, min(c.extent[axis], maxWindow/rowSize))
	step *= max(1, minWindow/(step*rowSize))
	var data []byte
	box{make([]int64, axis), shape[:axis]}.eachPosition(func(first []int64) bool {
		window := box{make([]int64, len(shape)), slices.Clone(shape)}
		for i, at := range first {
			window.from[i], window.to[i] = at, at+1
		}
		for at := int64(0); at < shape[axis] && c.ok(); at += step {
			window.from[axis], window.to[axis] = at, min(at+step, shape[axis])
			data = typed.Resize(data, int((window.to[axis]-at)*rowSize))
			fill(data, value)
			c.gather(window, data)
			use(data)
		}
		return c.ok()
	})
}

// gather copies into data what each chunk has of a window.
func (c *chunkReader) gather(window box, data []byte) {
	rank, size := len(c.grid), int64(c.datatype.size)
	newBox := func() box { return box{make([]int64, rank), make([]int64, rank)} }
	touched, whole, common, grid := newBox(), newBox(), newBox(), box{make([]int64, rank), c.grid}
	for axis, extent := range c.extent {
		touched.from[axis], touched.to[axis] = window.from[axis]/extent, (window.to[axis]-1)/extent+1
	}
	touched.eachPosition(func(position []int64) bool {
		isEdge := false
		for axis, extent := range c.extent {
			whole.from[axis], whole.to[axis] = position[axis]*extent, (position[axis]+1)*extent
			common.from[axis], common.to[axis] = max(whole.from[axis], window.from[axis]), min(whole.to[axis], window.to[axis])
			isEdge = isEdge || whole.to[axis] > c.space.shape[axis]
		}
		if content := c.content(grid.offset(position), isEdge); content != nil {
			run := (common.to[rank-1] - common.from[rank-1]) * size
			common.to[rank-1] = common.from[rank-1] + 1
			common.eachPosition(func(start []int64) bool {
				copy(data[window.offset(start)*size:], content[whole.offset(start)*size:][:run])
				return true
			})
		}
		return c.Spend(8) == nil && c.ok()
	})
}

// content returns the elements of the chunk at a place, or nil if it was never written.
func (c *chunkReader) content(place int64, isEdge bool) []byte {
	stored, written := c.stored[place]
	if !written {
		return nil
	}
	if isEdge && c.edgesArePlain {
		stored.skipped = 1<<32 - 1
	}
	if place != c.last {
		c.unpacked, c.last = c.unpack(c.file, stored, int(c.chunkSize)), place
	}
	return c.unpacked
}
