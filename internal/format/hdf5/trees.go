package hdf5

// eachLeaf walks a B-tree of version 1, and hands use the key before each child of its lowest nodes.
func (f *file) eachLeaf(root uint64, keySize int, use func(key *fields, child uint64)) {
	seen := map[uint64]bool{}
	var walk func(address uint64, above int)
	walk = func(address uint64, above int) {
		start := f.block(address, 8, "TREE")
		start.skip(1)
		level, count := start.int(1), start.int(2)
		if level >= above || seen[address] {
			f.damaged("a B-tree has a node out of place")
		}
		seen[address] = true
		r := f.block(address+uint64(8+2*f.addressSize), count*(keySize+f.addressSize), "")
		for len(r.Rest) > 0 && f.ok() {
			key, child := f.fields(r.take(keySize)), r.address()
			if level == 0 {
				use(key, child)
			} else {
				walk(child, level)
			}
		}
	}
	walk(root, maxNesting)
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
