package parquet

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/typed"
)

// maxNesting keeps each level within a byte.
const maxNesting = 100

// A field is a node of the schema: a group of fields, or a leaf, whose values are stored as one column.
type field struct {
	// key is the name, made distinct among its siblings'.
	name, key  string
	repetition spec.FieldRepetitionType
	logical    spec.LogicalTypeValue
	// defined is the definition level at which the field is present, and repeated its repetition level.
	defined, repeated uint8
	children          []*field
	// leaves lists the leaves at or under this field.
	leaves []*field

	// The rest is for a leaf.
	index    int
	physical spec.Type
	// width is the size of a value, or 0 if that varies.
	width int
	valueType
}

type schemaReader struct {
	rest []spec.SchemaElement
	// annotated says which of those have a logical type, whether or not the library knows it.
	annotated []annotation
	leaves    int
}

type annotation struct {
	Logical thrift.Null[struct{}] `thrift:"10,optional"`
}

func readSchema(elements []spec.SchemaElement, footer []byte) (*field, error) {
	var outline struct {
		Schema thrift.Slice[annotation] `thrift:"2,required"`
	}
	err := thrift.NewDecoder(compact.NewReaderFromBytes(footer)).Decode(&outline)
	if err != nil || len(elements) == 0 || len(outline.Schema) != len(elements) {
		return nil, format.Syntaxf("the Parquet footer has no sound schema")
	}
	r := schemaReader{rest: elements[1:], annotated: outline.Schema[1:]}
	root := &field{}
	if err := r.readChildren(root, elements[0].NumChildren.V, 0); err != nil {
		return nil, err
	}
	if len(r.rest) > 0 {
		return nil, format.Syntaxf("the Parquet schema has fields that belong to no group")
	}
	return root, nil
}

func (r *schemaReader) readChildren(parent *field, count int32, depth int) error {
	if depth > maxNesting {
		return strictjson.ErrDepth
	}
	names := typed.Names{}
	for range count {
		if len(r.rest) == 0 {
			return format.Syntaxf("the Parquet schema lacks a field of %q", parent.name)
		}
		child, err := r.readField(parent, depth)
		if err != nil {
			return err
		}
		child.key = names.Distinct(child.name)
		parent.children, parent.leaves = append(parent.children, child), append(parent.leaves, child.leaves...)
	}
	return nil
}

func (r *schemaReader) readField(parent *field, depth int) (*field, error) {
	e, annotated := r.rest[0], r.annotated[0].Logical.Valid
	r.rest, r.annotated = r.rest[1:], r.annotated[1:]
	f := &field{name: e.Name, repetition: e.RepetitionType.V, logical: e.LogicalType.Value, defined: parent.defined, repeated: parent.repeated}
	switch f.repetition {
	case spec.Required:
	case spec.Optional:
		f.defined++
	case spec.Repeated:
		f.defined++
		f.repeated++
	default:
		return nil, format.Syntaxf("the Parquet field %q is neither required, optional nor repeated", f.name)
	}
	if f.logical == nil && !annotated && e.ConvertedType.Valid {
		f.logical = fromConverted(e)
	}
	if f.logical == nil && (annotated || e.ConvertedType.Valid) {
		return nil, typed.Unsupported("the logical type of the Parquet field %q", f.name)
	}
	if e.NumChildren.V > 0 {
		return f, r.readChildren(f, e.NumChildren.V, depth+1)
	}
	if !e.Type.Valid {
		return nil, typed.Unsupported("the empty Parquet group %q", f.name)
	}
	f.index, f.physical, f.leaves = r.leaves, e.Type.V, []*field{f}
	r.leaves++
	return f, f.setType(int(e.TypeLength.V))
}

// An interval has only a converted type.
type interval struct{ spec.LogicalTypeValue }

func (interval) String() string { return "INTERVAL" }

// fromConverted returns the logical type that an older writer gave as a converted type, or nil.
func fromConverted(e spec.SchemaElement) spec.LogicalTypeValue {
	millis, micros := spec.TimeUnit{Value: &spec.MilliSeconds{}}, spec.TimeUnit{Value: &spec.MicroSeconds{}}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8:
		return &spec.StringType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &spec.MapType{}
	case deprecated.List:
		return &spec.ListType{}
	case deprecated.Enum:
		return &spec.EnumType{}
	case deprecated.Decimal:
		return &spec.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		return &spec.DateType{}
	case deprecated.TimeMillis:
		return &spec.TimeType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimeMicros:
		return &spec.TimeType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.TimestampMillis:
		return &spec.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &spec.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &spec.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &spec.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	case deprecated.Json:
		return &spec.JsonType{}
	case deprecated.Bson:
		return &spec.BsonType{}
	case deprecated.Interval:
		return interval{}
	}
	return nil
}

// repeatedChild returns the one repeated field of a list or a map, or nil if this is another kind of field.
func (f *field) repeatedChild() *field {
	switch f.logical.(type) {
	case *spec.ListType, *spec.MapType:
		if len(f.children) == 1 && f.children[0].repetition == spec.Repeated {
			return f.children[0]
		}
	}
	return nil
}

// element returns the field that each item of a list is, or nil if an item is the repeated field itself.
// Writers name the levels of a list differently, and the oldest leave one out.
func (f *field) element() *field {
	items := f.repeatedChild()
	if _, isList := f.logical.(*spec.ListType); isList && len(items.children) == 1 && items.name != "array" && items.name != f.name+"_tuple" {
		return items.children[0]
	}
	return nil
}

// describe spells a field's type, as in `list<float64>`. Whether it admits null is left out.
func (f *field) describe() string {
	if f.repetition == spec.Repeated {
		return "list<" + f.describeOne() + ">"
	}
	return f.describeOne()
}

func (f *field) describeOne() string {
	if f.children == nil {
		return f.typeName
	}
	if items := f.repeatedChild(); items != nil {
		kind := strings.ToLower(f.logical.String())
		if element := f.element(); element != nil {
			return kind + "<" + element.describe() + ">"
		}
		return kind + "<" + items.describeOne() + ">"
	}
	var members []string
	for _, child := range f.children {
		members = append(members, strconv.Quote(child.name)+": "+child.describe())
	}
	kind := "struct"
	if _, isPair := f.logical.(*spec.MapType); f.logical != nil && !isPair {
		kind = strings.ToLower(f.logical.String())
	}
	return fmt.Sprintf("%s<%s>", kind, strings.Join(members, ", "))
}
