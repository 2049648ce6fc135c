package hdf5

import "slices"

// The kinds of B-tree of version 1.
const groupTree, chunkTree = 0, 1

// An oldTree is a B-tree of version 1, which has no checksums. The library searches it by its keys, and does not find
// what lies on the wrong side of one. So the keys are checked, though a walk through the whole tree needs none.
type oldTree[Key any] struct {
	*file
	kind, keySize int
	readKey       func(*fields) Key
	compare       func(a, b Key) int
	// use is given each child of the lowest nodes, with the key before it, the address of that, and the bounds within which a search reaches it.
	use  func(key Key, at, child uint64, reached span[Key])
	seen map[uint64]bool
}

// A span is the keys from one to another.
type span[Key any] struct{ from, to Key }

func (t oldTree[Key]) eachLeaf(root uint64) {
	t.seen = map[uint64]bool{}
	t.walk(root, maxNesting, nil)
}

func (t oldTree[Key]) walk(address uint64, above int, outer *span[Key]) {
	start := t.block(address, 8, "TREE")
	kind, level, count := start.int(1), start.int(1), start.int(2)
	if kind != t.kind || level >= above || t.seen[address] {
		t.damaged("a B-tree has a node out of place")
	}
	t.seen[address] = true
	if count == 0 {
		return
	}
	r := t.block(address+uint64(8+2*t.addressSize), count*(t.keySize+t.addressSize)+t.keySize, "")
	left := t.readKey(t.fields(r.take(t.keySize)))
	for at := address + uint64(8+2*t.addressSize); len(r.Rest) > 0 && t.ok(); at += uint64(t.keySize + t.addressSize) {
		child, right := r.address(), t.readKey(t.fields(r.take(t.keySize)))
		if t.compare(left, right) > 0 {
			t.damaged("a B-tree's keys are out of order")
		}
		reached := span[Key]{left, right}
		if outer != nil {
			reached = span[Key]{slices.MaxFunc([]Key{left, outer.from}, t.compare), slices.MinFunc([]Key{right, outer.to}, t.compare)}
		}
		if level == 0 {
			t.use(left, at, child, reached)
		} else {
			t.walk(child, level, &reached)
		}
		left = right
	}
}

// A tree is a B-tree of version 2.
type tree struct {
	*file
	recordSize int
	// A pointer to a node holds that node's count of records, and then, by the node's depth, the count under it.
	countSize  int
	totalSizes []int
	// left counts the records that are yet to come.
	left uint64
	seen map[uint64]bool
	use  func(record *fields)
}

// nodePrefix is the size of a node's signature, version and type.
const nodePrefix = 6

// eachRecord hands use each record of a B-tree of version 2, in no particular order.
func (f *file) eachRecord(address uint64, use func(record *fields)) {
	r := f.summed(address, 18+f.addressSize+f.lengthSize, "BTHD")
	r.version(0, 0, "B-tree")
	r.skip(1)
	room, recordSize, depth := r.int(4)-nodePrefix-4, r.int(2), r.int(2)
	r.skip(2)
	root, count, total := r.address(), r.int(2), r.length()
	if recordSize == 0 || room < recordSize || depth > maxNesting {
		f.damaged("a B-tree has impossible sizes")
		return
	}
	most := uint64(room / recordSize)
	t := &tree{file: f, recordSize: recordSize, countSize: bytesFor(most), totalSizes: []int{0}, left: total, seen: map[uint64]bool{}, use: use}
	for below := range depth {
		inNode := uint64((room - t.pointerSize(below)) / (recordSize + t.pointerSize(below)))
		most = (inNode+1)*most + inNode
		t.totalSizes = append(t.totalSizes, bytesFor(most))
	}
	if root != undefined {
		t.walk(root, count, depth)
	}
	if t.left != 0 {
		f.damaged("a B-tree does not have the records that it counts")
	}
}

func (t *tree) pointerSize(depth int) int { return t.addressSize + t.countSize + t.totalSizes[depth] }

func (t *tree) walk(address uint64, count, depth int) {
	signature, size := "BTLF", nodePrefix+count*t.recordSize
	if depth > 0 {
		signature, size = "BTIN", size+(count+1)*t.pointerSize(depth-1)
	}
	if t.seen[address] {
		t.damaged("a B-tree has a node out of place")
	}
	t.seen[address] = true
	r := t.summed(address, size, signature)
	r.skip(2)
	for i := 0; i < count && t.ok(); i++ {
		t.left--
		t.use(t.fields(r.take(t.recordSize)))
	}
	for i := 0; depth > 0 && i <= count && t.ok(); i++ {
		child, records := r.address(), r.int(t.countSize)
		r.skip(t.totalSizes[depth-1])
		t.walk(child, records, depth-1)
	}
}
