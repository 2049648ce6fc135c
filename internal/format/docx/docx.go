// Package docx is the format "docx": the parts of a Word file, without its properties and the traces of its editing.
//
// The view is {"document": the main part, "parts": the others by name}. A part is seen
// as XML, which package markup describes, or as a picture, or else by its digest.
package docx

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/imagefile"
	"github.com/recheck/recheck/internal/format/markup"
	"github.com/recheck/recheck/internal/format/svg"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/format/zipped"
	"github.com/recheck/recheck/internal/rule/selector"
)

const (
	mainPart = "word/document.xml"
	// A file may have so many tags and attributes for each of its bytes, and so many more.
	nodesPerByte, freeNodes = 16, 1 << 21
)

func init() {
	format.Register(&format.Format{
		Name: "docx", Shape: format.Values, Suffixes: []string{".docx"}, Open: open, Pictures: true, Where: where, Contents: "documents",
		Magic: func(head []byte) bool {
			return bytes.HasPrefix(head, []byte(zipped.Magic)) && bytes.Contains(head, []byte(mainPart))
		},
		Damages: []format.Damage{{Label: "a truncated document", Keep: format.AllButLastByte}},
	})
}

// properties are the parts that are left out.
var properties = []string{"docProps/core.xml", "docProps/app.xml", "docProps/custom.xml", "docProps/thumbnail.jpeg"}

type view struct {
	Document json.RawMessage            `json:"document"`
	Parts    map[string]json.RawMessage `json:"parts"`
}

func open(ctx context.Context, source format.Source) (format.View, error) {
	v := view{Parts: map[string]json.RawMessage{}}
	err := typed.Read(ctx, source, func(file *typed.File) error {
		z, err := zipped.Open(file)
		if err != nil {
			return err
		}
		nodes, limit := 0, int(min(markup.MaxNodes, freeNodes+nodesPerByte*file.Size()))
		for _, name := range z.Names() {
			content, err := z.Load(name)
			if err == nil && slices.Contains([]string{".xml", ".rels", ".svg"}, path.Ext(name)) {
				nodes += markup.CountNodes(content)
				err = markup.CheckNodes(nodes, limit)
			}
			if err == nil && !slices.Contains(properties, name) {
				v.Parts[name], err = readPart(ctx, source.Within(path.Base(name), bytes.NewReader(content)), name, content)
			}
			if err != nil {
				return inPart(name, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	v.Document = v.Parts[mainPart]
	if v.Document == nil {
		return nil, format.Syntaxf("it is no Word document: it lacks %s", mainPart)
	}
	delete(v.Parts, mainPart)
	text, err := json.Marshal(v)
	return bytes.NewReader(text), err
}

func inPart(name string, err error) error {
	if malformed, ok := errors.AsType[*format.SyntaxError](err); ok && malformed.Line > 0 {
		return format.Syntaxf("%s, %v", name, malformed)
	}
	return err
}

func readPart(ctx context.Context, source format.Source, name string, content []byte) (json.RawMessage, error) {
	switch path.Ext(name) {
	case ".svg":
		return svg.Embedded(ctx, source, "image/svg+xml", content)
	case ".xml", ".rels":
	default:
		return imagefile.Embedded(ctx, source, content)
	}
	document, err := markup.ParseXML(ctx, source)
	if err != nil {
		return nil, err
	}
	document.Remove(func(n *markup.Node) bool { return isWords(n) && (n.Name == "rsids" || n.Name == "docId") })
	for n := range document.Elements() {
		if isWords(n) {
			n.Attributes = slices.DeleteFunc(n.Attributes, isTraceOfEditing)
		}
	}
	document.Unindent(nil)
	return document.View(), nil
}

// isWords reports whether an element is one of Word's own, in any version.
func isWords(n *markup.Node) bool {
	return strings.Contains(n.Namespace, "/wordprocessingml/") || strings.Contains(n.Namespace, "/office/word/")
}

// isTraceOfEditing knows the ids of editing sessions and paragraphs, and the dates of comments and tracked changes.
func isTraceOfEditing(a markup.Attribute) bool {
	return strings.HasPrefix(a.Name, ":rsid") || a.Name == ":date" || strings.HasSuffix(a.Name, "wordml}paraId") || strings.HasSuffix(a.Name, "wordml}textId")
}

// where reads as in "table 1, row 2, cell 3, paragraph 1, text".
func where(at selector.Path) string {
	var words []string
	if len(at) > 1 && at[0].Name == "parts" {
		words, at = append(words, strings.TrimPrefix(at[1].Name, "word/")), at[1:]
	}
	nouns := map[string]string{"tbl": "table", "tr": "row", "tc": "cell", "p": "paragraph", "footnote": "footnote", "comment": "comment"}
	kinds := map[string]string{"t": "text", "rPr": "style", "pPr": "style", "drawing": "picture", "oMath": "formula"}
	elements, _ := markup.Split(at)
	for _, e := range elements {
		if nouns[e.Name] != "" {
			words = append(words, fmt.Sprintf("%s %d", nouns[e.Name], max(e.Number, 1)))
		} else if kinds[e.Name] != "" {
			return markup.Phrase(append(words, kinds[e.Name])...)
		}
	}
	return markup.Phrase(words...)
}
