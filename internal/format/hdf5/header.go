package hdf5

import (
	"bytes"
	"strings"
)

// The types of message in an object's header.
const (
	dataspaceMessage     = 0x01
	linkInfoMessage      = 0x02
	datatypeMessage      = 0x03
	oldFillMessage       = 0x04
	fillMessage          = 0x05
	linkMessage          = 0x06
	externalMessage      = 0x07
	layoutMessage        = 0x08
	filtersMessage       = 0x0B
	attributeMessage     = 0x0C
	commentMessage       = 0x0D
	continuationMessage  = 0x10
	symbolTableMessage   = 0x11
	attributeInfoMessage = 0x15
	// The others up to this one hold times, counts of links and hints for the library.
	lastMessage = 0x17

	sharedFlag = 0x02
)

// A header holds an object's messages by their type.
type header map[int][][]byte

// one returns the message of a type, or nil.
func (h header) one(kind int) []byte {
	if len(h[kind]) == 0 {
		return nil
	}
	return h[kind][0]
}

// A headerReader reads a header's blocks, each of which may name more.
type headerReader struct {
	*file
	messages     header
	isVersion2   bool
	hasOrder     bool
	admitsShared bool
	pending      [][2]uint64
}

func (f *file) header(address uint64) header { return f.readHeader(address, true) }

func (f *file) readHeader(address uint64, admitsShared bool) header {
	h := &headerReader{file: f, messages: header{}, admitsShared: admitsShared}
	h.readMessages(h.firstBlock(address))
	seen := map[uint64]bool{}
	for i := 0; i < len(h.pending) && f.ok(); i++ {
		at, size := h.pending[i][0], h.pending[i][1]
		if seen[at] {
			f.damaged("an object's header continues in a circle")
		}
		seen[at] = true
		if h.isVersion2 {
			h.readMessages(f.summed(at, int(size)-4, "OCHK"))
		} else {
			h.readMessages(f.block(at, int(size), ""))
		}
	}
	return h.messages
}

func (h *headerReader) firstBlock(address uint64) *fields {
	const hasOrder, hasLimits, hasTimes = 0x04, 0x10, 0x20
	start := h.upTo(address, 40, "an object's header")
	h.isVersion2 = bytes.HasPrefix(start, []byte("OHDR"))
	r := h.fields(start)
	if !h.isVersion2 {
		if r.int(1) != 1 {
			h.damaged("an object's header is not where it should be")
		}
		r.skip(7)
		return h.block(address+16, r.int(4), "")
	}
	r.skip(4)
	r.version(2, 2, "object header")
	flags := r.int(1)
	h.hasOrder = flags&hasOrder != 0
	if flags&hasTimes != 0 {
		r.skip(16)
	}
	if flags&hasLimits != 0 {
		r.skip(4)
	}
	size := r.int(1 << (flags & 3))
	prefix := len(start) - len(r.Rest)
	r = h.summed(address, prefix+size, "OHDR")
	r.skip(prefix - 4)
	return r
}

func (h *headerReader) readMessages(r *fields) {
	typeSize, padding := 2, 3
	if h.isVersion2 {
		typeSize, padding = 1, 0
	}
	if h.hasOrder {
		padding = 2
	}
	for len(r.Rest) >= typeSize+3+padding && h.ok() {
		kind, size, flags := r.int(typeSize), r.int(2), r.int(1)
		r.skip(padding)
		body := r.take(size)
		switch {
		case !h.isVersion2 && size%8 != 0:
			h.damaged("a message of an object's header is not aligned")
		case kind == continuationMessage:
			next := h.fields(body)
			h.pending = append(h.pending, [2]uint64{next.address(), next.length()})
		case kind == externalMessage:
			h.unsupported("an HDF5 dataset that is stored in other files")
		case kind > lastMessage:
			h.unsupported("HDF5's message type %d", kind)
		case flags&sharedFlag != 0 && !h.admitsShared:
			h.damaged("a shared message leads to another")
		case flags&sharedFlag != 0:
			h.messages[kind] = append(h.messages[kind], h.shared(kind, body))
		default:
			h.messages[kind] = append(h.messages[kind], body)
		}
	}
}

// shared returns a message that lies in another object's header, as a named type does.
func (f *file) shared(kind int, reference []byte) []byte {
	const inHeap = 1
	r := f.fields(reference)
	version, place := r.version(1, 3, "shared message"), r.int(1)
	if version == 1 {
		r.skip(6 + f.lengthSize)
	}
	if version == 3 && place == inHeap {
		f.unsupported("an HDF5 file with a table of shared messages")
	}
	return f.readHeader(r.address(), false).one(kind)
}

// The kinds of link.
const hardLink, softLink, externalLink = 0, 1, 64

type link struct {
	kind    int
	address uint64
	target  []byte
}

// add sets a key that must be new.
func add[T any](f *storage, list map[string]T, name string, value T) {
	if _, known := list[name]; known {
		f.damaged("the name %q is there twice", name)
	}
	list[name] = value
}

// links returns a group's links by their names, from whichever of its three forms the group has.
func (f *file) links(h header) map[string]link {
	links := map[string]link{}
	addMessage := func(message []byte) {
		name, l := f.link(f.fields(message))
		add(f.storage, links, name, l)
	}
	for _, message := range h[linkMessage] {
		addMessage(message)
	}
	if info := h.one(linkInfoMessage); info != nil {
		const hashSize = 4
		f.eachDense(info, 8, func(record *fields) []byte { record.skip(hashSize); return record.Rest }, addMessage)
	}
	if table := h.one(symbolTableMessage); table != nil {
		f.readSymbolTable(f.fields(table), links)
	}
	return links
}

// eachDense hands use each link or attribute that is kept in a heap. Id finds its id in a record of the index of names.
func (f *file) eachDense(info []byte, orderSize int, id func(record *fields) []byte, use func(message []byte)) {
	r := f.fields(info)
	r.version(0, 0, "dense storage")
	if r.int(1)&1 != 0 {
		r.skip(orderSize)
	}
	heapAt, index := r.address(), r.address()
	if heapAt == undefined {
		return
	}
	heap := f.fractalHeap(heapAt)
	f.eachRecord(index, func(record *fields) { use(heap.object(id(record))) })
}

func (f *file) link(r *fields) (name string, l link) {
	const hasOrder, hasKind, hasEncoding = 0x04, 0x08, 0x10
	r.version(1, 1, "link")
	flags := r.int(1)
	if flags&hasKind != 0 {
		l.kind = r.int(1)
	}
	if flags&hasOrder != 0 {
		r.skip(8)
	}
	if flags&hasEncoding != 0 {
		r.skip(1)
	}
	name = string(r.take(r.int(1 << (flags & 3))))
	switch l.kind {
	case hardLink:
		l.address = r.address()
	case softLink:
		l.target = r.take(r.int(2))
	case externalLink: // the file's name and the path in it, with a zero between them
		l.target = bytes.Trim(r.take(r.int(2)), "\x00")
	default:
		f.unsupported("HDF5's link type %d", l.kind)
	}
	return name, l
}

func (f *file) readSymbolTable(table *fields, links map[string]link) {
	const holdsSoftLink = 2
	tree := table.address()
	heap := f.block(table.address(), 8+2*f.lengthSize+f.addressSize, "HEAP")
	heap.version(0, 0, "local heap")
	heap.skip(3)
	size, free := heap.length(), heap.length()
	names := f.read(nil, heap.address(), size, "a group's names")
	f.checkFreeList(names, free)
	textAt := func(offset uint64) string {
		text := f.fields(names[min(offset, uint64(len(names))):]).text(1)
		f.Fail(f.Spend(int64(len(text))))
		return text
	}
	readNode := func(_ string, _, node uint64, reached span[string]) {
		start := f.block(node, 8, "SNOD")
		start.version(1, 1, "symbol table")
		start.skip(1)
		r := f.block(node+8, start.int(2)*(f.lengthSize+f.addressSize+24), "")
		for before := reached.from; len(r.Rest) > 0 && f.ok(); {
			name, l := textAt(r.length()), link{address: r.address()}
			cached, _, offset := r.int(4), r.int(4), r.uint(4)
			r.skip(12)
			if cached == holdsSoftLink {
				l = link{kind: softLink, target: []byte(textAt(offset))}
			}
			if cached > holdsSoftLink {
				f.damaged("the entry %q is of an unknown kind", name)
			}
			if name <= before || name > reached.to {
				f.damaged("the name %q is not where its keys lead", name)
			}
			add(f.storage, links, name, l)
			before = name
		}
	}
	oldTree[string]{
		file: f, kind: groupTree, keySize: f.lengthSize, compare: strings.Compare, use: readNode,
		readKey: func(r *fields) string { return textAt(r.length()) },
	}.eachLeaf(tree)
}

// checkFreeList walks the free blocks among a group's names. The library reads no group whose list is broken.
func (f *file) checkFreeList(names []byte, offset uint64) {
	const end = 1
	for left := len(names); offset != end && offset != undefined && f.ok(); left-- {
		room := names[min(offset, uint64(len(names))):]
		r := f.fields(room)
		offset = r.length()
		if size := r.length(); size > uint64(len(room)) || left == 0 {
			f.damaged("the free space among a group's names lies outside them")
		}
	}
}

type attribute struct {
	datatype *datatype
	space    dataspace
	data     []byte
}

func (f *file) attributes(h header) map[string]attribute {
	attributes := map[string]attribute{}
	addMessage := func(message []byte) {
		name, a := f.attribute(f.fields(message))
		add(f.storage, attributes, name, a)
	}
	for _, message := range h[attributeMessage] {
		addMessage(message)
	}
	if info := h.one(attributeInfoMessage); info != nil {
		f.eachDense(info, 2, func(record *fields) []byte {
			id := record.take(8)
			if record.int(1)&sharedFlag != 0 {
				f.unsupported("an HDF5 file with a table of shared messages")
			}
			return id
		}, addMessage)
	}
	return attributes
}

func (f *file) attribute(r *fields) (string, attribute) {
	const typeIsShared, spaceIsShared = 1, 2
	version, flags := r.version(1, 3, "attribute"), r.int(1)
	nameSize, typeSize, spaceSize, multiple := r.int(2), r.int(2), r.int(2), 1
	switch version {
	case 1:
		flags, multiple = 0, 8
	case 3:
		r.skip(1) // the name's encoding
	}
	padded := func(size int) []byte {
		part := r.take(size)
		r.skip(roundUp(size, multiple) - size)
		return part
	}
	name := f.fields(padded(nameSize)).text(1)
	if len(name)+1 != nameSize {
		f.damaged("the name %q is not of the length that is given for it", name)
	}
	datatype, space := padded(typeSize), padded(spaceSize)
	if flags&typeIsShared != 0 {
		datatype = f.shared(datatypeMessage, datatype)
	}
	if flags&spaceIsShared != 0 {
		space = f.shared(dataspaceMessage, space)
	}
	a := attribute{datatype: f.datatype(f.fields(datatype), 0), space: f.dataspace(f.fields(space))}
	a.data = r.take(int(min(a.space.count, 1<<31)) * a.datatype.size)
	return name, a
}
