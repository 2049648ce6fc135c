package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/document"
)

// unnamed stands in messages for a policy that came from no file.
const unnamed = "policy"

// origin is the file that a policy was read from.
type origin struct {
	name string
	root document.Value
}

// A field leads to a part of a policy, by keys (string) and indices (int).
type field []any

func (f field) then(steps ...any) field { return slices.Concat(f, steps) }

// item leads to an item of a key that may hold one value or a list.
func (f field) item(key string, index, length int) field {
	if length == 1 {
		return f.then(key)
	}
	return f.then(key, index)
}

func (f field) String() string {
	var text strings.Builder
	for _, step := range f {
		switch step := step.(type) {
		case int:
			fmt.Fprintf(&text, "[%d]", step)
		case string:
			if step == "" || strings.ContainsFunc(step, func(r rune) bool { return !strconv.IsPrint(r) }) {
				step = strconv.Quote(step)
			}
			text.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// line is that of the field, or of the nearest thing that would hold it.
func (o *origin) line(f field) int {
	v := o.root
	for _, step := range f {
		switch step := step.(type) {
		case int:
			if v.Kind() != '[' {
				return v.Line()
			}
			if items := v.List(); step < len(items) {
				v = items[step]
			}
		case string:
			if v.Kind() != '{' {
				return v.Line()
			}
			v = v.Get(step)
		}
	}
	return v.Line()
}

// maxProblems keeps the answer to a thoroughly wrong file quick and readable.
const maxProblems = 200

// A checker collects the problems of one policy.
type checker struct {
	*Policy
	problems document.Problems
}

func (c *checker) problemf(f field, format string, args ...any) {
	if len(c.problems) >= maxProblems {
		return
	}
	problem := document.Problem{File: unnamed, Field: f.String(), Message: fmt.Sprintf(format, args...)}
	if c.origin != nil {
		problem.File, problem.Line = c.origin.name, c.origin.line(f)
	}
	if !slices.Contains(c.problems, problem) {
		c.problems = append(c.problems, problem)
	}
}

// merge joins the problems of a file's shape with those of its meaning. A value
// that could not be read is not blamed a second time for being empty.
func merge(shape, meaning document.Problems) error {
	all := slices.Clone(shape)
	for _, problem := range meaning {
		if !slices.ContainsFunc(shape, func(unread document.Problem) bool { return within(problem.Field, unread.Field) }) {
			all = append(all, problem)
		}
	}
	if len(all) == 0 {
		return nil
	}
	slices.SortStableFunc(all, func(a, b document.Problem) int { return a.Line - b.Line })
	return all
}

func within(inner, outer string) bool {
	rest, ok := strings.CutPrefix(inner, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
