package yaml

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
)

// A writer turns nodes into JSON, with aliases and merges expanded.
type writer struct {
	ctx      context.Context
	maxDepth int
	// work counts about the bytes written, and may not pass limit.
	work, limit int64
}

// enter follows an alias, and holds the expansion to the limits.
func (w *writer) enter(n *yaml.Node, depth int) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	w.work += int64(4 + len(n.Value) + len(n.Tag))
	switch {
	case depth > w.maxDepth:
		return nil, strictjson.ErrDepth
	case w.work > w.limit:
		return nil, fmt.Errorf("what the YAML file's aliases expand to %w of %d bytes", format.ErrTooLarge, w.limit)
	}
	return n, w.ctx.Err()
}

func (w *writer) appendNode(view []byte, n *yaml.Node, depth int) ([]byte, error) {
	n, err := w.enter(n, depth)
	if err != nil {
		return nil, err
	}
	tag := n.ShortTag()
	if n.Kind == yaml.ScalarNode {
		var text []byte
		tag, text = scalar(n)
		if tag == "" {
			return append(view, text...), nil
		}
		return append(append(openTag(view, tag), text...), '}'), nil
	}
	appendContent, usualTag := w.appendList, "!!seq"
	if n.Kind == yaml.MappingNode {
		appendContent, usualTag = w.appendMapping, "!!map"
	}
	if tag == usualTag {
		return appendContent(view, n.Content, depth)
	}
	view, err = appendContent(openTag(view, tag), n.Content, depth+1)
	return append(view, '}'), err
}

// openTag starts the object around a tagged value. Its key starts with "!" and has no space, as no other key does.
func openTag(view []byte, tag string) []byte {
	if !strings.HasPrefix(tag, "!") {
		tag = "!<" + tag + ">"
	}
	tag = strings.NewReplacer("%", "%25", " ", "%20").Replace(tag)
	return append(strictjson.AppendQuoted(append(view, '{'), []byte(tag)), ':')
}

func (w *writer) appendList(view []byte, items []*yaml.Node, depth int) (_ []byte, err error) {
	view = append(view, '[')
	for i, item := range items {
		if i > 0 {
			view = append(view, ',')
		}
		view, err = w.appendNode(view, item, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return append(view, ']'), nil
}

type entry struct {
	key   string
	value *yaml.Node
}

func (w *writer) appendMapping(view []byte, pairs []*yaml.Node, depth int) ([]byte, error) {
	entries, err := w.entries(pairs, depth)
	view = append(view, '{')
	for i := 0; i < len(entries) && err == nil; i++ {
		if i > 0 {
			view = append(view, ',')
		}
		view = append(strictjson.AppendQuoted(view, []byte(entries[i].key)), ':')
		view, err = w.appendNode(view, entries[i].value, depth+1)
	}
	return append(view, '}'), err
}

// entries lists a mapping's own keys, and then those that it merges in with "<<" and does not have yet.
func (w *writer) entries(pairs []*yaml.Node, depth int) (entries []entry, err error) {
	seen := map[string]bool{}
	var merged []*yaml.Node
	for pair := range slices.Chunk(pairs, 2) {
		key, err := w.key(pair[0], depth)
		switch {
		case err != nil:
			return nil, err
		case seen[key]:
			return nil, &format.SyntaxError{Line: pair[0].Line, Reason: fmt.Sprintf("duplicate key %q", key)}
		case pair[0].ShortTag() != "!!merge":
			entries = append(entries, entry{key, pair[1]})
		case pair[1].Kind == yaml.SequenceNode:
			merged = pair[1].Content
		default:
			merged = pair[1:]
		}
		seen[key] = true
	}
	for _, source := range merged {
		more, err := w.mergedEntries(source, depth+1)
		if err != nil {
			return nil, err
		}
		for _, e := range more {
			if !seen[e.key] {
				entries, seen[e.key] = append(entries, e), true
			}
		}
	}
	return entries, nil
}

func (w *writer) mergedEntries(source *yaml.Node, depth int) ([]entry, error) {
	mapping, err := w.enter(source, depth)
	if err != nil {
		return nil, err
	}
	if mapping.Kind != yaml.MappingNode {
		return nil, &format.SyntaxError{Line: source.Line, Reason: "only a mapping can be merged with <<"}
	}
	return w.entries(mapping.Content, depth)
}

// key returns a mapping's key as the view has it.
func (w *writer) key(n *yaml.Node, depth int) (string, error) {
	written, err := w.appendNode(nil, n, depth+1)
	if err != nil {
		return "", err
	}
	if strictjson.KindOf(written) == strictjson.String {
		text := string(strictjson.AppendText(nil, written))
		if strings.HasPrefix(text, "!") || text == documentsKey {
			return "!!str " + string(written), nil
		}
		return text, nil
	}
	return "!" + strings.TrimPrefix(n.ShortTag(), "!") + " " + string(written), nil
}
