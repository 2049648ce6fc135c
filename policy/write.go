package policy

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MarshalJSON writes a valid policy as a file for people to read and edit: keys
// in a fixed order, a rule on one line where it fits, and a final newline.
func (p *Policy) MarshalJSON() ([]byte, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	top := object()
	top.text("schema", Schema)
	top.add("files", each(p.Files, quoted))
	top.add("formats", sortedObject(p.Formats))
	top.add("skip", each(p.Skip, Skip.write))
	top.add("require", each(p.Require, Require.write))
	top.add("same", each(p.Same, Same.write))
	top.add("links", each(p.Links, Link.write))
	top.add("roles", each(p.Roles, Role.write))
	top.add("vary", each(p.Vary, Vary.write))
	top.add("unordered", each(p.Unordered, Unordered.write))
	return []byte(top.broken("") + "\n"), nil
}

// write takes the rule's own keys from rest, and puts its reason last.
func (p Place) write(why string, rest func(*item)) *item {
	o := object()
	o.texts("file", p.File)
	o.texts("at", p.At)
	o.texts("column", p.Column)
	o.text("match", p.Match)
	o.text("every", p.Every)
	if p.Count != 0 {
		o.add("count", literal(strconv.Itoa(p.Count)))
	}
	o.flag("optional", p.Optional)
	rest(o)
	o.text("why", why)
	return o
}

func (r Skip) write() *item { return Place{File: r.File}.write(r.Why, func(*item) {}) }

func (r Require) write() *item {
	return r.Place.write(r.Why, func(o *item) {
		o.add("equals", literal(r.Equals))
		o.add("values", each(r.Values, literal[json.RawMessage]))
	})
}

func (r Same) write() *item {
	return Place{}.write(r.Why, func(o *item) {
		o.add("places", each(r.Places, func(p Place) *item { return p.write("", func(*item) {}) }))
	})
}

func (r Link) write() *item {
	return r.Place.write(r.Why, func(o *item) {
		o.text("target", r.Target)
		o.text("digest", string(r.Digest))
		o.text("encoding", string(r.Encoding))
		o.flag("rebind", r.Rebind)
	})
}

func (r Role) write() *item {
	return r.Place.write(r.Why, func(o *item) {
		o.add("keys", sortedObject(r.Keys))
		o.flag("rebind", r.Rebind)
	})
}

func (r Vary) write() *item {
	return r.Place.write(r.Why, func(o *item) {
		o.text("as", string(r.As))
		o.add("abs", literal(r.Abs))
		o.add("rel", literal(r.Rel))
		o.text("layout", r.Layout)
		o.text("pattern", r.Pattern)
		o.flag("consistent", r.Consistent)
		o.add("level", literal(r.Level))
		o.text("root", r.Root)
	})
}

func (r Unordered) write() *item {
	return r.Place.write(r.Why, func(o *item) {
		o.add("by", each(r.By, quoted))
	})
}

// An item is a JSON value on its way to being laid out. An absent one is nil.
type item struct {
	label      string // `"key": ` inside an object
	start, end string // brackets, or all of a literal
	children   []*item
}

func object() *item { return &item{start: "{", end: "}"} }

func literal[T ~string | ~[]byte](text T) *item {
	if len(text) == 0 {
		return nil
	}
	return &item{start: string(text)}
}

func quoted(text string) *item {
	// The only error is for invalid UTF-8, which is written as U+FFFD all the same.
	quote, _ := jsontext.AppendQuote(nil, text)
	return literal(quote)
}

func each[T any](values []T, write func(T) *item) *item {
	if len(values) == 0 {
		return nil
	}
	list := &item{start: "[", end: "]"}
	for _, value := range values {
		list.children = append(list.children, write(value))
	}
	return list
}

func sortedObject[T ~string](m map[string]T) *item {
	if len(m) == 0 {
		return nil
	}
	o := object()
	for _, key := range slices.Sorted(maps.Keys(m)) {
		o.add(key, quoted(string(m[key])))
	}
	return o
}

func (it *item) add(key string, value *item) {
	if value != nil {
		value.label = quoted(key).start + ": "
		it.children = append(it.children, value)
	}
}

func (it *item) text(key, value string) {
	if value != "" {
		it.add(key, quoted(value))
	}
}

func (it *item) texts(key string, values []string) {
	if len(values) == 1 {
		it.add(key, quoted(values[0]))
		return
	}
	it.add(key, each(values, quoted))
}

func (it *item) flag(key string, value bool) {
	if value {
		it.add(key, literal("true"))
	}
}

func (it *item) flat() string {
	parts := make([]string, len(it.children))
	for i, child := range it.children {
		parts[i] = child.flat()
	}
	return it.label + it.start + strings.Join(parts, ", ") + it.end
}

// broken puts each child on a line, and breaks those that are too long for one.
func (it *item) broken(indent string) string {
	const width = 110
	inner := indent + "  "
	lines := make([]string, len(it.children))
	for i, child := range it.children {
		lines[i] = child.flat()
		holdsRules := indent == "" && len(child.children) > 0 && child.children[0].end == "}"
		if len(child.children) > 0 && (holdsRules || len(inner)+len(lines[i]) > width) {
			lines[i] = child.broken(inner)
		}
	}
	return it.label + it.start + "\n" + inner + strings.Join(lines, ",\n"+inner) + "\n" + indent + it.end
}
