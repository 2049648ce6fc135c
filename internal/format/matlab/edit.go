package matlab

import (
	"bytes"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/hdf5"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/rule/selector"
)

// A finder gathers the arrays whose numbers can be changed. Its viewer only reads.
type finder struct {
	*viewer
	editors typed.Editors
	// variable has the Content and the Store of the one that is being read.
	variable typed.Cells
}

// edit offers the real numbers of each full numeric array, also within cells and structs. A number
// keeps the type that it is stored in, so a double that MATLAB stored as a byte takes only a byte's values.
func edit(file *typed.File) (format.Editor, error) {
	version, bigEndian := versionOf(file.Content)
	f := &finder{viewer: &viewer{w: &typed.Writer{File: file}, bigEndian: bigEndian}}
	switch version {
	case level4:
		return &f.editors, f.findInOldFile()
	case level5:
		return &f.editors, f.findInFile()
	case inHDF5:
		return hdf5.Edit(file)
	}
	return nil, unknownHeader(file.Content)
}

func (f *finder) findInOldFile() error {
	f.variable.Content = f.w.Content
	for at := int64(0); at < f.w.Size() && f.w.Err() == nil; {
		a, size, err := f.loadOld(at)
		if err != nil {
			return err
		}
		if h, _ := readOldHeader(f.w.Content[at:]); a.class == doubleClass {
			f.add(a, f.next(a), int(at+oldHeaderSize+h.nameSize), selector.Path{selector.Key(a.name)}, a.name)
		}
		at += size
	}
	return nil
}

func (f *finder) findInFile() error {
	objects := int64(f.word(f.w.Content[objectsAt:versionAt]))
	for at, held := int64(headerSize), int64(0); at < f.w.Size() && f.w.Err() == nil; {
		a, size, err := f.load(at)
		if err != nil {
			return err
		}
		held += int64(len(a.content))
		f.w.Fail(typed.CheckPart(held, 1, "the size of the variables whose values are to be changed"))
		if at != objects {
			f.variable = typed.Cells{Content: a.content, Store: f.storeAt(at, size, len(a.content), objects)}
			f.find(a, len(a.content), selector.Path{selector.Key(a.name)}, a.name)
		}
		at += size
	}
	return nil
}

// storeAt returns what writes the file with one variable replaced, and no longer compressed. That moves the objects' data, if it follows.
func (f *finder) storeAt(at, size int64, contentSize int, objects int64) func(io.Writer, io.Reader) error {
	return func(changed io.Writer, content io.Reader) error {
		header := f.w.Content[:headerSize]
		if objects > at && objects < f.w.Size() {
			header = slices.Concat(header[:objectsAt], f.order().AppendUint64(nil, uint64(objects-size+tagSize+int64(contentSize))), header[versionAt:])
		}
		tag := f.order().AppendUint32(f.order().AppendUint32(nil, matrixType), uint32(contentSize))
		variables := typed.Spliced(f.w.Content[headerSize:], int(at-headerSize), int(size), io.MultiReader(bytes.NewReader(tag), content))
		_, err := io.Copy(changed, io.MultiReader(bytes.NewReader(header), variables))
		return err
	}
}

// nextAt is next for an array that ends at an offset of its variable. It also returns where the element's data lies there.
func (f *finder) nextAt(a *array, end int) (e element, at int) {
	before := len(a.rest)
	e = f.next(a)
	if len(e.data) > 0 && before-len(a.rest) == tagSize { // It lies within its tag.
		return e, end - before + tagSize/2
	}
	return e, end - before + tagSize
}

// find looks in an array that ends at an offset of its variable, and lies at a path of the view.
func (f *finder) find(a *array, end int, path selector.Path, field string) {
	const bytesOfStep, deepest = 64, 1000
	switch {
	case f.w.Spend(int64(len(path))*bytesOfStep) != nil, len(path) > deepest, a.count == 0:
	case a.class == cellClass:
		f.findInItems(a, end, path, field, nil)
	case a.class == structClass:
		if names := f.fieldNames(a); len(names) > 0 {
			f.findInItems(a, end, path, field, names)
		}
	case a.class >= doubleClass && a.class < functionClass && a.flags&logicalFlag == 0:
		e, at := f.nextAt(a, end)
		f.add(a, e, at, path, field)
	}
}

// findInItems looks in a cell array's items, or else in these fields of a struct array's.
func (f *finder) findInItems(a *array, end int, path selector.Path, field string, names []string) {
	for stored := int64(0); stored < a.count && f.w.Err() == nil; stored++ {
		item, distinct := append(slices.Clip(path), selector.Key("data"), selector.Item(int(a.inView(stored)))), typed.Names{}
		for i := range max(1, len(names)) {
			e, at := f.nextAt(a, end)
			if names == nil {
				f.find(f.array(e.data), at+len(e.data), item, field)
			} else {
				f.find(f.array(e.data), at+len(e.data), append(slices.Clip(item), selector.Key(distinct.Distinct(names[i]))), names[i])
			}
		}
	}
}

// add offers an array's numbers, which an element holds at an offset of the variable.
func (f *finder) add(a *array, e element, at int, path selector.Path, field string) {
	cells := f.variable
	stored, count := f.stored(e)
	if count != a.count {
		f.damaged("an array's numbers do not fill its shape")
	}
	cells.Path, cells.Field, cells.Type, cells.Count = append(slices.Clip(path), selector.Key("data")), field, stored, int(count)
	cells.Offset = func(i int) int { return at + int(a.inFile(int64(i)))*stored.Size }
	f.editors.Add(&cells)
}

// inView turns an element's index in the file, which is column-major, into its index in the view. inFile does the opposite.
func (a *array) inView(stored int64) (index int64) {
	for _, length := range a.shape {
		index, stored = index*length+stored%length, stored/length
	}
	return index
}

func (a *array) inFile(index int64) (stored int64) {
	for _, length := range slices.Backward(a.shape) {
		stored, index = stored*length+index%length, index/length
	}
	return stored
}
