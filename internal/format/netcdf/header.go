package netcdf

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// The tags that start the header's lists.
const dimensionsTag, variablesTag, attributesTag = 10, 11, 12

// maxEntries bounds the dimensions, variables and attributes of a file together.
const maxEntries = 1 << 20

var (
	char = typed.Number{Kind: 'c', Size: 1}
	// types lists the types by their codes, from 1. The last five are only in CDF-5.
	types = []typed.Number{
		big('i', 1), char, big('i', 2), big('i', 4), big('f', 4), big('f', 8),
		big('u', 1), big('u', 2), big('u', 4), big('i', 8), big('u', 8),
	}
)

func big(kind byte, size int) typed.Number {
	return typed.Number{Kind: kind, Size: size, BigEndian: true}
}

type header struct {
	dimensions []dimension
	attributes []attribute
	variables  []variable
	// recordSize is the distance between two records, and end where the last variable's padding ends.
	recordSize, end int64
}

type dimension struct {
	name      string
	length    int64
	unlimited bool
}

type attribute struct {
	name   string
	number typed.Number
	data   []byte
}

type variable struct {
	name       string
	number     typed.Number
	attributes []attribute
	dimensions []string
	shape      []int64
	inRecords  bool
	// count counts all its elements. Size is its bytes, or those in one record, from begin on.
	count, size, begin int64
}

// A headerReader reads fields. After a failure, which the file keeps, it gives zeros.
type headerReader struct {
	*typed.File
	buffered *bufio.Reader
	at       int64
	// These are the sizes of a count and of an offset, which depend on the version.
	countSize, offsetSize int
	entries               int
}

func readHeader(file *typed.File, version byte) (*header, error) {
	r := &headerReader{File: file, buffered: bufio.NewReader(io.NewSectionReader(file, 0, file.Size())), countSize: 4, offsetSize: 8}
	switch version {
	case 1:
		r.offsetSize = 4
	case 5:
		r.countSize = 8
	}
	r.take(4)
	records := r.int(r.countSize)
	if records < 0 || records == 1<<32-1 && r.countSize == 4 {
		return nil, typed.Unsupported("a NetCDF stream that does not count its records")
	}
	h := &header{}
	r.eachOfList(dimensionsTag, func(name string) {
		d := dimension{name: name, length: r.count()}
		if d.length == 0 {
			d.length, d.unlimited = records, true
		}
		h.dimensions = append(h.dimensions, d)
	})
	h.attributes = r.attributes()
	r.eachOfList(variablesTag, func(name string) { h.variables = append(h.variables, r.variable(name, h.dimensions)) })
	h.end = r.at
	if file.Err() == nil {
		r.place(h, records)
	}
	slices.SortFunc(h.variables, func(a, b variable) int { return strings.Compare(a.name, b.name) })
	slices.SortFunc(h.dimensions, func(a, b dimension) int { return strings.Compare(a.name, b.name) })
	return h, file.Err()
}

func (r *headerReader) damaged(reason string, args ...any) {
	r.Fail(format.Syntaxf("the NetCDF header is damaged: "+reason, args...))
}

func padded(size int64) int64 { return (size + 3) &^ 3 }

// take reads so many bytes, and their padding.
func (r *headerReader) take(size int64) []byte {
	if size < 0 || size > r.Size()-r.at {
		r.Fail(format.Syntaxf("the file ends inside the NetCDF header"))
	}
	r.Fail(typed.CheckPart(r.at+size, 1, "the NetCDF header"))
	if r.Err() != nil {
		return nil
	}
	data := make([]byte, padded(size))
	r.at += padded(size)
	r.Fail(typed.ReadFull(r.buffered, data, "the NetCDF header"))
	return data[:size]
}

func (r *headerReader) int(size int) int64 {
	if data := r.take(int64(size)); data != nil {
		return int64(big('u', size).Word(data))
	}
	return 0
}

func (r *headerReader) count() int64 {
	n := r.int(r.countSize)
	if n < 0 || n > 1<<56 {
		r.damaged("it has the count %d", n)
		return 0
	}
	return n
}

// eachOfList reads each entry's name, and lets read take the rest of it.
func (r *headerReader) eachOfList(tag int64, read func(name string)) {
	found, count := r.int(4), r.count()
	if found != tag && (found != 0 || count != 0) {
		r.damaged("a list has the tag %d before byte %d", found, r.at)
	}
	names := map[string]bool{}
	for ; count > 0 && r.Err() == nil; count-- {
		name := string(r.take(r.count()))
		if names[name] {
			r.damaged("the name %q is there twice", name)
		}
		names[name] = true
		r.entries++
		if r.entries > maxEntries {
			r.Fail(typed.Unsupported("a NetCDF header of more than %d entries", maxEntries))
		}
		read(name)
	}
}

func (r *headerReader) number() typed.Number {
	code := r.int(4)
	if code < 1 || code > int64(len(types)) {
		r.damaged("it has the unknown type %d", code)
		return char
	}
	return types[code-1]
}

func (r *headerReader) attributes() (list []attribute) {
	r.eachOfList(attributesTag, func(name string) {
		number := r.number()
		list = append(list, attribute{name, number, r.take(r.count() * int64(number.Size))})
	})
	slices.SortFunc(list, func(a, b attribute) int { return strings.Compare(a.name, b.name) })
	return list
}

func (r *headerReader) variable(name string, dimensions []dimension) variable {
	const maxRank = 1024
	v := variable{name: name}
	for axis, rank := int64(0), r.count(); axis < rank && r.Err() == nil; axis++ {
		id := r.count()
		if id >= int64(len(dimensions)) || dimensions[id].unlimited && axis > 0 || rank > maxRank {
			r.damaged("the variable %q has a dimension that it cannot have", name)
			break
		}
		d := dimensions[id]
		v.dimensions, v.shape, v.inRecords = append(v.dimensions, d.name), append(v.shape, d.length), v.inRecords || d.unlimited
	}
	v.attributes, v.number = r.attributes(), r.number()
	r.int(r.countSize) // its size, which follows from its shape, and is wrong for a large one
	v.begin = r.int(r.offsetSize)
	v.count, _ = typed.Product(v.shape) // One that is too large is refused below.
	if r.Claim(v.count, 8) == nil {
		v.size = v.count * int64(v.number.Size)
	}
	if v.inRecords && v.size > 0 {
		v.size /= v.shape[0]
	}
	return v
}

// place finds the size of a record and the end of the data, and checks that the file holds it all.
func (r *headerReader) place(h *header, records int64) {
	var sizes []int64
	for _, v := range h.variables {
		if v.inRecords {
			sizes, h.recordSize = append(sizes, v.size), h.recordSize+padded(v.size)
		}
	}
	if len(sizes) == 1 { // A variable that has the records to itself is not padded.
		h.recordSize = sizes[0]
	}
	for _, v := range h.variables {
		last := v.begin
		if v.inRecords {
			last += (records - 1) * h.recordSize
		}
		switch {
		case v.size == 0:
		case v.begin < r.at || v.begin > r.Size() || last > r.Size()-v.size:
			r.Fail(format.Syntaxf("the NetCDF file is cut short, or damaged: the variable %q lies outside it", v.name))
		default:
			h.end = max(h.end, padded(last+v.size))
		}
	}
}
