package html

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/net/html"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/markup"
)

const (
	// formatting are the elements that a parser opens anew in each block, for as long as they lack their end tags.
	formatting = " b big code em font i s small strike strong tt u "
	// tableParts are those whose tags a parser drops outside a table.
	tableParts = " caption col colgroup tbody td tfoot th thead tr "
	// A page may have a node for each of its bytes, and so many more.
	freeNodes = 1 << 20
)

// prepare looks at a page's tags before its tree is built. It refuses a page whose tree would be too large.
// It opens a table before each part of one that stands alone, or else <td>3</td><td>4</td> would equal <td>34</td>.
func prepare(ctx context.Context, text []byte) ([]byte, error) {
	var open unclosed
	var prepared []byte
	nodes, limit := 0, min(markup.MaxNodes, freeNodes+len(text))
	tables, copied, end := 0, 0, 0
	for tokens := html.NewTokenizer(format.Interruptible(ctx, bytes.NewReader(text))); tokens.Next() != html.ErrorToken; {
		start := end
		end += len(tokens.Raw())
		switch token := tokens.Token(); token.Type {
		case html.EndTagToken:
			open.end(token.Data)
			if token.Data == "table" {
				tables = max(0, tables-1)
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			if token.Data == "table" {
				tables++
			} else if tables == 0 && among(tableParts, token.Data) {
				prepared, copied, tables = append(append(prepared, text[copied:start]...), "<table>"...), start, 1
			}
			nodes += 1 + len(token.Attr)
			if among(blocks, token.Data) {
				nodes += len(open)
			}
			open.start(token)
		default:
			nodes++
		}
		if err := markup.CheckNodes(nodes, limit); err != nil {
			return nil, err
		}
	}
	if prepared != nil {
		text = append(prepared, text[copied:]...)
	}
	return text, ctx.Err()
}

// unclosed holds the start tags of the formatting elements that have not ended.
type unclosed []html.Token

func (u *unclosed) start(token html.Token) {
	const mostAlike, most = 3, 512 // the parser's own bounds
	if !among(formatting, token.Data) || len(*u) == most {
		return
	}
	alike := 0
	for _, other := range *u {
		if other.Data == token.Data && slices.Equal(other.Attr, token.Attr) {
			alike++
		}
	}
	if alike < mostAlike {
		*u = append(*u, token)
	}
}

func (u *unclosed) end(name string) {
	for i, token := range slices.Backward(*u) {
		if token.Data == name {
			*u = slices.Delete(*u, i, i+1)
			return
		}
	}
}
