// Package hdf5 presents an HDF5 file as JSON, following the HDF5 File Format Specification, version 3.
//
// A group is {attributes, members}, a dataset {type, shape, attributes, data}, and an attribute {type, shape, data}.
// Data is flat and in row-major order. A structure, message or filter that this package does not know gives no verdict.
package hdf5

import (
	"bytes"
	"io"
	"maps"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/typed"
)

// Magic starts the superblock, which is at the start of most files.
const Magic = "\x89HDF\r\n\x1a\n"

// maxNesting bounds the depth of groups, of types and of the file's trees.
const maxNesting = 200

// versionStamp is the attribute in which the NetCDF library notes its version, and that of HDF5.
const versionStamp = "_NCProperties"

func init() {
	format.Register(&format.Format{
		Name: "hdf5", Shape: format.Values, NaN: true, Suffixes: []string{".h5", ".hdf5", ".he5", ".h5ad", ".loom", ".nwb"},
		Magic:   func(head []byte) bool { return bytes.HasPrefix(head, []byte(Magic)) },
		Open:    typed.Open(Plain.Write),
		Edit:    typed.Edit(Edit),
		Damages: []format.Damage{{Label: "a truncated HDF5 file", Keep: func(size int64) int64 { return min(size/2, 40) }}},
	})
}

// A Dialect is a format that is stored as HDF5, and whose own library reads more or less than HDF5's does.
type Dialect int

// The dialects.
const (
	Plain  Dialect = iota
	NetCDF         // see netcdf.go
	MATLAB         // its user block holds only the time of writing
)

// sparseGrowth is how much more than other files an HDF5 file may expand to, since a chunk that was never written takes no room.
const sparseGrowth = 768 << 20

// Write writes the view of an HDF5 file.
func (dialect Dialect) Write(w *typed.Writer) error {
	f, err := openFile(w.File)
	if err != nil {
		return err
	}
	w.Allow(sparseGrowth)
	v := &viewer{file: f, w: w, dialect: dialect, paths: map[uint64]string{}, written: map[uint64]bool{}, dimensions: map[int64][]string{}}
	v.name(f.root, "/", 0)
	w.Begin('{')
	v.writeObject(f.root)
	// Readers pass over these bytes, but a program may keep something there, as MATLAB does.
	if f.base > 0 && dialect != MATLAB {
		f.Fail(w.Key("user_block").Digest(io.NewSectionReader(f, 0, f.base)))
	}
	if f.end < f.Size() {
		f.Fail(w.Key("trailing").Digest(io.NewSectionReader(f, f.end, f.Size()-f.end)))
	}
	w.End('}')
	return nil
}

type viewer struct {
	*file
	w *typed.Writer
	// paths names each object by the first path to it, which stands for its address in references and further links.
	paths   map[uint64]string
	written map[uint64]bool
	dialect Dialect
	// dimensions holds the paths of NetCDF's dimensions by their numbers.
	dimensions map[int64][]string
}

// name finds the paths. It takes the links in the order in which the view does.
func (v *viewer) name(address uint64, path string, depth int) {
	if depth > maxNesting {
		v.Fail(strictjson.ErrDepth)
	}
	if v.paths[address] != "" || v.Spend(int64(len(path))) != nil {
		return
	}
	v.paths[address] = path
	h := v.header(address)
	if v.dialect == NetCDF {
		v.noteDimension(h, path)
	}
	if depth > 0 {
		path += "/"
	}
	links := v.links(h)
	for _, name := range slices.Sorted(maps.Keys(links)) {
		if links[name].kind == hardLink {
			v.name(links[name].address, path+name, depth+1)
		}
	}
}

// writeObject writes the members of a group, a dataset or a named type.
func (v *viewer) writeObject(address uint64) {
	if v.written[address] {
		v.w.Key("same_as").String(v.paths[address])
		return
	}
	v.written[address] = true
	h := v.header(address)
	if comment := h.one(commentMessage); comment != nil {
		v.w.Key("comment").Text(bytes.TrimRight(comment, "\x00"))
	}
	v.writeAttributes(h, address == v.root)
	switch {
	case !v.ok():
	case h.one(symbolTableMessage) != nil || h.one(linkInfoMessage) != nil:
		v.writeMembers(v.links(h))
	case h.one(layoutMessage) != nil && v.dialect == NetCDF:
		v.writeVariable(v.dataset(h))
	case h.one(layoutMessage) != nil:
		d := v.dataset(h)
		v.writeArray(d.datatype, d.space, d.each)
	case h.one(datatypeMessage) != nil:
		v.w.Key("type").String(v.datatype(v.fields(h.one(datatypeMessage)), 0).name)
	default:
		v.damaged("an object is neither a group, a dataset nor a type")
	}
}

func (v *viewer) writeMembers(links map[string]link) {
	v.w.Key("members").Begin('{')
	defer v.w.End('}')
	for _, name := range slices.Sorted(maps.Keys(links)) {
		v.w.Key(name).Begin('{')
		switch l := links[name]; l.kind {
		case hardLink:
			v.writeObject(l.address)
		case softLink:
			v.w.Key("link").Text(l.target)
		default: // It is never followed, since it leads to another file.
			v.w.Key("external_link").Text(l.target)
		}
		v.w.End('}')
	}
}

func (v *viewer) writeAttributes(h header, isRoot bool) {
	attributes := v.attributes(h)
	if isRoot {
		delete(attributes, versionStamp)
	}
	v.w.Key("attributes").Begin('{')
	defer v.w.End('}')
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		a := attributes[name]
		v.w.Key(name).Begin('{')
		if v.dialect != NetCDF || !v.writeUnordered(name, a) {
			v.writeArray(a.datatype, a.space, func(use func([]byte)) { use(a.data) })
		}
		v.w.End('}')
	}
}

// writeArray writes a dataset's or an attribute's type, shape and data. Each hands its use all the elements, in runs.
func (v *viewer) writeArray(t *datatype, s dataspace, each func(use func([]byte))) {
	cost := max(8, t.size)
	if t.class == numberClass { // Numbers are handed on in blocks, which is quick.
		cost = t.size
	}
	if !v.ok() || v.Claim(s.count, int64(cost)) != nil {
		return
	}
	v.w.Key("type").String(t.name)
	if s.isNull {
		v.w.Key("shape").JSON("null")
		return
	}
	v.w.Key("shape").Ints(s.shape)
	v.w.Key("data")
	switch {
	case len(s.shape) == 0:
		each(func(data []byte) { v.writeValue(t, data) })
	case t.class == numberClass:
		v.w.BeginNumbers()
		each(func(data []byte) { v.Fail(v.w.Numbers(t.number, data)) })
		v.w.EndNumbers()
	default:
		v.w.Begin('[')
		each(func(data []byte) { v.writeValues(t, data) })
		v.w.End(']')
	}
}
