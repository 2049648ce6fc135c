package parquet

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// A valueType says what a leaf's stored values mean.
type valueType struct {
	typeName string
	// number is set if the values are plain numbers, which can be written in blocks.
	number typed.Number
	write  func(w *typed.Writer, value []byte)
}

const (
	secondsInDay = 24 * 60 * 60
	// julianEpoch is the Julian day of 1970-01-01, from which the old 96-bit timestamps count.
	julianEpoch = 2440588
	// maxDecimal bounds a decimal's bytes and its scale, far above what any writer allows.
	maxDecimal = 1000
)

// setType sets a leaf's width and value type. Length is that of an array of fixed length.
func (f *field) setType(length int) error {
	switch f.physical {
	case spec.Boolean:
		f.width, f.valueType = 1, valueType{typeName: "bool", write: writeBool}
	case spec.Int32:
		f.width, f.valueType = 4, numberType('i', 4)
	case spec.Int64:
		f.width, f.valueType = 8, numberType('i', 8)
	case spec.Float:
		f.width, f.valueType = 4, numberType('f', 4)
	case spec.Double:
		f.width, f.valueType = 8, numberType('f', 8)
	case spec.Int96:
		f.width, f.valueType = 12, valueType{typeName: "timestamp[ns]", write: writeInt96}
	case spec.ByteArray:
		f.valueType = valueType{typeName: "binary", write: (*typed.Writer).Bytes}
	case spec.FixedLenByteArray:
		if length <= 0 {
			return format.Syntaxf("the Parquet field %q has a length of %d", f.name, length)
		}
		f.width, f.valueType = length, valueType{typeName: fmt.Sprintf("binary[%d]", length), write: (*typed.Writer).Bytes}
	default:
		return typed.Unsupported("the type %d of the Parquet field %q", f.physical, f.name)
	}
	if f.logical != nil && !f.applyLogicalType() {
		return typed.Unsupported("the type %s on %s, of the Parquet field %q,", f.logical, f.physical, f.name)
	}
	return nil
}

// applyLogicalType refines the physical type, and reports whether the two go together.
func (f *field) applyLogicalType() bool {
	stored := f.number
	isInteger := stored.Kind == 'i'
	switch t := f.logical.(type) {
	case *spec.StringType, *spec.EnumType, *spec.JsonType:
		f.valueType = valueType{typeName: strings.ToLower(t.String()), write: (*typed.Writer).Text}
		return f.physical == spec.ByteArray
	case *spec.IntType:
		named := typed.Number{Kind: 'u', Size: int(t.BitWidth) / 8}
		if t.IsSigned {
			named.Kind = 'i'
		}
		f.valueType = numberType(named.Kind, f.width)
		f.typeName = named.String()
		return isInteger && slices.Contains([]int8{8, 16, 32, 64}, t.BitWidth)
	case *spec.Float16Type:
		f.valueType = numberType('f', 2)
		return f.width == 2
	case *spec.DecimalType:
		f.valueType = decimalType(t, stored)
		return (isInteger || f.physical >= spec.ByteArray) && t.Scale >= 0 && t.Scale <= maxDecimal
	case *spec.DateType:
		f.valueType = valueType{typeName: "date", write: func(w *typed.Writer, value []byte) {
			w.String(time.Unix(stored.Int(value)*secondsInDay, 0).UTC().Format(time.DateOnly))
		}}
		return f.physical == spec.Int32
	case *spec.TimestampType:
		if t.Unit.Value == nil {
			return false
		}
		f.valueType = timestampType(t, stored)
		return f.physical == spec.Int64
	case *spec.TimeType:
		if t.Unit.Value == nil {
			return false
		}
		f.typeName = "time" + describeUnit(t.Unit, t.IsAdjustedToUTC)
		return isInteger
	case *spec.NullType:
		f.typeName = "null"
	default:
		// The stored values stand for themselves, under the type's name.
		f.typeName = t.String() + " in " + f.typeName
	}
	return true
}

func numberType(kind byte, size int) valueType {
	number := typed.Number{Kind: kind, Size: size}
	return valueType{number.String(), number, func(w *typed.Writer, value []byte) { w.Number(number, value) }}
}

func writeBool(w *typed.Writer, value []byte) {
	if value[0] == 0 {
		w.JSON("false")
	} else {
		w.JSON("true")
	}
}

func describeUnit(unit spec.TimeUnit, inUTC bool) string {
	name := strings.NewReplacer("1", "", "µ", "u").Replace(unit.Value.Duration().String())
	if inUTC {
		name += ", UTC"
	}
	return "[" + name + "]"
}

const localLayout = "2006-01-02T15:04:05.999999999"

func timestampType(t *spec.TimestampType, stored typed.Number) valueType {
	unit, layout := int64(t.Unit.Value.Duration()), localLayout
	if t.IsAdjustedToUTC {
		layout = time.RFC3339Nano
	}
	perSecond := int64(time.Second) / unit
	var text []byte
	return valueType{typeName: "timestamp" + describeUnit(t.Unit, t.IsAdjustedToUTC), write: func(w *typed.Writer, value []byte) {
		count := stored.Int(value)
		text = time.Unix(count/perSecond, count%perSecond*unit).UTC().AppendFormat(text[:0], layout)
		w.Text(text)
	}}
}

func writeInt96(w *typed.Writer, value []byte) {
	nanoseconds, day := int64(binary.LittleEndian.Uint64(value)), int64(int32(binary.LittleEndian.Uint32(value[8:])))
	w.String(time.Unix((day-julianEpoch)*secondsInDay, nanoseconds).UTC().Format(localLayout))
}

// decimalType reads an integer, or else big-endian bytes in two's complement, as a count of the scale's units.
func decimalType(t *spec.DecimalType, stored typed.Number) valueType {
	return valueType{typeName: fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale), write: func(w *typed.Writer, value []byte) {
		var units big.Int
		switch {
		case stored.Kind == 'i':
			units.SetInt64(stored.Int(value))
		case len(value) == 0 || len(value) > maxDecimal:
			w.Bytes(value)
			return
		case value[0] >= 0x80:
			units.Sub(units.SetBytes(value), new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
		default:
			units.SetBytes(value)
		}
		text := units.String()
		if t.Scale > 0 {
			text += fmt.Sprintf("e-%d", t.Scale)
			exact, _ := new(big.Rat).SetString(text) // It is a number.
			text = exact.FloatString(int(t.Scale))
		}
		w.JSON(text)
	}}
}
