package hdf5

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// The attributes in which NetCDF keeps its dimensions. It numbers those in the order in which they were defined.
const (
	dimensionNumber  = "_Netcdf4Dimid"
	dimensionNumbers = "_Netcdf4Coordinates"
	dimensionUsers   = "REFERENCE_LIST"
)

// noteDimension keeps an object's path, if it is a dimension.
func (v *viewer) noteDimension(h header, path string) {
	attributes := v.attributes(h)
	if numbers := attributes[dimensionNumber].integers(); len(numbers) == 1 && bytes.HasPrefix(attributes["CLASS"].data, []byte("DIMENSION_SCALE")) {
		v.dimensions[numbers[0]] = append(v.dimensions[numbers[0]], path)
	}
}

// integers returns an attribute's values, or nil if they are not signed integers.
func (a attribute) integers() (list []int64) {
	if a.datatype == nil || a.datatype.class != numberClass || a.datatype.number.Kind != 'i' {
		return nil
	}
	for value := range slices.Chunk(a.data, a.datatype.size) {
		list = append(list, a.datatype.number.Int(value))
	}
	return list
}

// writeUnordered writes an attribute that depends on the order of definition so that it does not. It is false for any other.
func (v *viewer) writeUnordered(name string, a attribute) bool {
	switch t := a.datatype; {
	case !v.ok():
		return false
	case (name == dimensionNumber || name == dimensionNumbers) && a.integers() != nil:
		v.w.Key("data").Begin('[')
		for _, number := range a.integers() {
			if paths := v.dimensions[number]; len(paths) == 1 {
				v.w.String(paths[0])
			} else {
				v.w.Int(number)
			}
		}
		v.w.End(']')
	case name == dimensionUsers && len(t.members) == 2 && t.members[0].class == referenceClass:
		variable, axis := t.members[0], t.members[1]
		pathOf := func(user []byte) string { return v.paths[v.fields(user[variable.offset:]).address()] }
		users := slices.SortedFunc(slices.Chunk(a.data, t.size), func(a, b []byte) int {
			return cmp.Or(strings.Compare(pathOf(a), pathOf(b)), bytes.Compare(a[axis.offset:][:axis.size], b[axis.offset:][:axis.size]))
		})
		v.writeArray(t, a.space, func(use func([]byte)) { use(slices.Concat(users...)) })
	default:
		return false
	}
	return true
}

// writeVariable writes a dataset, and under "missing" a value of it that is read as missing though no attribute says so.
// That is the default fill value of its type. Only for bytes does it depend on the file: it must have filling turned on.
func (v *viewer) writeVariable(d *dataset) {
	t := d.datatype
	if t.class == enumClass {
		t = t.base
	}
	_, isDeclared := v.attributes(d.header)["_FillValue"]
	value, _ := d.declaredFill()
	if t.class != numberClass || t.size != 1 || isDeclared || len(value) == 0 {
		v.writeArray(d.datatype, d.space, d.each)
		return
	}
	missing, found := []byte{0xFF}, false
	if t.number.Kind == 'i' {
		missing[0] = 0x81
	}
	v.writeArray(d.datatype, d.space, func(use func([]byte)) {
		d.each(func(data []byte) {
			found = found || bytes.Contains(data, missing)
			use(data)
		})
	})
	if found {
		v.w.Key("missing").Number(t.number, missing)
	}
}
