package strictjson

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"

	"github.com/recheck/recheck/internal/rule/decimal"
)

// A Form is the canonical encoding of a value: two values have the same Form
// only if they are equal as typed trees, or SHA-256 collides.
//
// It is compact JSON with one spelling for each number and string, and one order
// for each set of keys. To keep it small, the long value of a member and the long
// start of an array are replaced by their SHA-256. Those digests, and masks, start
// with a byte that no JSON value starts with, so no value can stand in for them.
type Form struct {
	buf     []byte
	members []member // of all open objects
	order   []uint64 // for each member, the hash of its key above its index
	scratch []byte
	spare   []uint64
}

const (
	tagMask = iota + 1
	tagValueDigest
	tagPrefixDigest

	longValue  = 256
	longPrefix = 32 << 10
)

// Reset empties the Form.
func (f *Form) Reset() { f.buf, f.members, f.order = f.buf[:0], f.members[:0], f.order[:0] }

// Len returns the size of the encoding so far.
func (f *Form) Len() int { return len(f.buf) }

// Since returns what was written since Len was start.
func (f *Form) Since(start int) []byte { return f.buf[start:] }

// Truncate drops the whole values written since Len was start.
func (f *Form) Truncate(start int) { f.buf = f.buf[:start] }

// Sum returns the digest of what was written since Len was start.
func (f *Form) Sum(start int) [sha256.Size]byte { return sha256.Sum256(f.buf[start:]) }

// Mask writes a value that equals only a mask with the same content.
func (f *Form) Mask(content []byte) {
	f.buf = append(binary.AppendUvarint(append(f.buf, tagMask), uint64(len(content))), content...)
}

// Scalar writes a value that Scanner.Scalar returned.
func (f *Form) Scalar(text []byte) { f.buf = AppendScalar(f.buf, text) }

// AppendScalar appends the Form of a value that Scanner.Scalar returned.
func AppendScalar(dst, text []byte) []byte {
	switch kind := KindOf(text); {
	case kind == String:
		return append(appendUnescaped(append(dst, '"'), text, true), '"')
	case kind != Number:
		return append(dst, text...)
	case digitsEnd(text, 1) < len(text):
		return decimal.AppendCanonical(dst, text)
	case string(text) == "-0":
		return append(dst, '0')
	}
	return append(dst, text...)
}

// fold replaces everything from start on with its digest.
func (f *Form) fold(start int, tag byte) {
	sum := f.Sum(start)
	f.buf = append(append(f.buf[:start], tag), sum[:]...)
}

// An Open is an array or object that is being written.
type Open struct{ start, first int }

// BeginArray starts an array.
func (f *Form) BeginArray() Open {
	f.buf = append(f.buf, '[')
	return Open{start: len(f.buf)}
}

// Element must be called before each element is written.
func (f *Form) Element(array Open) {
	if len(f.buf)-array.start > longPrefix {
		f.fold(array.start, tagPrefixDigest)
	}
	if len(f.buf) > array.start {
		f.buf = append(f.buf, ',')
	}
}

// EndArray ends an array.
func (f *Form) EndArray() { f.buf = append(f.buf, ']') }

// BeginObject starts an object, whose members may be written in any order.
func (f *Form) BeginObject() Open {
	f.buf = append(f.buf, '{')
	return Open{len(f.buf), len(f.members)}
}

// Key must be called before each value is written. It takes the unescaped key.
func (f *Form) Key(object Open, key []byte) {
	if len(f.members) > object.first {
		f.endMember()
		f.buf = append(f.buf, ',')
	}
	f.scratch = AppendQuoted(f.scratch[:0], key)
	f.addKey(f.scratch, 0)
	f.buf = append(f.buf, ':')
}

// EndObject ends an object. It does not look for duplicate keys: a Scanner does.
func (f *Form) EndObject(object Open) {
	if len(f.members) > object.first {
		f.endMember()
		f.sortKeys(object.first)
		f.rearrange(object.start, object.first)
		f.dropMembers(object.first)
	}
	f.buf = append(f.buf, '}')
}

// Canonical returns the Form of a whole JSON text.
func Canonical(text []byte, options Options) ([]byte, error) {
	var s Scanner
	var f Form
	s.ResetBytes(bytes.TrimPrefix(text, []byte("\uFEFF")), options)
	if err := s.Encode(&f); err != nil {
		return nil, err
	}
	return f.buf, s.End()
}
