package hdf5

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/rule/selector"
)

// A finder gathers the arrays whose numbers can be changed.
type finder struct {
	*file
	editors typed.Editors
	seen    map[uint64]bool
	// unpacked counts the bytes of the chunks that it holds.
	unpacked int64
}

// Edit offers the numbers of each array, but for fill values and the scales of dimensions. An
// array with filters is offered only under the older index of chunks, which libraries write by default.
func Edit(stored *typed.File) (format.Editor, error) {
	opened, err := openFile(stored)
	if err != nil {
		return nil, err
	}
	stored.Allow(sparseGrowth)
	f := &finder{file: opened, seen: map[uint64]bool{}}
	f.find(f.root, nil, "")
	return &f.editors, f.Err()
}

// find looks in an object that lies at a path of the view. It takes the links in the order in which the view does.
func (f *finder) find(address uint64, path selector.Path, name string) {
	if f.seen[address] || len(path) > 2*maxNesting || !f.ok() {
		return
	}
	f.seen[address] = true
	h := f.header(address)
	links := f.links(h)
	for _, member := range slices.Sorted(maps.Keys(links)) {
		if links[member].kind == hardLink {
			f.find(links[member].address, append(slices.Clip(path), selector.Key("members"), selector.Key(member)), member)
		}
	}
	if h.one(layoutMessage) == nil || bytes.HasPrefix(f.attributes(h)["CLASS"].data, []byte("DIMENSION_SCALE")) {
		return
	}
	if d := f.dataset(h); f.ok() && d.datatype.class == numberClass && len(d.space.shape) > 0 && d.space.count > 0 {
		fill, _ := d.declaredFill()
		f.findIn(d, typed.Cells{
			Path: append(slices.Clip(path), selector.Key("data")), Field: name, Type: d.datatype.number, Content: f.Content,
			IsMissing: func(_ int, cell []byte) bool { return bytes.Equal(cell, fill) },
		})
	}
}

func (f *finder) findIn(d *dataset, cells typed.Cells) {
	r := d.fields(d.modernLayout(d.header.one(layoutMessage)))
	switch version, kind := r.version(3, 5, "data layout"), r.int(1); kind {
	case contiguous:
		if address := r.address(); f.holds(address, d.space.count, d.datatype.size) {
			cells.Count, cells.Offset = int(d.space.count), typed.Every(int(f.base)+int(address), d.datatype.size)
			f.editors.Add(&cells)
		}
	case chunked:
		c := d.chunks(r, version)
		defer c.close()
		for _, place := range slices.Sorted(maps.Keys(c.stored)) {
			f.findInChunk(c, place, cells)
		}
	}
}

// holds reports whether the file has so many elements at an address.
func (f *finder) holds(address uint64, count int64, size int) bool {
	left := f.Size() - f.base
	return f.ok() && address <= uint64(left) && count <= (left-int64(address))/int64(size)
}

// findInChunk offers the part of a chunk that lies within its dataset.
func (f *finder) findInChunk(c *chunkReader, place int64, cells typed.Cells) {
	stored, start := c.stored[place], 0
	switch {
	case len(c.filters) == 0 && f.holds(stored.address, c.chunkSize, 1):
		start = int(f.base) + int(stored.address)
	case len(c.filters) > 0 && stored.key != 0 && f.end == f.Size() && f.unpacked+c.chunkSize <= typed.MaxPart:
		f.unpacked += c.chunkSize
		cells.Content, cells.Store = bytes.Clone(c.content(place, false)), f.storeAtEnd(c, stored)
	default:
		return
	}
	rank := len(c.grid)
	whole, inside, all := box{make([]int64, rank), make([]int64, rank)}, make([]int64, rank), box{make([]int64, rank), c.space.shape}
	cells.Count = 1
	for axis, extent := range slices.Backward(c.extent) {
		whole.from[axis], place = place%c.grid[axis]*extent, place/c.grid[axis]
		whole.to[axis], inside[axis] = whole.from[axis]+extent, min(extent, c.space.shape[axis]-whole.from[axis])
		cells.Count *= int(inside[axis])
	}
	positionOf := func(i int) []int64 {
		position, left := slices.Clone(whole.from), int64(i)
		for axis, length := range slices.Backward(inside) {
			position[axis], left = position[axis]+left%length, left/length
		}
		return position
	}
	cells.Offset = func(i int) int { return start + int(whole.offset(positionOf(i)))*c.datatype.size }
	cells.Index = func(i int) int { return int(all.offset(positionOf(i))) }
	f.editors.Add(&cells)
}

// storeAtEnd returns what writes the file with a chunk added at its end, to which the old one's key then leads. The key says that it has no filters.
func (f *finder) storeAtEnd(c *chunkReader, old chunk) func(io.Writer, io.Reader) error {
	return func(changed io.Writer, content io.Reader) error {
		file := bytes.Clone(f.Content)
		set := func(at uint64, size int, value uint64) {
			copy(file[f.base:][at:][:size], binary.LittleEndian.AppendUint64(nil, value))
		}
		set(old.key, 4, uint64(c.chunkSize))
		set(old.key+4, 4, 1<<len(c.filters)-1)
		set(old.key+uint64(8+8*(len(c.extent)+1)), f.addressSize, uint64(f.end-f.base))
		set(f.endAt, f.addressSize, f.fields(file[f.base:][f.endAt:]).address()+uint64(c.chunkSize))
		if f.checksumAt > 0 {
			set(f.checksumAt, 4, uint64(lookup3(file[f.base:][:f.checksumAt])))
		}
		_, err := io.Copy(changed, io.MultiReader(bytes.NewReader(file), content))
		return err
	}
}
