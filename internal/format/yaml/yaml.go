// Package yaml presents a YAML file as JSON. It works on nodes, since decoding into Go values loses tags and digits.
//
// A file of one document is that document's value, and any other is {"---": [documents]}. What JSON has no
// type for is {"!tag": value}. A key that is not a plain string is its tag, a space and its JSON, as in "!!int 1".
package yaml

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

const (
	// maxFile bounds a file, whose nodes are held in memory.
	maxFile = 64 << 20
	// Aliases may expand a file to so many times its size, and so many bytes more.
	maxGrowth, freeGrowth = 16, 16 << 20
	// documentsKey holds the documents of a file that does not have exactly one.
	documentsKey = "---"
)

func init() {
	format.Register(&format.Format{
		Name: "yaml", Shape: format.Values, NaN: true, Suffixes: []string{".yaml", ".yml"}, Open: open, Edit: edit,
		Damages: []format.Damage{{Label: "an unclosed list", Append: "\n---\n["}},
	})
}

func open(ctx context.Context, file format.Source) (format.View, error) {
	text, err := format.ReadAll(file.Text(), maxFile, "the YAML file")
	if err != nil {
		return nil, err
	}
	documents, err := parse(ctx, text)
	if err != nil {
		return nil, err
	}
	w := &writer{ctx: ctx, maxDepth: min(file.MaxDepth, 10_000), limit: min(file.MaxBytes, maxGrowth*int64(len(text))+freeGrowth)}
	var view []byte
	if len(documents) == 1 {
		view, err = w.appendNode(nil, documents[0], 0)
	} else {
		view, err = w.appendList([]byte(`{"`+documentsKey+`":`), documents, 1)
		view = append(view, '}')
	}
	return bytes.NewReader(view), err
}

var located = lazyregexp.New(`^yaml: (?:line (\d+): )?`)

func parse(ctx context.Context, text []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(format.Interruptible(ctx, bytes.NewReader(text)))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case err == nil:
			documents = append(documents, document.Content...)
		case errors.Is(err, io.EOF):
			return documents, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		// The library has no types for its errors. These two are its own limits, and no fault of the file.
		case strings.Contains(err.Error(), "exceeded max depth"):
			return nil, strictjson.ErrDepth
		case strings.Contains(err.Error(), "incompatible YAML document"):
			return nil, errors.New("only the directive %YAML 1.1 can be read; give the file the format \"bytes\"")
		default:
			malformed := &format.SyntaxError{Reason: located().ReplaceAllString(err.Error(), "")}
			if found := located().FindStringSubmatch(err.Error()); found != nil {
				malformed.Line, _ = strconv.Atoi(found[1]) // It stays 0 if there is none.
			}
			return nil, malformed
		}
	}
}
