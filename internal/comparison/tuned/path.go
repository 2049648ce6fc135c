package tuned

import (
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
)

// A pathTracker follows a JSON text that comes in pieces, and knows the path of the value that comes next.
// It checks nothing, since the same text is read strictly afterwards.
type pathTracker struct {
	path              selector.Path
	inString, escaped bool
	// wantsKey is set until a member's colon, and key holds its quoted key so far.
	wantsKey bool
	key      []byte
}

func (t *pathTracker) follow(text []byte) {
	for _, c := range text {
		if t.wantsKey && (t.inString || c == '"') {
			t.key = append(t.key, c)
		}
		switch {
		case t.escaped:
			t.escaped = false
		case c == '"':
			t.inString = !t.inString
		case t.inString:
			t.escaped = c == '\\'
		default:
			t.punctuation(c)
		}
	}
}

func (t *pathTracker) punctuation(c byte) {
	last := len(t.path) - 1
	switch {
	case c == '[':
		t.path = append(t.path, selector.Item(0))
	case c == '{':
		t.path, t.wantsKey, t.key = append(t.path, selector.Key("")), true, t.key[:0]
	case last < 0:
	case c == ']' || c == '}':
		t.path, t.wantsKey = t.path[:last], false
	case c == ',' && t.path[last].Kind == selector.Index:
		t.path[last].Index++
	case c == ',':
		t.wantsKey, t.key = true, t.key[:0]
	case c == ':' && t.wantsKey && len(t.key) > 1:
		t.path[last], t.wantsKey = selector.Key(string(strictjson.AppendText(nil, t.key))), false
	}
}
