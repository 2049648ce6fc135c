package hdf5

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/typed"
)

// A class says how a type's values are written in the view.
type class int

const (
	bytesClass class = iota // what has no other meaning here
	numberClass
	stringClass
	compoundClass
	referenceClass
	enumClass
	sequenceClass
	varyingStringClass
	arrayClass
)

// A datatype has a name that spells all of it but its byte order, its padding and how its strings are stored.
type datatype struct {
	class  class
	name   string
	size   int
	number typed.Number
	// padding is how a string is filled up.
	padding int
	// base is the type of an array's or a sequence's elements, or of an enumeration's codes.
	base    *datatype
	members []member
	labels  map[string]string
}

type member struct {
	name   string
	offset int
	*datatype
}

// The ways to pad a string.
const endsAtZero, zeroPadded, spacePadded = 0, 1, 2

// ieeeFloats holds the properties of IEEE's floats by their size: offset, precision, the places and sizes of exponent and fraction, and bias.
var ieeeFloats = map[int]string{
	2: "\x00\x00\x10\x00\x0a\x05\x00\x0a\x0f\x00\x00\x00",
	4: "\x00\x00\x20\x00\x17\x08\x00\x17\x7f\x00\x00\x00",
	8: "\x00\x00\x40\x00\x34\x0b\x00\x34\xff\x03\x00\x00",
}

func (f *storage) datatype(r *fields, depth int) *datatype {
	const integer, float, time, text, bitField, opaque, compound, reference, enum, varying, array, complexNumber = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	start, flags, t := r.int(1), r.int(3), &datatype{size: r.int(4)}
	version, kind := start>>4, start&0x0F
	switch {
	case depth > maxNesting:
		f.Fail(strictjson.ErrDepth)
	case t.size == 0:
		f.damaged("a type has no size")
	case version < 1 || version > 5:
		f.unsupported("version %d of HDF5's types", version)
	}
	f.Fail(typed.CheckPart(int64(t.size), 1, "a value of an HDF5 type"))
	if !f.ok() {
		return &datatype{size: 1}
	}
	switch {
	case kind == integer, kind == bitField:
		t.readInteger(r, flags, kind == bitField)
	case kind == float:
		t.readFloat(r, flags)
	case kind == text && flags&0x0F <= spacePadded:
		t.class, t.name, t.padding = stringClass, "string", flags&0x0F
	case kind == opaque:
		t.name = fmt.Sprintf("opaque[%d] %q", t.size, bytes.TrimRight(r.take(flags&0xFF), "\x00"))
	case kind == compound:
		t.readMembers(r, flags&0xFFFF, version, depth)
	case kind == reference && flags == 0 && t.size >= f.addressSize:
		t.class, t.name = referenceClass, "reference"
	case kind == enum:
		t.readLabels(r, flags&0xFFFF, version, depth)
	case kind == varying && flags&0x0F == 1:
		t.class, t.name, t.base = varyingStringClass, "string", f.datatype(r, depth+1)
	case kind == varying && flags&0x0F == 0:
		t.class, t.base = sequenceClass, f.datatype(r, depth+1)
		t.name = "list<" + t.base.name + ">"
	case kind == array:
		t.readArray(r, version, depth)
	case kind == complexNumber && flags == 1:
		t.setArray(f, f.datatype(r, depth+1), []int64{2})
		t.name = "complex<" + t.base.name + ">"
	case kind == reference:
		f.unsupported("an HDF5 reference to anything but an object")
	case kind == time:
		f.unsupported("HDF5's type for times")
	default:
		f.unsupported("HDF5's type class %d with the flags %#x", kind, flags)
	}
	f.Fail(f.Spend(int64(len(t.name))))
	return t
}

func (t *datatype) readInteger(r *fields, flags int, isBitField bool) {
	const bigEndian, signed = 0x01, 0x08
	offset, precision := r.int(2), r.int(2)
	if offset != 0 || precision != 8*t.size || !slices.Contains([]int{1, 2, 4, 8}, t.size) {
		t.name = fmt.Sprintf("integer[%d] of %d bits from %d, flags %#x", t.size, precision, offset, flags)
		return
	}
	t.class, t.number = numberClass, typed.Number{Kind: 'u', Size: t.size, BigEndian: flags&bigEndian != 0}
	if flags&signed != 0 && !isBitField {
		t.number.Kind = 'i'
	}
	t.name = t.number.String()
	if isBitField {
		t.name = fmt.Sprint("bits", precision)
	}
}

func (t *datatype) readFloat(r *fields, flags int) {
	const bigEndian, impliedOne = 0x01, 0x20
	properties := string(r.take(12))
	if properties != ieeeFloats[t.size] || flags&^bigEndian != (8*t.size-1)<<8|impliedOne {
		t.name = fmt.Sprintf("float[%d] with 0x%x, flags %#x", t.size, properties, flags)
		return
	}
	t.class, t.number = numberClass, typed.Number{Kind: 'f', Size: t.size, BigEndian: flags&bigEndian != 0}
	t.name = t.number.String()
}

// nameMultiple returns what the length of a name within a type is a multiple of.
func nameMultiple(version int) int {
	if version < 3 {
		return 8
	}
	return 1
}

func (t *datatype) readMembers(r *fields, count, version, depth int) {
	f, offsetSize := r.file, 4
	if version >= 3 {
		offsetSize = bytesFor(uint64(t.size))
	}
	names, spelled := map[string]bool{}, []string{}
	for i := 0; i < count && f.ok(); i++ {
		m := member{name: r.text(nameMultiple(version)), offset: r.int(offsetSize)}
		if version == 1 {
			if r.int(1) != 0 {
				f.unsupported("an array in the oldest form of HDF5's compound type")
			}
			r.skip(27)
		}
		m.datatype = f.datatype(r, depth+1)
		if m.offset+m.size > t.size {
			f.damaged("the member %q lies outside its type", m.name)
		}
		add(f, names, m.name, true)
		t.members, spelled = append(t.members, m), append(spelled, fmt.Sprintf("%q: %s", m.name, m.datatype.name))
	}
	t.class, t.name = compoundClass, "struct<"+strings.Join(spelled, ", ")+">"
}

func (t *datatype) readLabels(r *fields, count, version, depth int) {
	f := r.file
	t.class, t.base, t.labels = enumClass, f.datatype(r, depth+1), map[string]string{}
	if t.base.size != t.size {
		f.damaged("an enumeration is not of the size of its codes")
	}
	var labels []string
	for i := 0; i < count && f.ok(); i++ {
		labels = append(labels, r.text(nameMultiple(version)))
	}
	names := map[string]bool{}
	for i, label := range labels {
		code := r.take(t.size)
		add(f, names, label, true)
		add(f, t.labels, string(code), label)
		spelled := fmt.Sprintf("0x%x", code)
		if t.base.class == numberClass && f.ok() {
			spelled, _ = t.base.number.Spell(code) // An integer always has a text.
		}
		labels[i] = fmt.Sprintf("%q: %s", label, spelled)
	}
	slices.Sort(labels)
	t.name = fmt.Sprintf("enum<%s, %s>", t.base.name, strings.Join(labels, ", "))
}

func (t *datatype) readArray(r *fields, version, depth int) {
	shape := make([]int64, r.int(1))
	if version < 3 {
		r.skip(3)
	}
	for i := range shape {
		shape[i] = int64(r.uint(4))
	}
	if version < 3 {
		r.skip(4 * len(shape))
	}
	t.setArray(r.file, r.file.datatype(r, depth+1), shape)
}

func (t *datatype) setArray(f *storage, base *datatype, shape []int64) {
	t.class, t.base, t.name = arrayClass, base, fmt.Sprint(base.name, shape)
	if count, fits := typed.Product(shape); !fits || t.size%base.size != 0 || count != int64(t.size/base.size) {
		f.damaged("an array type is not of the size of its elements")
	}
}

// writeValues writes each value in data.
func (v *viewer) writeValues(t *datatype, data []byte) {
	for ; len(data) >= t.size && v.ok(); data = data[t.size:] {
		v.writeValue(t, data[:t.size])
	}
}

func (v *viewer) writeValue(t *datatype, data []byte) {
	if !v.ok() {
		return
	}
	switch t.class {
	case bytesClass:
		v.w.Bytes(data)
	case numberClass:
		v.w.Number(t.number, data)
	case stringClass:
		v.w.Text(unpadded(data, t.padding))
	case compoundClass:
		v.w.Begin('{')
		for _, m := range t.members {
			v.w.Key(m.name)
			v.writeValue(m.datatype, data[m.offset:m.offset+m.size])
		}
		v.w.End('}')
	case referenceClass:
		v.writeReference(v.fields(data).address())
	case enumClass:
		if label, known := t.labels[string(data)]; known {
			v.w.String(label)
		} else {
			v.writeValue(t.base, data)
		}
	case varyingStringClass:
		v.w.Text(v.varying(t, data))
	case sequenceClass, arrayClass:
		if t.class == sequenceClass {
			data = v.varying(t, data)
		}
		v.w.Begin('[')
		v.writeValues(t.base, data)
		v.w.End(']')
	}
}

func unpadded(text []byte, padding int) []byte {
	switch padding {
	case endsAtZero:
		text, _, _ = bytes.Cut(text, []byte{0})
	case zeroPadded:
		text = bytes.TrimRight(text, "\x00")
	case spacePadded:
		text = bytes.TrimRight(text, " ")
	}
	return text
}

// varying returns the elements of a value of varying length.
func (v *viewer) varying(t *datatype, data []byte) []byte {
	r := v.fields(data)
	count, collection, index := r.int(4), r.address(), r.int(4)
	if count == 0 {
		return nil
	}
	return v.fields(v.globalObject(collection, index)).take(count * t.base.size)
}

func (v *viewer) writeReference(address uint64) {
	switch path := v.paths[address]; {
	case address == 0 || address == undefined:
		v.w.JSON("null")
	case path == "":
		v.unsupported("an HDF5 reference to an object that has no name")
	default:
		v.w.String(path)
	}
}
