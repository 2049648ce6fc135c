// Package markup is what XML, SVG, HTML and Word files share: a tree of elements, and its view as JSON.
//
// An element is an object. It has "@name" for each attribute, and for each name among its children the list of
// those children, so that <run><time>3</time></run> has its text at $.run.time[0]. Text is "#text", a comment
// "#comment", and "#order" gives the order of children of several names. "#namespace" is there where it changes.
// An element that holds only text is that string.
package markup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
)

// The names of the nodes that are no elements. A processing instruction is named "#?" and its target.
const (
	Text    = "#text"
	Comment = "#comment"
	Doctype = "#doctype"
)

// MaxFile bounds a file, and MaxNodes its tags and attributes, since its tree is held in memory.
const (
	MaxFile  = 256 << 20
	MaxNodes = 1 << 23
)

// CountNodes returns no less than the number of tags and attributes in XML, without parsing it.
func CountNodes(text []byte) int {
	return bytes.Count(text, []byte("<")) + bytes.Count(text, []byte("="))
}

// CheckNodes refuses a tree before any memory is spent on it.
func CheckNodes(count, limit int) error {
	if count > limit {
		return fmt.Errorf("the number of tags and attributes %w of %d; give the file the format \"bytes\"", format.ErrTooLarge, limit)
	}
	return nil
}

// A Node is an element, or a leaf with Data. The document is an element with no name.
type Node struct {
	Name, Namespace string
	Attributes      []Attribute
	Children        []*Node
	Data            string
}

// An Attribute is named as in "id", "xlink:href", "{uri}name", or ":name" in its element's own namespace.
type Attribute struct {
	Name, Value string
	// View, if set, stands for the value.
	View json.RawMessage
}

// IsElement tells an element from text, a comment and the like.
func (n *Node) IsElement() bool { return !strings.HasPrefix(n.Name, "#") }

// Get returns an attribute's value, or "".
func (n *Node) Get(name string) string {
	for _, a := range n.Attributes {
		if a.Name == name {
			return a.Value
		}
	}
	return ""
}

// Root returns the first element among the children, or nil.
func (n *Node) Root() *Node {
	if i := slices.IndexFunc(n.Children, (*Node).IsElement); i >= 0 {
		return n.Children[i]
	}
	return nil
}

// Elements yields the node and the elements in it, in the order of the document.
func (n *Node) Elements() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if child.IsElement() && !child.walk(yield) {
			return false
		}
	}
	return true
}

// Remove takes out the nodes that pass a test, at any depth, and joins the text around them.
func (n *Node) Remove(test func(*Node) bool) {
	for element := range n.Elements() {
		element.Children = JoinText(slices.DeleteFunc(element.Children, test))
	}
}

// JoinText makes one node of each run of text.
func JoinText(nodes []*Node) []*Node {
	joined := nodes[:0]
	for i := 0; i < len(nodes); {
		first, end := nodes[i], i+1
		for first.Name == Text && end < len(nodes) && nodes[end].Name == Text {
			end++
		}
		if end > i+1 {
			var text strings.Builder
			for _, n := range nodes[i:end] {
				text.WriteString(n.Data)
			}
			first.Data = text.String()
		}
		joined, i = append(joined, first), end
	}
	return joined
}

// Space is the characters that markup takes for white space.
const Space = " \t\r\n"

// Unindent removes the line breaks and indentation between elements that have no text beside them.
// It spares an element that asks for that with xml:space, or that keep names.
func (n *Node) Unindent(keep func(*Node) bool) {
	if n.Get("xml:space") == "preserve" || keep != nil && keep(n) {
		return
	}
	isText := func(child *Node) bool { return child.Name == Text }
	hasWords := slices.ContainsFunc(n.Children, func(child *Node) bool {
		return isText(child) && (strings.Trim(child.Data, Space) != "" || !strings.Contains(child.Data, "\n"))
	})
	if !hasWords && len(n.Children) > 1 {
		n.Children = slices.DeleteFunc(n.Children, isText)
	}
	for _, child := range n.Children {
		child.Unindent(keep)
	}
}

// View returns a document as JSON.
func (n *Node) View() json.RawMessage { return n.appendView(nil, "") }

func quote(view []byte, text string) []byte { return strictjson.AppendQuoted(view, []byte(text)) }

func (n *Node) appendView(view []byte, outer string) []byte {
	onlyText := len(n.Children) == 1 && n.Children[0].Name == Text
	switch plain := len(n.Attributes) == 0 && n.Namespace == outer; {
	case !n.IsElement(), plain && len(n.Children) == 0:
		return quote(view, n.Data)
	case plain && onlyText:
		return quote(view, n.Children[0].Data)
	}
	view = append(view, '{')
	key := func(name string) { view = append(quote(view, name), ':') }
	member := func(name, value string) {
		key(name)
		view = append(quote(view, value), ',')
	}
	if n.Namespace != outer {
		member("#namespace", n.Namespace)
	}
	for _, a := range n.Attributes {
		if a.View == nil {
			member("@"+a.Name, a.Value)
		} else {
			key("@" + a.Name)
			view = append(append(view, a.View...), ',')
		}
	}
	groups, order := n.groups()
	if len(groups) > 1 {
		member("#order", order)
	}
	for _, group := range groups {
		key(group[0].Name)
		if onlyText || n.Name == "" && group[0].IsElement() && len(group) == 1 {
			view = append(group[0].appendView(view, n.Namespace), ',')
			continue
		}
		view = append(view, '[')
		for _, child := range group {
			view = append(child.appendView(view, n.Namespace), ',')
		}
		view = append(view[:len(view)-1], "],"...)
	}
	return append(bytes.TrimSuffix(view, []byte(",")), '}')
}

// groups sorts the children by their names, and spells their order, as in "head row*20 foot".
func (n *Node) groups() (groups [][]*Node, order string) {
	index := map[string]int{}
	var runs []string
	length := 0
	for i, child := range n.Children {
		if _, known := index[child.Name]; !known {
			index[child.Name], groups = len(groups), append(groups, nil)
		}
		groups[index[child.Name]] = append(groups[index[child.Name]], child)
		length++
		if i+1 < len(n.Children) && n.Children[i+1].Name == child.Name {
			continue
		}
		run := child.Name
		if length > 1 {
			run += "*" + strconv.Itoa(length)
		}
		runs, length = append(runs, run), 0
	}
	return groups, strings.Join(runs, " ")
}

// A Step is one element on the way to a place. Number counts from 1 among those of its name, and is 0 if there is no list.
type Step struct {
	Name   string
	Number int
}

// Split returns the elements on a path of a view, and the part of the last one that it ends in, such as "@x" or "#text".
func Split(at selector.Path) (elements []Step, part string) {
	for _, step := range at {
		switch {
		case step.Kind != selector.Name && len(elements) > 0:
			elements[len(elements)-1].Number = step.Index + 1
		case strings.HasPrefix(step.Name, "@"), strings.HasPrefix(step.Name, "#"):
			return elements, step.Name
		default:
			elements = append(elements, Step{Name: step.Name})
		}
	}
	return elements, ""
}

// XPath spells elements as in "/run/trial[2]/time".
func XPath(elements []Step) string {
	var path strings.Builder
	for _, e := range elements {
		path.WriteString("/" + e.Name)
		if e.Number > 1 {
			fmt.Fprintf(&path, "[%d]", e.Number)
		}
	}
	return path.String()
}

// PartName says a part of Split in words. It is "" for the element itself.
func PartName(part string) string {
	switch {
	case part == "#order":
		return "what it holds"
	case strings.HasPrefix(part, "@"):
		return "attribute " + strings.TrimPrefix(part[1:], ":")
	}
	return strings.TrimPrefix(part, "#")
}

// Phrase joins the words that are not empty with commas.
func Phrase(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}
