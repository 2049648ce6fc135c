package eps

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/recheck/recheck/internal/format/drawing"
)

// deepest bounds procedures inside each other, and mostHeld the stacks.
const deepest, mostHeld = 100, 1 << 20

// A machine carries out the part of PostScript that Matplotlib and R write. It has no files, and no loop without an end.
type machine struct {
	ctx context.Context
	scanner
	stack        []value
	dictionaries []dictionary
	fonts        dictionary
	depth, work  int
	// err is the first fault, which stops it.
	err error

	pages []*drawing.Page
	page  *drawing.Page
	// paper is the state in which each page starts.
	paper graphics
	graphics
	saved []graphics
}

// An unread is something in a program that the machine does not carry out. The file may well be sound.
type unread string

func (u unread) Error() string { return string(u) }

const errOperands = unread("a PostScript operator with operands of a rare kind")

func (m *machine) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (m *machine) spend(amount int) {
	if m.work += amount; m.work > 4*drawing.MaxPoints || len(m.stack)+len(m.saved) > mostHeld {
		m.fail(drawing.ErrManyPoints)
	}
}

func (m *machine) push(values ...value) { m.stack = append(m.stack, values...) }

// top takes some values off the stack, the lowest first.
func (m *machine) top(n int) []value {
	if n < 0 || n > len(m.stack) {
		m.fail(errOperands)
		return make([]value, max(0, min(n, 8)))
	}
	m.spend(n)
	taken := slices.Clone(m.stack[len(m.stack)-n:])
	m.stack = m.stack[:len(m.stack)-n]
	return taken
}

func as[T any](m *machine, v value) T {
	typed, ok := v.(T)
	if !ok {
		m.fail(errOperands)
	}
	return typed
}

func pop[T any](m *machine) T { return as[T](m, m.top(1)[0]) }

func (m *machine) floats(values []value) (numbers []float64) {
	for _, v := range values {
		numbers = append(numbers, as[float64](m, v))
	}
	return numbers
}

func (m *machine) numbers(n int) []float64 { return m.floats(m.top(n)) }

// count takes a number of values that the stack must have.
func (m *machine) count() int {
	n := pop[float64](m)
	if !(n >= 0 && n <= float64(len(m.stack))) {
		m.fail(errOperands)
		return 0
	}
	return int(n)
}

func (m *machine) step(token value) {
	m.spend(1)
	w, isWord := token.(word)
	if !isWord {
		m.push(token)
		return
	}
	for _, d := range slices.Backward(m.dictionaries) {
		if defined, ok := d[name(w)]; ok {
			m.call(defined)
			return
		}
	}
	if operator := operators()[w]; operator != nil {
		operator(m)
	} else {
		m.fail(unread(fmt.Sprintf("the PostScript operator %.20q", w)))
	}
}

func (m *machine) call(v value) {
	body, isProcedure := v.(procedure)
	if !isProcedure {
		m.push(v)
		return
	}
	if m.depth++; m.depth > deepest {
		m.fail(unread("PostScript procedures that call each other without end"))
	}
	m.fail(m.ctx.Err())
	for i := 0; i < len(body) && m.err == nil; i++ {
		m.step(body[i])
	}
	m.depth--
}

type operatorTable = map[word]func(*machine)

var (
	allOperators  operatorTable
	makeOperators sync.Once
)

func operators() operatorTable {
	makeOperators.Do(func() {
		allOperators = stackOperators()
		for _, more := range []operatorTable{dataOperators(), pathOperators(), stateOperators(), textOperators()} {
			maps.Copy(allOperators, more)
		}
	})
	return allOperators
}

func drops(n int) func(*machine)    { return func(m *machine) { m.top(n) } }
func pushes(v value) func(*machine) { return func(m *machine) { m.push(v) } }

// equal compares two values, of which neither may be a container.
func equal(values []value) bool {
	switch values[0].(type) {
	case array, procedure, dictionary:
		return false
	}
	return values[0] == values[1]
}

func stackOperators() operatorTable {
	two := func(do func(a, b float64) value) func(*machine) {
		return func(m *machine) { n := m.numbers(2); m.push(do(n[0], n[1])) }
	}
	return operatorTable{
		"pop": drops(1), "bind": drops(0), "readonly": drops(0), "true": pushes(true), "false": pushes(false), "[": pushes(mark{}), "<<": pushes(mark{}),
		"dup":  func(m *machine) { v := m.top(1); m.push(v[0], v[0]) },
		"exch": func(m *machine) { v := m.top(2); m.push(v[1], v[0]) },
		"copy": func(m *machine) { v := m.top(m.count()); m.push(append(v, v...)...) },
		"index": func(m *machine) {
			v := m.top(m.count() + 1)
			m.push(append(v, v[0])...)
		},
		"roll": func(m *machine) {
			by := pop[float64](m)
			if v := m.top(m.count()); len(v) > 0 && math.Abs(by) < mostHeld {
				cut := (len(v) - int(by)%len(v)) % len(v)
				m.push(slices.Concat(v[cut:], v[:cut])...)
			}
		},
		"add": two(func(a, b float64) value { return a + b }), "sub": two(func(a, b float64) value { return a - b }),
		"mul": two(func(a, b float64) value { return a * b }), "div": two(func(a, b float64) value { return a / b }),
		"neg": func(m *machine) { m.push(-pop[float64](m)) }, "not": func(m *machine) { m.push(!pop[bool](m)) },
		"eq": func(m *machine) { m.push(equal(m.top(2))) }, "ne": func(m *machine) { m.push(!equal(m.top(2))) },
		"if": func(m *machine) {
			if body := pop[procedure](m); pop[bool](m) {
				m.call(body)
			}
		},
		"ifelse": func(m *machine) {
			branches := m.top(2)
			m.call(map[bool]value{true: branches[0], false: branches[1]}[pop[bool](m)])
		},
	}
}

// toMark takes all that lies above the last mark.
func (m *machine) toMark() []value {
	for i, v := range slices.Backward(m.stack) {
		if _, isMark := v.(mark); isMark {
			return m.top(len(m.stack) - i)[1:]
		}
	}
	m.fail(errOperands)
	return nil
}

func dataOperators() operatorTable {
	current := func(m *machine) dictionary { return m.dictionaries[len(m.dictionaries)-1] }
	return operatorTable{
		"]":           func(m *machine) { m.push(array(m.toMark())) },
		">>":          func(m *machine) { m.toMark(); m.push(dictionary{}) }, // Only colour spaces are written so.
		"dict":        func(m *machine) { m.top(1); m.push(dictionary{}) },
		"string":      func(m *machine) { m.top(1); m.push(text("")) },
		"currentdict": func(m *machine) { m.push(current(m)) },
		"length":      func(m *machine) { m.push(float64(len(pop[dictionary](m)))) },
		"def":         func(m *machine) { v := m.top(2); current(m)[as[name](m, v[0])] = v[1] },
		"begin": func(m *machine) {
			if m.dictionaries = append(m.dictionaries, pop[dictionary](m)); len(m.dictionaries) > deepest {
				m.fail(errOperands)
			}
		},
		"end": func(m *machine) { m.dictionaries = m.dictionaries[:max(1, len(m.dictionaries)-1)] },
		"known": func(m *machine) {
			key := pop[name](m)
			m.push(pop[dictionary](m)[key] != nil)
		},
		"forall": func(m *machine) {
			body, d := pop[procedure](m), maps.Clone(pop[dictionary](m))
			m.spend(len(d))
			for _, key := range slices.Sorted(maps.Keys(d)) {
				m.push(key, d[key])
				m.call(body)
			}
		},
	}
}

// run carries the program out. What it does not know ends it, and is noted on the page.
func (m *machine) run() error {
	for m.err == nil {
		token, ok := m.next(0)
		if !ok {
			break
		}
		m.step(token)
		m.fail(m.ctx.Err())
	}
	if what := unread(""); errors.As(m.err, &what) {
		m.page.Skip(string(what))
	} else if m.err != nil {
		return m.err
	}
	if len(m.pages) == 0 || len(m.page.Marks)+len(m.page.Texts)+len(m.page.Unread) > 0 {
		m.pages = append(m.pages, m.page)
	}
	return nil
}
