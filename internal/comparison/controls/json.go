package controls

import (
	"bytes"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
)

// A node is a JSON value in a text that the comparison has found valid. Its
// children are read only when asked for.
type node struct {
	doc        *doc
	parent     *node
	step       selector.Step
	keyStart   int // where its key starts; start, if it has none
	start, end int
	// found is the child last looked up: many links may name one field of a large object.
	found atomic.Pointer[node]
}

const jsonSpace = " \t\r\n"

func (d *doc) newRoot() *node {
	if d.isLines() {
		return &node{doc: d, end: len(d.text)}
	}
	start := skipAny(d.text, 0, jsonSpace)
	return &node{doc: d, keyStart: start, start: start, end: len(bytes.TrimRight(d.text, jsonSpace))}
}

func skipAny(text []byte, at int, set string) int {
	for at < len(text) && strings.IndexByte(set, text[at]) >= 0 {
		at++
	}
	return at
}

// isLines reports whether n is the array that the lines of a file stand for.
func (n *node) isLines() bool { return n.parent == nil && n.doc.isLines() }

// kind is the first byte of the value, or '0' for any finite number.
func (n *node) kind() byte {
	if n.isLines() {
		return '['
	}
	first := n.doc.text[n.start]
	if last := n.doc.text[n.end-1]; isDigit(last) {
		return '0'
	}
	return first
}

func (n *node) isContainer() bool { return n.kind() == '{' || n.kind() == '[' }

func (n *node) raw() []byte { return n.doc.text[n.start:n.end] }

// separator is what stands between two children.
func (n *node) separator() string {
	if n.isLines() {
		return "\n"
	}
	return ","
}

var (
	scanners   = sync.Pool{New: func() any { return new(strictjson.Scanner) }}
	errStopped = errors.New("no more children are wanted")
)

// each yields the children without keeping them.
func (n *node) each() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if !n.isContainer() {
			return
		}
		scanner := scanners.Get().(*strictjson.Scanner)
		defer scanners.Put(scanner)
		scanner.ResetBytes(n.raw(), strictjson.Options{Lines: n.isLines(), NaN: true, Duplicates: true, MaxDepth: math.MaxInt32})
		offset := func() int { return n.start + int(scanner.Mark().Offset) }
		previousEnd := n.start + 1
		child := func(step selector.Step) error {
			c := &node{doc: n.doc, parent: n, step: step, start: skipAny(n.doc.text, offset(), jsonSpace)}
			c.keyStart = c.start
			if step.Kind == selector.Name {
				c.keyStart = skipAny(n.doc.text, previousEnd, jsonSpace+",")
			}
			err := scanner.Skip()
			c.end, previousEnd = offset(), offset()
			if err == nil && !yield(c) {
				return errStopped
			}
			return err
		}
		// The text is valid, so the only error is errStopped.
		if n.kind() == '{' {
			_ = scanner.Object(func(key []byte) error { return child(selector.Key(string(key))) })
		} else {
			_ = scanner.Array(func(index int) error { return child(selector.Item(index)) })
		}
	}
}

// child returns the one child that a name or an index leads to, or nil.
func (n *node) child(step selector.Step) *node {
	if step.Kind == selector.Index && step.Index < 0 {
		for range n.each() {
			step.Index++
		}
	}
	if known := n.found.Load(); known != nil && known.step == step {
		return known
	}
	for child := range n.each() {
		if child.step == step {
			n.found.Store(child)
			return child
		}
	}
	return nil
}

// find yields what the path selects below n. An object's members come in the order of their keys.
func (n *node) find(path selector.Path) iter.Seq[*node] {
	return func(yield func(*node) bool) { n.descend(path, yield) }
}

func (n *node) descend(path selector.Path, yield func(*node) bool) bool {
	if len(path) == 0 {
		return yield(n)
	}
	if path[0].Kind != selector.Wildcard {
		child := n.child(path[0])
		return child == nil || child.descend(path[1:], yield)
	}
	children := n.each()
	if n.kind() == '{' {
		children = slices.Values(slices.SortedFunc(children, func(a, b *node) int { return strings.Compare(a.step.Name, b.step.Name) }))
	}
	for child := range children {
		if !child.descend(path[1:], yield) {
			return false
		}
	}
	return true
}

// lastChildren returns a few children from the end, the last first.
func (n *node) lastChildren() []*node {
	const few = 256
	var last []*node
	for child := range n.each() {
		last = append(last, child)
		if len(last) > few {
			last = last[1:]
		}
	}
	slices.Reverse(last)
	return last
}

// walk yields n and all below it, in the order written.
func (n *node) walk() iter.Seq[*node] {
	return func(yield func(*node) bool) { n.visit(yield) }
}

func (n *node) visit(yield func(*node) bool) bool {
	if !yield(n) {
		return false
	}
	for child := range n.each() {
		if !child.visit(yield) {
			return false
		}
	}
	return true
}

func (n *node) path() selector.Path {
	var path selector.Path
	for ; n.parent != nil; n = n.parent {
		path = append(path, n.step)
	}
	slices.Reverse(path)
	return path
}

func unquote(quoted []byte) string { return string(strictjson.AppendText(nil, quoted)) }

func quote(text string) string { return string(strictjson.AppendQuoted(nil, []byte(text))) }

// unusedKey is the key that an object gains.
func (n *node) unusedKey() string {
	key := "recheck-control"
	for n.child(selector.Key(key)) != nil {
		key += "-"
	}
	return key
}

// prepend returns the edit that makes text the first child of a container.
func (n *node) prepend(text string) edit {
	at := n.start + 1
	if n.isLines() {
		at = 0
	}
	for range n.each() {
		return edit{n.doc, at, at, text + n.separator()}
	}
	return edit{n.doc, at, at, text}
}

// grow returns the edit that gives a container one more child.
func (n *node) grow() edit {
	if n.kind() == '{' {
		return n.prepend(quote(n.unusedKey()) + ":0")
	}
	for first := range n.each() {
		return n.prepend(string(first.raw()))
	}
	return n.prepend("0")
}

// removal returns the edit that takes n out of its parent.
func (n *node) removal() edit {
	var previous *node
	for sibling := range n.parent.each() {
		if sibling.start > n.start {
			return edit{n.doc, n.keyStart, sibling.keyStart, ""}
		}
		if sibling.start < n.start {
			previous = sibling
		}
	}
	switch {
	case previous != nil:
		return edit{n.doc, previous.end, n.end, ""}
	case n.parent.isLines():
		return edit{n.doc, 0, len(n.doc.text), ""}
	}
	return edit{n.doc, n.keyStart, n.end, ""}
}

// appendRelaid writes n with other white space, and each object's members in reverse.
func (n *node) appendRelaid(out []byte) []byte {
	if !n.isContainer() {
		return append(out, n.raw()...)
	}
	children := n.each()
	if n.isLines() {
		for child := range children {
			out = append(child.appendRelaid(append(out, ' ')), '\n')
		}
		return out
	}
	if n.kind() == '{' {
		members := slices.Collect(children)
		slices.Reverse(members)
		children = slices.Values(members)
	}
	out = append(out, n.kind())
	separator := " "
	for child := range children {
		out = append(append(out, separator...), n.doc.text[child.keyStart:child.start]...)
		out, separator = child.appendRelaid(out), " , "
	}
	return append(out, ' ', n.doc.text[n.end-1])
}
