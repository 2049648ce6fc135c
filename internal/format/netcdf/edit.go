package netcdf

import (
	"bytes"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/hdf5"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/rule/selector"
)

// edit offers the numbers of each array, but for declared fill values and the coordinates of dimensions.
func edit(file *typed.File) (format.Editor, error) {
	if !isClassic(file.Content) {
		return hdf5.Edit(file)
	}
	h, err := readHeader(file, file.Content[3])
	if err != nil {
		return nil, err
	}
	var editors typed.Editors
	for _, v := range h.variables {
		if v.number == char || len(v.shape) == 0 || v.count == 0 || slices.Contains(v.dimensions, v.name) {
			continue
		}
		size := int64(v.number.Size)
		cells := &typed.Cells{
			Path:  selector.Path{selector.Key("members"), selector.Key(v.name), selector.Key("data")},
			Field: v.name, Content: file.Content, Count: int(v.count), Type: v.number,
			Offset: func(i int) int { return int(v.begin + int64(i)*size/v.size*h.recordSize + int64(i)*size%v.size) },
			IsMissing: func(_ int, cell []byte) bool {
				return slices.ContainsFunc(v.attributes, func(a attribute) bool { return a.name == "_FillValue" && bytes.Equal(a.data, cell) })
			},
		}
		if last := cells.Offset(cells.Count - 1); last < 0 || last > len(file.Content)-v.number.Size {
			return nil, format.Syntaxf("the NetCDF variable %s lies outside the file", v.name)
		}
		editors.Add(cells)
	}
	return &editors, nil
}
