package repin

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/text/document"
)

// editor collects changes to a document, and leaves every other byte of it as it is.
type editor struct {
	doc     *document.Document
	splices []splice
}

type splice struct {
	start, end int
	text       string
}

// saved returns the edited file, in the encoding that it had.
func (e *editor) saved() []byte {
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var text []byte
	at := 0
	for _, s := range e.splices {
		text = append(append(text, e.doc.Text[at:s.start]...), s.text...)
		at = s.end
	}
	return e.doc.Encoding.Encode(append(text, e.doc.Text[at:]...))
}

func quoted(text string) string {
	// Invalid UTF-8 is replaced, and the pin then fails its check.
	json, _ := jsontext.AppendQuote(nil, text)
	return string(json)
}

func (e *editor) replace(v document.Value, json string) {
	start, end := v.Span()
	e.splices = append(e.splices, splice{start, end, json})
}

func (e *editor) insertAfter(v document.Value, text string) {
	_, end := v.Span()
	e.splices = append(e.splices, splice{end, end, text})
}

// set gives an object's member a string. A new member follows its neighbour.
func (e *editor) set(object document.Value, key, text, neighbour string) {
	if v := object.Get(key); v.Exists() {
		e.replace(v, quoted(text))
	} else if v := object.Get(neighbour); v.Exists() {
		e.insertAfter(v, ","+e.separator(object)+quoted(key)+": "+quoted(text))
	}
}

// lead is the white space that follows an opening bracket.
func (e *editor) lead(container document.Value) string {
	inside := container.Raw()[1:]
	return string(inside[:len(inside)-len(bytes.TrimLeft(inside, " \t\r\n"))])
}

// separator is what stands between the items of a container, after the comma.
func (e *editor) separator(container document.Value) string {
	lead := e.lead(container)
	lineEnd := strings.LastIndexAny(lead, "\r\n")
	if lineEnd < 0 {
		return " "
	}
	if strings.HasSuffix(lead[:lineEnd+1], "\r\n") {
		lineEnd--
	}
	return lead[lineEnd:]
}

// addPins lays new pins out as the last one is, or else one to a line.
func (e *editor) addPins(pins []claim.Pin) {
	if len(pins) == 0 {
		return
	}
	root := e.doc.Root()
	list := root.Get("pins")
	if items := list.List(); len(items) > 0 {
		last := items[len(items)-1]
		for _, p := range pins {
			e.insertAfter(last, ","+e.separator(list)+e.pinLike(last, p))
		}
		return
	}

	items := make([]string, len(pins))
	for i, p := range pins {
		items[i] = inlinePin(p)
	}
	e.setList("pins", items, "commit")
}

// setList gives a top-level key a list of JSON values, one to a line if the manifest's keys are. A new key follows its neighbour.
func (e *editor) setList(key string, items []string, neighbour string) {
	root := e.doc.Root()
	outer := e.separator(root)
	inner := outer + strings.TrimLeft(outer, "\r\n")
	json := "[" + inner + strings.Join(items, ","+inner) + outer + "]"
	if outer == " " || len(items) == 0 {
		json = "[" + strings.Join(items, ", ") + "]"
	}
	if list := root.Get(key); list.Exists() {
		e.replace(list, json)
	} else {
		e.insertAfter(root.Get(neighbour), ","+outer+quoted(key)+": "+json)
	}
}

func inlinePin(p claim.Pin) string {
	return fmt.Sprintf(`{"path": %s, "sha256": %q}`, quoted(p.Path), p.SHA256)
}

func (e *editor) pinLike(model document.Value, p claim.Pin) string {
	if model.Kind() != '{' || e.separator(model) == " " {
		return inlinePin(p)
	}
	inside, separator := model.Raw()[:len(model.Raw())-1], e.separator(model)
	closing := inside[len(bytes.TrimRight(inside, " \t\r\n")):]
	return fmt.Sprintf(`{%s"path": %s,%s"sha256": %q%s}`, separator, quoted(p.Path), separator, p.SHA256, closing)
}
