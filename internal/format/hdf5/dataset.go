package hdf5

import (
	"io"
	"math"
	"slices"

	"github.com/recheck/recheck/internal/format/typed"
)

const maxRank = 32

// The classes of layout.
const compact, contiguous, chunked, virtual = 0, 1, 2, 3

type dataspace struct {
	// shape is empty for a single value. Bounds is how far each axis may grow, or undefined.
	shape  []int64
	bounds []uint64
	count  int64
	isNull bool
}

func (f *file) dataspace(r *fields) (s dataspace) {
	const hasBounds, null = 1, 2
	version, rank, flags := r.version(1, 2, "dataspace"), r.int(1), r.int(1)
	s.isNull = r.int(1) == null && version == 2
	if version == 1 {
		r.skip(4)
	}
	if rank > maxRank {
		f.damaged("a shape has %d axes", rank)
		return s
	}
	for range rank {
		length := r.length()
		s.shape, s.bounds = append(s.shape, int64(min(length, math.MaxInt64))), append(s.bounds, length)
	}
	for i := 0; i < rank && flags&hasBounds != 0; i++ {
		s.bounds[i] = r.length()
		if s.bounds[i] < uint64(s.shape[i]) {
			f.damaged("a shape passes its own bounds")
		}
	}
	if !s.isNull {
		s.count, _ = typed.Product(s.shape) // One that is too large is refused where it is claimed.
	}
	return s
}

type dataset struct {
	*file
	datatype *datatype
	space    dataspace
	header   header
}

func (f *file) dataset(h header) *dataset {
	return &dataset{f, f.datatype(f.fields(h.one(datatypeMessage)), 0), f.dataspace(f.fields(h.one(dataspaceMessage))), h}
}

// each hands use all the elements in row-major order, in runs.
func (d *dataset) each(use func(data []byte)) {
	r := d.fields(d.modernLayout(d.header.one(layoutMessage)))
	version, kind := r.version(3, 5, "data layout"), r.int(1)
	size := d.space.count * int64(d.datatype.size)
	switch {
	case kind == virtual:
		d.unsupported("a virtual HDF5 dataset")
	case !d.ok(), size == 0:
	case kind == compact:
		use(d.fields(r.take(r.int(2))).take(int(size)))
	case kind == contiguous:
		d.eachContiguous(r.address(), size, use)
	case kind == chunked:
		d.chunks(r, version).each(use)
	default:
		d.unsupported("HDF5's layout class %d", kind)
	}
}

// modernLayout rewrites a layout of version 1 or 2, as older releases of MATLAB wrote it, as one of version 3.
func (d *dataset) modernLayout(message []byte) []byte {
	r := d.fields(message)
	if version := r.int(1); version != 1 && version != 2 {
		return message
	}
	axes, kind := r.int(1), r.int(1)
	r.skip(5)
	switch kind {
	case compact:
		r.skip(4 * axes)
		size := r.take(4)
		return slices.Concat([]byte{3, compact}, size[:min(2, len(size))], r.Rest)
	case chunked:
		return slices.Concat([]byte{3, chunked, byte(axes)}, r.Rest)
	}
	return slices.Concat([]byte{3, byte(kind)}, r.Rest)
}

func (d *dataset) eachContiguous(address uint64, size int64, use func([]byte)) {
	if address == undefined { // Nothing was ever written.
		step, value := int64(d.datatype.size*max(1, typed.BlockLength/d.datatype.size)), d.fillValue()
		run := make([]byte, min(size, step))
		for fill(run, value); size > 0 && d.ok(); size -= step {
			use(run[:min(size, step)])
		}
		return
	}
	if address > uint64(d.Size()) {
		d.damaged("a dataset lies outside the file")
		return
	}
	stored := io.NewSectionReader(d, d.base+int64(address), size)
	d.Fail(typed.Chunks(stored, d.space.count, d.datatype.size, "an HDF5 dataset", func(data []byte) error {
		use(data)
		return d.Err()
	}))
}

// fillValue returns what a reader finds where nothing was written, or nil for zeros.
func (d *dataset) fillValue() []byte {
	if value, isUsed := d.declaredFill(); isUsed {
		return value
	}
	return nil
}

// declaredFill returns the fill value, or nil, and whether the library ever writes it.
func (d *dataset) declaredFill() (value []byte, isUsed bool) {
	const never, definedFlag = 1, 0x20
	isUsed = true
	if message := d.header.one(fillMessage); message != nil {
		r := d.fields(message)
		var isDefined bool
		if r.version(1, 3, "fill value") == 3 {
			flags := r.int(1)
			isUsed, isDefined = flags>>2&3 != never, flags&definedFlag != 0
		} else {
			r.skip(1) // when space is allocated
			when, defined := r.int(1), r.int(1)
			if when > 2 || defined > 1 {
				d.damaged("a fill value has impossible settings")
			}
			isUsed, isDefined = when != never, defined == 1
		}
		if isDefined {
			value = r.take(max(0, int(int32(r.uint(4)))))
		}
	} else if message := d.header.one(oldFillMessage); message != nil {
		r := d.fields(message)
		value = r.take(r.int(4))
	}
	if len(value) != 0 && len(value) != d.datatype.size {
		d.damaged("a fill value is not of its dataset's type")
	}
	return value, isUsed
}

func fill(data, value []byte) {
	if len(value) == 0 {
		clear(data)
		return
	}
	for done := copy(data, value); done < len(data); done *= 2 {
		copy(data[done:], data[:done])
	}
}
