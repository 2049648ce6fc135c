package feather

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/format/arrow"
	"github.com/recheck/recheck/internal/format/typed"
)

// maxScale bounds a decimal's scale, far above what any writer allows.
const maxScale = 1000

// offsetSize returns the size of an offset, for a kind whose values lie between two, and else 0.
func offsetSize(k arrow.Kind) int {
	switch k {
	case arrow.Binary, arrow.String, arrow.List, arrow.Map:
		return 4
	case arrow.LargeBinary, arrow.LargeString, arrow.LargeList:
		return 8
	}
	return 0
}

func isList(k arrow.Kind) bool {
	return k == arrow.List || k == arrow.LargeList || k == arrow.FixedList || k == arrow.Map
}

func isString(k arrow.Kind) bool {
	return k == arrow.String || k == arrow.LargeString || k == arrow.StringView
}

// check refuses the fields that cannot be read, and notes the factors.
func (t *table) check(fields []*arrow.Field, inFactor bool) {
	for _, f := range fields {
		switch {
		case f.Kind < arrow.Null, f.Kind > arrow.StringView, f.Kind == arrow.Interval, f.Kind == arrow.Union, f.Kind == arrow.RunEnds,
			inFactor && f.Dictionary != nil, max(f.Scale, -f.Scale) > maxScale, f.Size > typed.MaxPart:
			t.Fail(typed.Unsupported("the type of the Feather field %q", f.Name))
		case isList(f.Kind) && len(f.Children) != 1, !isList(f.Kind) && f.Kind != arrow.Struct && len(f.Children) > 0:
			t.damaged("a field's children do not fit its type")
		case f.Dictionary != nil:
			t.factors[f.Dictionary.ID] = f
		}
		t.check(f.Children, inFactor || f.Dictionary != nil)
	}
}

// typeName spells a type without how Arrow holds it in memory.
func typeName(f *arrow.Field) string {
	switch f.Kind {
	case arrow.Null:
		return "null"
	case arrow.Bool:
		return "bool"
	case arrow.Int, arrow.Float:
		return f.Number.String()
	case arrow.String, arrow.LargeString, arrow.StringView:
		return "string"
	case arrow.FixedBinary:
		return fmt.Sprintf("binary[%d]", f.Size)
	case arrow.Decimal:
		return fmt.Sprintf("decimal(%d,%d)", f.Precision, f.Scale)
	case arrow.Date:
		return "date"
	case arrow.Time:
		return "time[" + f.Unit + "]"
	case arrow.Duration:
		return "duration[" + f.Unit + "]"
	case arrow.Timestamp:
		return strings.TrimSuffix("timestamp in "+f.Zone, " in ")
	case arrow.List, arrow.LargeList, arrow.FixedList:
		return "list<" + typeName(f.Children[0]) + ">"
	case arrow.Map:
		return "map<" + typeName(f.Children[0]) + ">"
	case arrow.Struct:
		var members []string
		for _, child := range f.Children {
			members = append(members, strconv.Quote(child.Name)+": "+typeName(child))
		}
		return "struct<" + strings.Join(members, ", ") + ">"
	}
	return "binary"
}

// writeRange writes an array's values from one index up to another.
func (t *table) writeRange(a *array, from, to int) {
	if from < 0 || from > to || to > a.length {
		t.damaged("an offset lies outside its values")
	}
	for i := from; i < to && t.Err() == nil; i++ {
		switch {
		case a.isNull(i), a.Kind == arrow.Null:
			t.JSON("null")
		case a.isIndices:
			t.writeLevel(a, i)
		default:
			t.writeValue(a, i)
		}
	}
}

func (t *table) writeLevel(a *array, i int) {
	number := a.Dictionary.Index
	index := int(number.Word(a.values[i*number.Size:]))
	if number.Kind == 'i' {
		index = int(number.Int(a.values[i*number.Size:]))
	}
	for _, part := range t.levels[a.Dictionary.ID] {
		if index < part.length {
			t.writeRange(part, index, index+1)
			return
		}
		index -= part.length
	}
	t.damaged("a factor has a value that is none of its levels")
}

func (t *table) writeValue(a *array, i int) {
	switch {
	case a.Kind == arrow.Bool:
		t.JSON(strconv.FormatBool(bit(a.values, i)))
	case a.Kind == arrow.Struct:
		names := typed.Names{}
		t.Begin('{')
		for _, child := range a.children {
			t.Key(names.Distinct(child.Name))
			t.writeRange(child, i, i+1)
		}
		t.End('}')
	case isList(a.Kind):
		from, to := a.bounds(i)
		t.Begin('[')
		t.writeRange(a.children[0], from, to)
		t.End(']')
	case a.Kind == arrow.Date, a.Kind == arrow.Timestamp:
		t.String(moment(a.Field, a.Number.Int(a.values[i*a.Number.Size:])))
	case a.Number.Size > 0:
		t.Number(a.Number, a.values[i*a.Number.Size:])
	case a.Kind == arrow.Decimal:
		t.JSON(decimal(a.values[i*a.Size:][:a.Size], a.Scale))
	case isString(a.Kind):
		t.Text(t.content(a, i))
	default:
		t.Bytes(t.content(a, i))
	}
}

// bounds returns where a value lies in its array's child or data.
func (a *array) bounds(i int) (from, to int) {
	offset := typed.Number{Kind: 'i', Size: offsetSize(a.Kind)}
	if offset.Size == 0 {
		return i * a.Size, (i + 1) * a.Size
	}
	return int(offset.Int(a.values[i*offset.Size:])), int(offset.Int(a.values[(i+1)*offset.Size:]))
}

// content returns the bytes of a string or a binary value. A view holds a short one itself.
func (t *table) content(a *array, i int) []byte {
	const longestInView = 12
	from, to := a.bounds(i)
	var data []byte
	switch a.Kind {
	case arrow.FixedBinary:
		data = a.values
	case arrow.BinaryView, arrow.StringView:
		view := a.values[i*viewSize:]
		size, buffer := int(le.Uint32(view)), int(le.Uint32(view[8:]))
		if size <= longestInView {
			return view[4:][:size]
		}
		if from = int(le.Uint32(view[12:])); buffer < len(a.data) {
			data = a.data[buffer]
		}
		to = from + size
	default:
		data = a.data[0]
	}
	if from < 0 || from > to || to > len(data) {
		t.damaged("an offset lies outside its values")
		return nil
	}
	return data[from:to]
}

// moment spells a date or a timestamp in ISO 8601. One that has a zone is given in UTC.
func moment(f *arrow.Field, count int64) string {
	const secondsInDay = 24 * 60 * 60
	var at time.Time
	switch f.Unit {
	case "day":
		at = time.Unix(count*secondsInDay, 0)
	case "s":
		at = time.Unix(count, 0)
	case "ms":
		at = time.UnixMilli(count)
	case "us":
		at = time.UnixMicro(count)
	default:
		at = time.Unix(0, count)
	}
	text := at.UTC().Format("2006-01-02T15:04:05.999999999")
	switch {
	case f.Kind == arrow.Date:
		return strings.TrimSuffix(text, "T00:00:00")
	case f.Zone != "":
		return text + "Z"
	}
	return text
}

// decimal reads little-endian bytes in two's complement as a count of the scale's units.
func decimal(stored []byte, scale int) string {
	stored = slices.Clone(stored)
	slices.Reverse(stored)
	units := new(big.Int).SetBytes(stored)
	if stored[0] >= 0x80 {
		units.Sub(units, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	exact, _ := new(big.Rat).SetString(fmt.Sprintf("%se%d", units, -scale)) // It is a number.
	return exact.FloatString(max(0, scale))
}
