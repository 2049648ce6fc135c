package document

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/internal/text/excerpt"
)

// Value is a place in a document, which may be absent.
//
// Reading a value of the wrong type records a problem and gives the zero value.
// Reading an absent one gives the zero value in silence, so that one mistake
// makes one problem.
type Value struct {
	doc  *Document
	node *node
	path string
	line int
}

// Exists reports whether the value is present, if only as null.
func (v Value) Exists() bool { return v.node != nil }

// Kind is '"', '0', '{', '[', 't', 'f' or 'n', and 0 if the value is absent.
func (v Value) Kind() jsontext.Kind {
	if v.node == nil {
		return 0
	}
	return v.node.kind
}

// Key is the value's name in its object.
func (v Value) Key() string {
	if v.node == nil {
		return ""
	}
	return v.node.key
}

// Path names the value in messages, as in "inputs[0].url".
func (v Value) Path() string { return v.path }

// Line is where the value starts, or for an absent one where its parent does.
func (v Value) Line() int { return v.line }

// Span is the value's range in the document's Text.
func (v Value) Span() (start, end int) {
	if v.node == nil {
		return 0, 0
	}
	return v.node.start, v.node.end
}

// Raw is the value's JSON as written.
func (v Value) Raw() jsontext.Value {
	start, end := v.Span()
	return v.doc.Text[start:end:end]
}

// Problemf records a problem at this value.
func (v Value) Problemf(format string, args ...any) {
	v.doc.problems = append(v.doc.problems,
		Problem{File: v.doc.file, Line: v.line, Field: v.path, Message: fmt.Sprintf(format, args...)})
}

func (v Value) is(kind jsontext.Kind, want string) bool {
	if v.Exists() && v.Kind() != kind {
		v.wrong(want)
	}
	return v.Kind() == kind
}

func (v Value) wrong(want string) {
	const longest = 60
	var seen string
	switch v.Kind() {
	case '{':
		seen = "an object"
	case '[':
		seen = "a list"
	default:
		seen = excerpt.Start(string(v.Raw()), longest)
	}
	v.Problemf("must be %s, not %s", want, seen)
}

// Text reads a string.
func (v Value) Text() string {
	if !v.is('"', "a string") {
		return ""
	}
	return v.node.text
}

// NonEmpty reads a string that must hold more than white space.
func (v Value) NonEmpty() string {
	text := v.Text()
	if v.Kind() == '"' && strings.TrimSpace(text) == "" {
		v.Problemf("must not be empty")
	}
	return text
}

// OneOf reads a string that must be among choices.
func (v Value) OneOf(choices ...string) string {
	text := v.Text()
	if v.Kind() == '"' && !slices.Contains(choices, text) {
		v.wrong("one of " + strings.Join(choices, ", "))
		return ""
	}
	return text
}

// Bool reads true or false.
func (v Value) Bool() bool { return v.Kind() != 'f' && v.is('t', "true or false") }

// Float reads a finite number.
func (v Value) Float() float64 {
	if !v.is('0', "a number") {
		return 0
	}
	number, err := strconv.ParseFloat(v.node.text, 64)
	if err != nil {
		v.wrong("a number of ordinary size")
		return 0
	}
	return number
}

// Int reads a whole number.
func (v Value) Int() int {
	const largestExact = 1 << 53
	if !v.is('0', "a whole number") {
		return 0
	}
	number, err := strconv.ParseFloat(v.node.text, 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > largestExact {
		v.wrong("a whole number")
		return 0
	}
	return int(number)
}

// List reads the elements of a list.
func (v Value) List() []Value {
	if !v.is('[', "a list") {
		return nil
	}
	items := make([]Value, len(v.node.children))
	for i, child := range v.node.children {
		items[i] = Value{doc: v.doc, node: child, path: v.path + "[" + strconv.Itoa(i) + "]", line: child.line}
	}
	return items
}

// Each reads a list, with read for each element.
func Each[T any](v Value, read func(Value) T) []T {
	var items []T
	for _, item := range v.List() {
		items = append(items, read(item))
	}
	return items
}

// Members reads the members of an object, in the order written.
func (v Value) Members() []Value {
	if !v.is('{', "an object") {
		return nil
	}
	members := make([]Value, len(v.node.children))
	for i, child := range v.node.children {
		members[i] = v.member(child.key, child)
	}
	return members
}

// Get returns an optional member of an object.
func (v Value) Get(key string) Value {
	if v.is('{', "an object") {
		for _, child := range v.node.children {
			if child.key == key {
				return v.member(key, child)
			}
		}
	}
	return v.member(key, nil)
}

// Optional is Get, with null read as absent.
func (v Value) Optional(key string) Value {
	if member := v.Get(key); member.Kind() != 'n' {
		return member
	}
	return v.member(key, nil)
}

// Need returns a member of an object, and records a problem if it is missing.
func (v Value) Need(key string) Value {
	member := v.Get(key)
	if v.Kind() == '{' && !member.Exists() {
		member.Problemf("is missing")
	}
	return member
}

// Only records a problem for each key of an object that is not known.
func (v Value) Only(known ...string) {
	for _, member := range v.Members() {
		if !slices.Contains(known, member.Key()) {
			member.Problemf("unknown key %q%s", member.Key(), Suggest(member.Key(), known))
		}
	}
}

func (v Value) member(key string, child *node) Value {
	member := Value{doc: v.doc, node: child, path: key, line: v.line}
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return !strconv.IsPrint(r) }) {
		member.path = strconv.Quote(key)
	}
	if v.path != "" {
		member.path = v.path + "." + member.path
	}
	if child != nil {
		member.line = child.line
	}
	return member
}
