package parquet

import (
	"encoding/binary"
	"math"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

var (
	errShort = format.Syntaxf("it ends before its values do")
	errRange = format.Syntaxf("a level, an index or a length in it is out of range")
)

// values holds the values of a page or a dictionary, without the nulls. A Boolean takes one byte.
type values struct {
	count, width int
	// fixed holds them one after another, unless their width is 0.
	fixed   []byte
	varying [][]byte
}

func (v *values) at(i int) []byte {
	if v.width == 0 {
		return v.varying[i]
	}
	return v.fixed[i*v.width : (i+1)*v.width]
}

// A decoder turns encoded values into plain ones. They are valid until its next use, and may lie in the data that it was given.
type decoder struct {
	fixed   []byte
	varying [][]byte
	indices []uint32
}

func (d *decoder) decode(leaf *field, encoding spec.Encoding, data []byte, count int, dictionary *values) (v values, err error) {
	v = values{count: count, width: leaf.width}
	isArray, body := leaf.physical >= spec.ByteArray, &typed.Cursor{Rest: data}
	if count == 0 {
		return v, nil
	}
	if encoding == spec.Plain && leaf.physical != spec.Boolean && v.width > 0 {
		v.fixed = body.Take(count * v.width)
		return v, ended(body)
	}
	if v.width > 0 {
		d.fixed = typed.Resize(d.fixed, count*v.width)
		v.fixed = d.fixed
	} else {
		d.varying = typed.Resize(d.varying, count)
		v.varying = d.varying
	}
	switch {
	case encoding == spec.Plain && leaf.physical == spec.Boolean:
		if packed := body.Take((count + 7) / 8); packed != nil {
			unpackBits(v.fixed, packed, 1)
		}
	case encoding == spec.Plain:
		for i := range v.varying {
			v.varying[i] = body.Take(body.Int(4))
		}
	case encoding == spec.PlainDictionary || encoding == spec.RLEDictionary: //nolint:staticcheck // files of format 1.0 have it
		return v, d.lookUp(&v, body, dictionary)
	case encoding == spec.RLE && leaf.physical == spec.Boolean:
		err = readHybrid(v.fixed, body.Take(body.Int(4)), 1, 1)
	case encoding == spec.DeltaBinaryPacked && (leaf.physical == spec.Int32 || leaf.physical == spec.Int64):
		err = readDeltaIntegers(&v, body)
	case encoding == spec.DeltaLengthByteArray && v.width == 0:
		err = readDeltaArrays(v.varying, body)
	case encoding == spec.DeltaByteArray && isArray:
		err = readPrefixedArrays(&v, body)
	case encoding == spec.ByteStreamSplit && v.width > 0 && leaf.physical != spec.Boolean:
		for place := range v.width {
			for i, b := range body.Take(count) {
				v.fixed[i*v.width+place] = b
			}
		}
	default:
		return v, typed.Unsupported("Parquet's encoding %d (%s) for %s", encoding, encoding, leaf.physical)
	}
	if err != nil {
		return v, err
	}
	return v, ended(body)
}

// ended checks that a page had bytes enough. Some writers pad a page with zeros, but no other byte may be left.
func ended(body *typed.Cursor) error {
	if body.Short {
		return errShort
	}
	for _, b := range body.Rest {
		if b != 0 {
			return format.Syntaxf("it has bytes after its values")
		}
	}
	return nil
}

// lookUp reads indices into the dictionary.
func (d *decoder) lookUp(v *values, body *typed.Cursor, dictionary *values) error {
	if dictionary == nil || dictionary.count == 0 {
		return format.Syntaxf("it needs a dictionary, and its column has none")
	}
	d.indices = typed.Resize(d.indices, v.count)
	width := body.Int(1)
	if err := readHybrid(d.indices, body.Rest, width, uint64(dictionary.count-1)); err != nil {
		return err
	}
	switch v.width {
	case 0:
		for i, index := range d.indices {
			v.varying[i] = dictionary.varying[index]
		}
	case 8:
		for i, index := range d.indices {
			*(*[8]byte)(v.fixed[8*i:]) = [8]byte(dictionary.fixed[8*int(index):])
		}
	default:
		for i, index := range d.indices {
			copy(v.at(i), dictionary.at(int(index)))
		}
	}
	return nil
}

// readHybrid fills a list with numbers of so many bits, which are stored in runs that are either repeated or packed.
func readHybrid[T uint8 | uint32](list []T, data []byte, width int, highest uint64) error {
	if width > 32 {
		return errRange
	}
	for body := (typed.Cursor{Rest: data}); len(list) > 0; {
		header := body.Uvarint()
		isPacked, length := header&1 == 1, int(min(header>>1, uint64(len(list))))
		run := list[:length]
		if isPacked {
			// Its length counts groups of eight. The last group's padding may be missing.
			run = list[:min(8*length, len(list))]
			packed := body.Take((len(run)*width + 7) / 8)
			if !body.Short && unpackBits(run, packed, width) > highest {
				return errRange
			}
		} else {
			repeated := body.Uint((width + 7) / 8)
			if repeated > highest {
				return errRange
			}
			fill(run, T(repeated))
		}
		if body.Short {
			return errShort
		}
		list = list[len(run):]
	}
	return nil
}

func fill[T any](list []T, value T) {
	if len(list) > 0 {
		list[0] = value
		for done := 1; done < len(list); done *= 2 {
			copy(list[done:], list[:done])
		}
	}
}

// unpackBits fills a list with numbers of up to 64 bits, the lowest bit first, and returns the highest.
func unpackBits[T uint8 | uint32 | uint64](list []T, packed []byte, width int) (highest uint64) {
	mask := uint64(math.MaxUint64) >> (64 - width)
	for i := range list {
		at, shift := i*width>>3, i*width&7
		var word uint64
		if at+8 <= len(packed) && width <= 56 {
			word = binary.LittleEndian.Uint64(packed[at:]) >> shift
		} else {
			var padded [9]byte
			copy(padded[:], packed[at:])
			word = binary.LittleEndian.Uint64(padded[:])>>shift | uint64(padded[8])<<(64-shift)
		}
		list[i], highest = T(word&mask), max(highest, word&mask)
	}
	return highest
}

// readDeltas reads integers that are stored as a first one and then blocks of packed differences. Sums wrap around.
func readDeltas(body *typed.Cursor, count int) ([]uint64, error) {
	blockLength, miniblocks, total := body.Uvarint(), body.Uvarint(), body.Uvarint()
	if total != uint64(count) || miniblocks == 0 || miniblocks > blockLength || blockLength > 1<<24 || blockLength%(8*miniblocks) != 0 {
		return nil, errRange
	}
	list, length := make([]uint64, count), int(blockLength/miniblocks)
	list[0] = uint64(body.Varint())
	for done := 1; done < count && !body.Short; {
		least := uint64(body.Varint())
		for _, width := range body.Take(int(miniblocks)) {
			if done == count {
				break
			}
			packed, run := body.Take(length*int(width)/8), list[done:min(done+length, count)]
			if width > 64 || body.Short {
				return nil, errRange
			}
			unpackBits(run, packed, int(width))
			for range run {
				list[done] += list[done-1] + least
				done++
			}
		}
	}
	if body.Short {
		return nil, errShort
	}
	return list, nil
}

func readDeltaIntegers(v *values, body *typed.Cursor) error {
	list, err := readDeltas(body, v.count)
	var word [8]byte
	for i, n := range list {
		binary.LittleEndian.PutUint64(word[:], n)
		copy(v.at(i), word[:])
	}
	return err
}

// readDeltaArrays reads all the lengths, and then all the bytes.
func readDeltaArrays(arrays [][]byte, body *typed.Cursor) error {
	lengths, err := readDeltas(body, len(arrays))
	for i, length := range lengths {
		arrays[i] = body.Take(int(int32(length)))
	}
	return err
}

// readPrefixedArrays reads arrays that each start with some bytes of the one before.
func readPrefixedArrays(v *values, body *typed.Cursor) error {
	prefixes, err := readDeltas(body, v.count)
	if err != nil {
		return err
	}
	suffixes := make([][]byte, v.count)
	if err := readDeltaArrays(suffixes, body); err != nil {
		return err
	}
	var last []byte
	var total int64
	for i, suffix := range suffixes {
		shared := int(uint32(prefixes[i]))
		if shared > len(last) || v.width > 0 && shared+len(suffix) != v.width {
			return errRange
		}
		total += int64(shared + len(suffix))
		if err := typed.CheckPart(total, 1, "a decoded Parquet page"); err != nil {
			return err
		}
		last = append(last[:shared:shared], suffix...)
		if v.width > 0 {
			copy(v.at(i), last)
		} else {
			v.varying[i] = last
		}
	}
	return nil
}
