package readout

import (
	"io"
	"strconv"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
)

// A jsonValue is a value that a path selects in a view.
type jsonValue struct {
	// row names what the path's wildcards stood for. The cells of one row of a table share it.
	row  string
	kind strictjson.Kind
	// text is a string's content, or another scalar as it is written.
	text []byte
}

func (s *selection) addJSON(v jsonValue) {
	switch v.kind {
	case strictjson.Array:
		s.container = "a list"
	case strictjson.Object:
		s.container = "an object"
	default:
		s.addText(v.text)
	}
}

// scan hands use a scanner at the start of a view of the shape Values. All of the view must be valid.
func (f *file) scan(use func(*strictjson.Scanner) error) error {
	return f.view(func(view io.Reader) error {
		var s strictjson.Scanner
		// A NaN elsewhere in the file takes nothing from the value that is sought.
		s.Reset(view, strictjson.Options{Lines: f.format.Lines, NaN: true, MaxDepth: f.limits.Depth, MaxToken: f.limits.Line})
		if err := use(&s); err != nil {
			return err
		}
		return s.End()
	})
}

// values visits what a path selects.
func (f *file) values(path selector.Path, visit func(jsonValue)) error {
	return f.scan(func(s *strictjson.Scanner) error { return walk(s, path, "", visit) })
}

// walk reads the next value, and visits what the path selects in it.
func walk(s *strictjson.Scanner, path selector.Path, row string, visit func(jsonValue)) error {
	kind, err := s.Peek()
	if err != nil {
		return err
	}
	if len(path) == 0 {
		text, err := readText(s, kind)
		visit(jsonValue{row, kind, text})
		return err
	}
	switch step, rest := path[0], path[1:]; {
	case kind == strictjson.Object && step.Kind != selector.Index:
		return s.Object(func(key []byte) error {
			switch {
			case step.Kind == selector.Wildcard:
				return walk(s, rest, row+strconv.Quote(string(key)), visit)
			case step.Name == string(key):
				return walk(s, rest, row, visit)
			}
			return s.Skip()
		})
	case kind == strictjson.Array && step.Kind == selector.Index && step.Index < 0:
		return walkFromEnd(s, -step.Index, rest, row, visit)
	case kind == strictjson.Array && step.Kind != selector.Name:
		return s.Array(func(index int) error {
			switch {
			case step.Kind == selector.Wildcard:
				return walk(s, rest, row+"/"+strconv.Itoa(index), visit)
			case step.Index == index:
				return walk(s, rest, row, visit)
			}
			return s.Skip()
		})
	}
	return s.Skip()
}

// walkFromEnd walks into the nth element from an array's end. A view cannot go back, so it keeps what the last n gave.
func walkFromEnd(s *strictjson.Scanner, n int, rest selector.Path, row string, visit func(jsonValue)) error {
	var last [][]jsonValue
	err := s.Array(func(int) error {
		var selected []jsonValue
		err := walk(s, rest, row, func(v jsonValue) { selected = append(selected, v) })
		last = append(last[max(0, len(last)+1-n):], selected)
		return err
	})
	if len(last) == n {
		for _, v := range last[0] {
			visit(v)
		}
	}
	return err
}

// readText reads the next value, and returns a copy of its text. A list or an object has none.
func readText(s *strictjson.Scanner, kind strictjson.Kind) ([]byte, error) {
	if kind == strictjson.Array || kind == strictjson.Object {
		return nil, s.Skip()
	}
	scalar, err := s.Scalar()
	if kind == strictjson.String && err == nil {
		return strictjson.AppendText(nil, scalar), nil
	}
	return append([]byte(nil), scalar...), err
}
