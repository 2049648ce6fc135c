package normal

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
)

// A field is a member of an object, with a hash that is good enough to explain with.
type field struct {
	key, normalKey string
	mark           strictjson.Mark
	children       []cursor
	sum            uint64
}

// eachField reads the next object, and goes back to its start.
func (r *valueReader) eachField(active []cursor, role int, visit func(field)) error {
	start, roles := r.scanner.Mark(), r.roleKeys(role)
	err := r.scanner.Object(func(key []byte) error {
		f := field{key: string(key), mark: r.scanner.Mark()}
		f.children, f.normalKey = roles.descend(r.descend(nil, active, selector.Key(f.key), 0), f.key)
		r.form.Reset()
		r.form.Mask([]byte(f.normalKey))
		err := r.value(f.children)
		f.sum = maphash.Bytes(seed, r.form.Since(0))
		visit(f)
		return err
	})
	if err != nil {
		return err
	}
	return r.scanner.Seek(start)
}

// unpaired holds, by key, the fields that have no equal on the other side so far.
type unpaired map[string][2]*field

func (u unpaired) add(side int, f field) {
	pair := u[f.normalKey]
	if other := pair[1-side]; other != nil && other.sum == f.sum {
		delete(u, f.normalKey)
		return
	}
	pair[side] = &f
	u[f.normalKey] = pair
}

const (
	// manyFields is the most fields that are all kept until their partners come.
	manyFields  = 1 << 14
	bucketCount = 1 << 16
)

// bucketOf takes no seed, so that every run reports the same keys.
func bucketOf(key string) uint16 {
	h := uint32(len(key))
	for i := range len(key) {
		h = (h ^ uint32(key[i])) * 16777619
	}
	return uint16(h ^ h>>16)
}

func (d *differ) objects(active [2][]cursor, shapes [2]shape) error {
	found := unpaired{}
	eachField := func(visit func(side int, f field)) error {
		return d.both(func(side int, r *valueReader) error {
			return r.eachField(active[side], shapes[side].role, func(f field) { visit(side, f) })
		})
	}
	// The fields of a huge object are instead tallied in buckets, where equals cancel.
	// A second pass keeps those of the first few buckets that do not come out even.
	var balance []uint64
	tally := func(side int, f field) { balance[bucketOf(f.normalKey)] += [2]uint64{f.sum, -f.sum}[side] }
	err := eachField(func(side int, f field) {
		if balance != nil {
			tally(side, f)
		} else if found.add(side, f); len(found) > manyFields {
			balance = make([]uint64, bucketCount)
			found.drain(tally)
		}
	})
	if err == nil && balance != nil {
		d.more += keepFirstUneven(balance, MaxDifferences)
		err = eachField(func(side int, f field) {
			if balance[bucketOf(f.normalKey)] != 0 {
				found.add(side, f)
			}
		})
	}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		if err == nil {
			err = d.fields(found[key])
		}
	}
	return err
}

func (u unpaired) drain(visit func(side int, f field)) {
	for _, pair := range u {
		for side, f := range pair {
			if f != nil {
				visit(side, *f)
			}
		}
	}
	clear(u)
}

// keepFirstUneven evens out all but the first n buckets that are not, and counts them.
func keepFirstUneven(balance []uint64, n int) (dropped int) {
	for i := range balance {
		if balance[i] != 0 {
			n--
			if n < 0 {
				balance[i], dropped = 0, dropped+1
			}
		}
	}
	return dropped
}

func (d *differ) fields(pair [2]*field) error {
	a, b := pair[reference], pair[candidate]
	if a != nil && b != nil {
		return d.inside([2]selector.Step{selector.Key(a.key), selector.Key(b.key)},
			[2]strictjson.Mark{a.mark, b.mark}, [2][]cursor{a.children, b.children})
	}
	f := cmp.Or(a, b)
	side := slices.Index(pair[:], f)
	if err := d.sides[side].scanner.Seek(f.mark); err != nil {
		return err
	}
	return d.alone(side, selector.Key(f.key), "only "+sideNames[side]+" has this key")
}
