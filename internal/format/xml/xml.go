// Package xml is the format "xml". Package markup describes its view.
package xml

import (
	"bytes"
	"context"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/markup"
	"github.com/recheck/recheck/internal/rule/selector"
)

func init() {
	format.Register(&format.Format{
		Name: "xml", Shape: format.Values, Magic: recognize, Open: open, Where: where, Contents: "elements",
		Suffixes: []string{".xml", ".gpx", ".graphml", ".gexf", ".kml", ".sbml", ".xsd"},
		Damages:  []format.Damage{{Label: "an unclosed element", Append: "<a"}},
	})
}

// recognize leaves SVG and XHTML to their own formats.
func recognize(head []byte) bool {
	if !bytes.HasPrefix(bytes.TrimPrefix(head, []byte("\uFEFF")), []byte("<?xml ")) {
		return false
	}
	top := markup.TopName(head)
	return top != "svg" && top != "html"
}

func open(ctx context.Context, file format.Source) (format.View, error) {
	document, err := markup.ParseXML(ctx, file)
	if err != nil {
		return nil, err
	}
	document.Unindent(nil)
	return bytes.NewReader(document.View()), nil
}

func where(at selector.Path) string {
	elements, part := markup.Split(at)
	return markup.Phrase(markup.XPath(elements), markup.PartName(part))
}
