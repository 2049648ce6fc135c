package pdf

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/recheck/recheck/internal/rule/selector"
)

// operationNouns says what the operators do.
var operationNouns = []struct{ operators, noun string }{
	{" m l c v y re h ", "a point of a line or shape"},
	{" cm ", "a position"},
	{" g G rg RG k K sc SC scn SCN cs CS ", "a colour"},
	{" w d J j M ", "a line's style"},
	{" Td TD Tm T* ", "a text's position"},
	{` Tj TJ ' " `, "a text's letters and spacing"},
	{" Tf ", "a text's font"},
	{" Do ", "a marker or picture"},
	{" gs ", "transparency or style"},
}

// where reads as in "page 2, text".
func where(at selector.Path) string {
	if len(at) == 0 {
		return ""
	}
	switch at[0].Name {
	case "summary":
		return strings.TrimSpace("the document's " + strings.ToLower(cmp.Or(nameAt(at, 1), "properties")))
	case "properties", "tail":
		return strings.TrimSuffix("the document's structure, "+nameAt(at, 1), ", ")
	}
	if len(at) == 1 {
		return "the pages"
	}
	return strings.Join(append([]string{fmt.Sprintf("page %d", at[1].Index+1)}, onPage(at[2:])...), ", ")
}

func nameAt(at selector.Path, i int) string {
	if i >= len(at) {
		return ""
	}
	return at[i].Name
}

func onPage(at selector.Path) (words []string) {
	for i, step := range at {
		switch strings.TrimPrefix(step.Name, "@") {
		case "characters":
			return append(words, "text")
		case "drawing":
			return append(words, operationNoun(nameAt(at, i+2)))
		case "Font":
			return append(words, strings.TrimSpace("font "+nameAt(at, i+1)))
		case "XObject":
			words = append(words, strings.TrimSpace("picture "+nameAt(at, i+1)))
		case "SMask":
			words = append(words, "transparency")
		case "Annots":
			return append(words, "a link or annotation")
		case "MediaBox", "CropBox", "Rotate":
			return append(words, "size")
		case "ExtGState", "ColorSpace", "Pattern", "Shading":
			return append(words, "colours and transparency")
		}
	}
	return words
}

func operationNoun(operator string) string {
	for _, o := range operationNouns {
		if strings.Contains(o.operators, " "+operator+" ") {
			return o.noun
		}
	}
	return "drawing"
}
