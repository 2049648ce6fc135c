package span

import (
	"regexp/syntax"
	"sync"
	"unicode/utf8"
)

// A text's shape is the text with each ASCII byte replaced by the first one that
// the pattern cannot tell from it. Texts of one shape match at the same offsets,
// and the lines of a log have few shapes, so the pattern is run once for each.
type shapes struct {
	alike [256]byte
	memos sync.Pool
}

// A memo holds the spans of the shapes that one goroutine has met lately.
type memo struct {
	shape []byte
	spans map[string][]Span
	size  int
}

const (
	longestShape = 1 << 10
	largestMemo  = 512 << 10
	// spanSize is about the memory that a Span or an entry takes.
	spanSize = 128
)

func newShapes(pattern string) (*shapes, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	s := &shapes{memos: sync.Pool{New: func() any { return &memo{spans: map[string][]Span{}} }}}
	first := map[string]byte{}
	for c := range len(s.alike) {
		s.alike[c] = byte(c)
		if c >= utf8.RuneSelf {
			continue
		}
		key := answers(program, rune(c))
		if other, ok := first[key]; ok {
			s.alike[c] = other
		} else {
			first[key] = byte(c)
		}
	}
	return s, nil
}

// answers lists the answer to each question that a program can ask about a character.
func answers(program *syntax.Prog, c rune) string {
	var all []byte
	for i := range program.Inst {
		yes := false
		switch inst := &program.Inst[i]; inst.Op {
		case syntax.InstRune, syntax.InstRune1:
			yes = inst.MatchRune(c)
		case syntax.InstRuneAnyNotNL:
			yes = c != '\n'
		case syntax.InstEmptyWidth:
			yes = c == '\n'
			if syntax.EmptyOp(inst.Arg)&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0 {
				yes = syntax.IsWordChar(c)
			}
		}
		all = append(all, 0)
		if yes {
			all[i] = 1
		}
	}
	return string(all)
}

// recall returns what search gives for text, or gave for another of its shape.
func (s *shapes) recall(text []byte, search func([]byte) []Span) []Span {
	if len(text) > longestShape {
		return search(text)
	}
	m := s.memos.Get().(*memo)
	defer s.memos.Put(m)
	m.shape = append(m.shape[:0], text...)
	shape := m.shape
	for i, c := range shape {
		shape[i] = s.alike[c]
	}
	spans, ok := m.spans[string(shape)]
	if ok {
		return spans
	}
	spans = search(text)
	m.size += len(shape) + spanSize*(1+len(spans))
	if m.size > largestMemo {
		clear(m.spans)
		m.size = 0
	} else {
		m.spans[string(shape)] = spans
	}
	return spans
}
