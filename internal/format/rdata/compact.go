package rdata

import (
	"math"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

var (
	integerType = typed.Number{Kind: 'i', Size: 4, BigEndian: true}
	doubleType  = typed.Number{Kind: 'f', Size: 8, BigEndian: true}
)

// A sequence stands for a vector such as 1:n.
type sequence struct{ start, step float64 }

// expand turns one of R's own compact forms (ALTREP) into the vector that it stands for.
// That of any other package stays as it is, and is compared as it is stored.
func (p *parser) expand(o *object) {
	class, state := o.tag, o.first
	if !p.ok() || !class.is(pairlistKind) || !class.first.is(symbolKind) || !class.rest.is(pairlistKind) ||
		!class.rest.first.is(symbolKind) || class.rest.first.name != "base" {
		return
	}
	var plain object
	switch name := class.first.name; {
	case name == "compact_intseq", name == "compact_realseq":
		plain = p.expandSequence(state, name == "compact_intseq")
	case !state.is(pairlistKind) || state.first == nil:
		return
	case strings.HasPrefix(name, "wrap_"):
		plain = *state.first
	case name == "deferred_string" && (state.first.is(integerKind) || state.first.is(doubleKind)) && state.first.spelled == nil:
		penalty := p.few(state.rest, 1)
		if penalty == nil || !p.isWhole(state.first) {
			return
		}
		plain = *state.first
		plain.spelled = new(int64(penalty[0]))
	default:
		return
	}
	plain.flags, plain.attributes = o.flags&^0xFF|flags(plain.kind()), o.attributes
	*o = plain
}

func (p *parser) expandSequence(state *object, ofIntegers bool) object {
	numbers := p.few(state, 3)
	if numbers == nil || !(numbers[0] >= 0 && numbers[0] < 1<<53) || !(math.Abs(numbers[1]) < 1<<53) || math.Abs(numbers[2]) != 1 {
		p.fail(format.Syntaxf("R's data has a sequence that is not a length, a start and a step"))
		return object{}
	}
	plain := object{flags: flags(doubleKind), length: int64(numbers[0]), sequence: &sequence{numbers[1], numbers[2]}}
	if ofIntegers {
		plain.flags = flags(integerKind)
	}
	p.fail(p.file.Claim(plain.length, 8))
	return plain
}

// few returns the numbers of a vector that has just so many, or nil.
func (in *input) few(o *object, n int64) (numbers []float64) {
	if !o.is(integerKind) && !o.is(doubleKind) || o.length != n || o.spelled != nil {
		return nil
	}
	in.eachBlock(o, func(b format.Block) {
		numbers = append(numbers, b.Floats...)
		for _, integer := range b.Ints {
			numbers = append(numbers, float64(integer))
		}
	})
	return numbers
}

// isWhole reports whether a vector has only whole numbers of up to 15 digits. How R spells others depends on its version.
func (in *input) isWhole(o *object) bool {
	whole := true
	in.eachBlock(o, func(b format.Block) {
		for i, f := range b.Floats {
			whole = whole && (b.Nulls != nil && b.Nulls[i] || f == math.Trunc(f) && math.Abs(f) < 1e15)
		}
	})
	return whole
}

// spell writes a whole number as R's as.character does: in scientific notation if that is shorter by more than the penalty.
func spell(n, penalty int64) string {
	fixed, scientific := strconv.FormatInt(n, 10), strconv.FormatFloat(float64(n), 'e', -1, 64)
	if int64(len(fixed)) > int64(len(scientific))+penalty {
		return scientific
	}
	return fixed
}

// eachBlock hands use the elements of a logical, integer or double vector, or the parts of a complex one. NA is null.
func (in *input) eachBlock(o *object, use func(format.Block)) {
	if o.sequence != nil {
		in.eachOfSequence(o, use)
		return
	}
	number, size := integerType, o.length*o.kind().elementSize()
	if o.is(doubleKind) || o.is(complexKind) {
		number = doubleType
	}
	var room format.Block
	var nulls []bool
	in.fail(typed.Chunks(in.section(o.at, size), size/int64(number.Size), number.Size, inside, func(data []byte) error {
		b := number.Decode(&room, data)
		nulls = typed.Resize(nulls, b.Len())
		if markNA(nulls, b) {
			b.Nulls = nulls
		}
		use(b)
		return in.file.Err()
	}))
}

// markNA finds the elements that are NA, and reports whether there is one. R's NA is the NaN whose low word is 1954.
func markNA(nulls []bool, b format.Block) (found bool) {
	for i, f := range b.Floats {
		nulls[i] = math.IsNaN(f) && uint32(math.Float64bits(f)) == 1954
		found = found || nulls[i]
	}
	for i, n := range b.Ints {
		nulls[i] = n == math.MinInt32
		found = found || nulls[i]
	}
	return found
}

func (in *input) eachOfSequence(o *object, use func(format.Block)) {
	var b format.Block
	for i := int64(0); i < o.length; i++ {
		if value := o.sequence.start + float64(i)*o.sequence.step; o.is(integerKind) {
			b.Ints = append(b.Ints, int64(value))
		} else {
			b.Floats = append(b.Floats, value)
		}
		if b.Len() == typed.BlockLength || i == o.length-1 {
			use(b)
			b.Ints, b.Floats = b.Ints[:0], b.Floats[:0]
			if !in.ok() {
				return
			}
		}
	}
}
