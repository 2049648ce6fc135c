package normal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/internal/rule/template"
	"github.com/recheck/recheck/internal/rule/timestamp"
	"github.com/recheck/recheck/policy"
)

// A Rule is a rule of the policy, made ready to apply, for one path or column
// of its place. Exactly one of the pointers into the policy is set.
type Rule struct {
	// Name is the rule's name in the policy, such as "vary[2]".
	Name  string
	Place *policy.Place
	// At is the one path or column, or is empty.
	At string

	Require   *policy.Require
	Same      *policy.Same
	Link      *policy.Link
	Role      *policy.Role
	Vary      *policy.Vary
	Unordered *policy.Unordered

	// Tolerance is set for a number that may vary only so far.
	Tolerance *decimal.Tolerance

	path     selector.Path
	pattern  *span.Pattern
	moving   *regexp.Regexp // is set if an unordered rule frees only the lines that match
	needle   []byte         // is in every match of pattern
	literals []Value
	target   template.Template
	fields   []string // of target, that no group of pattern gives
	roleKeys []roleKey
	layout   *timestamp.Layout
	token    *regexp.Regexp
}

type roleKey struct {
	text, target string
	template     template.Template
}

// Compile prepares the rules of a valid policy.
func Compile(p *policy.Policy) ([]*Rule, error) {
	var rules []*Rule
	var errs []error
	add := func(list string, index int, rule Rule) {
		rule.Name = fmt.Sprintf("%s[%d]", list, index)
		items, err := rule.compile()
		rules = append(rules, items...)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", rule.Name, err))
		}
	}
	for i := range p.Require {
		add("require", i, Rule{Place: &p.Require[i].Place, Require: &p.Require[i]})
	}
	for i := range p.Same {
		for j := range p.Same[i].Places {
			add("same", i, Rule{Place: &p.Same[i].Places[j], Same: &p.Same[i]})
		}
	}
	for i := range p.Links {
		add("links", i, Rule{Place: &p.Links[i].Place, Link: &p.Links[i]})
	}
	for i := range p.Roles {
		add("roles", i, Rule{Place: &p.Roles[i].Place, Role: &p.Roles[i]})
	}
	for i := range p.Vary {
		add("vary", i, Rule{Place: &p.Vary[i].Place, Vary: &p.Vary[i]})
	}
	for i := range p.Unordered {
		add("unordered", i, Rule{Place: &p.Unordered[i].Place, Unordered: &p.Unordered[i]})
	}
	return rules, errors.Join(errs...)
}

// compile returns a Rule for each item of the place's lists.
func (r Rule) compile() (items []*Rule, err error) {
	if r.Place.Match != "" && r.Unordered != nil {
		r.moving, err = regexp.Compile(r.Place.Match)
	} else if r.Place.Match != "" {
		r.pattern, err = span.Compile(r.Place.Match)
		if err != nil {
			return nil, err
		}
		if parsed, err := syntax.Parse(r.Place.Match, syntax.Perl); err == nil {
			r.needle = requiredText(parsed)
		}
	}
	switch {
	case r.Require != nil:
		err = r.compileRequire()
	case r.Link != nil:
		err = r.compileLink()
	case r.Role != nil:
		err = r.compileRole()
	case r.Vary != nil:
		err = r.compileVary()
	}
	if err != nil {
		return nil, err
	}
	for _, at := range slices.Concat(r.Place.At, r.Place.Column) {
		item := r
		item.At = at
		if r.hasPath() {
			item.path, err = selector.Parse(at)
			if err != nil {
				return nil, err
			}
		}
		items = append(items, &item)
	}
	if items == nil {
		items = append(items, &r)
	}
	return items, nil
}

// requiredText returns a text without which a pattern cannot match. To look for
// it is many times quicker than to run the pattern on a line that lacks it.
func requiredText(re *syntax.Regexp) (longest []byte) {
	switch re.Op {
	case syntax.OpLiteral:
		// The replacement character also matches any invalid byte.
		if re.Flags&syntax.FoldCase == 0 && !slices.Contains(re.Rune, utf8.RuneError) {
			return []byte(string(re.Rune))
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range re.Sub {
			if text := requiredText(part); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}

func (r *Rule) compileRequire() error {
	texts := r.Require.Values
	if r.Require.Equals != nil {
		texts = []json.RawMessage{r.Require.Equals}
	}
	for _, text := range texts {
		literal, err := literalValue(text)
		if err != nil {
			return err
		}
		r.literals = append(r.literals, literal)
	}
	return nil
}

func (r *Rule) compileLink() (err error) {
	r.target, err = template.Parse(r.Link.Target)
	r.fields = slices.DeleteFunc(r.target.Names(), func(name string) bool {
		return r.pattern != nil && r.pattern.Regexp.SubexpIndex(name) >= 0
	})
	return err
}

func (r *Rule) compileRole() error {
	for _, key := range slices.Sorted(maps.Keys(r.Role.Keys)) {
		t, err := template.Parse(key)
		if err != nil {
			return err
		}
		r.roleKeys = append(r.roleKeys, roleKey{key, r.Role.Keys[key], t})
	}
	return nil
}

func (r *Rule) compileVary() (err error) {
	switch v := r.Vary; {
	case v.As == policy.Timestamp:
		r.layout, err = timestamp.Compile(v.Layout)
	case v.As == policy.Token:
		r.token, err = span.Whole(v.Pattern)
	case v.Abs != "" || v.Rel != "":
		r.Tolerance, err = decimal.NewTolerance(string(v.Abs), string(v.Rel))
	}
	return err
}

// Roots returns the names of the roots that the rule needs.
func (r *Rule) Roots() []string {
	if r.varies(policy.Root) {
		return []string{r.Vary.Root}
	}
	var names []string
	for _, key := range r.roleKeys {
		names = append(names, key.template.Names()...)
	}
	return names
}

// Where returns the rule's path, column or pattern.
func (r *Rule) Where() string {
	if r.IsEvery() {
		return "every number"
	}
	return cmp.Or(r.At, r.Place.Match)
}

// IsEvery reports whether the rule takes each number that no other rule selects.
func (r *Rule) IsEvery() bool { return r.Place.Every != "" }

// PathIn returns the path that the rule selects in a view of the shape Values.
func (r *Rule) PathIn(f *format.Format) selector.Path {
	if r.hasColumn() && f.Column != nil {
		return f.Column(r.At)
	}
	return r.path
}

// frees reports whether an unordered rule lets a line move.
func (r *Rule) frees(line []byte) bool {
	return r.Unordered != nil && (r.moving == nil || r.moving.Match(line))
}

func (r *Rule) hasPath() bool   { return len(r.Place.At) > 0 }
func (r *Rule) hasColumn() bool { return len(r.Place.Column) > 0 }

func (r *Rule) varies(kind policy.Kind) bool { return r.Vary != nil && r.Vary.As == kind }

// Paired reports whether each value is logged, to be held against its partner on the other side.
// The values of a tolerance are too many for that, so Measure pairs them.
func (r *Rule) Paired() bool {
	return r.Vary != nil && (r.Vary.Consistent || r.Vary.As == policy.Padding)
}

// ordered reports whether the order in which the rule meets its values matters.
func (r *Rule) ordered() bool {
	return r.Paired() || r.Same != nil || r.Require != nil && r.Require.Equals == nil
}

// A Plan says how one member is read.
type Plan struct {
	Format *format.Format
	Rules  []*Rule
	// Pixels is the rule that lets the member's pixels differ, if any. It selects no values, so it is not among Rules.
	Pixels *Rule
	// Globbed says that only a glob puts the member under its every rule, which may then select nothing.
	Globbed bool
}

// Every returns the index of the every rule, or -1.
func (p Plan) Every() int { return slices.IndexFunc(p.Rules, (*Rule).IsEvery) }

// HasTolerance reports whether any rule has one.
func (p Plan) HasTolerance() bool {
	return slices.ContainsFunc(p.Rules, func(r *Rule) bool { return r.Tolerance != nil })
}

// OnlyTolerances reports whether the plan has no rule of another sort.
func (p Plan) OnlyTolerances() bool {
	return !slices.ContainsFunc(p.Rules, func(r *Rule) bool { return r.Tolerance == nil })
}

// NewTally returns an empty tally for the plan's rules.
func (p Plan) NewTally() *measure.Tally {
	t := &measure.Tally{Rules: make([]measure.Rule, len(p.Rules))}
	for i, r := range p.Rules {
		t.Rules[i] = measure.Rule{Tolerance: r.Tolerance, Every: r.IsEvery()}
	}
	return t
}

// Check refuses a rule that does not suit the format. The policy does so itself
// for every name that it can know without opening an archive.
func (p Plan) Check() error {
	if p.Pixels != nil && !p.Format.Pictures {
		return fmt.Errorf("%s cannot apply to a file whose format is %s", p.Pixels.Name, p.Format.Name)
	}
	for i, r := range p.Rules {
		if first := p.Every(); r.IsEvery() && i != first {
			return fmt.Errorf("both %s and %s give every number a tolerance", p.Rules[first].Name, r.Name)
		}
		suits := p.Format.Shape == format.Values &&
			(r.hasPath() || r.IsEvery() || r.hasColumn() && p.Format.Column != nil || r.Unordered != nil && r.moving == nil && p.Format.Lines)
		if shape := p.Format.Shape; shape == format.Text || shape == format.Table {
			selects := r.pattern != nil || r.IsEvery() || r.hasColumn() || r.Unordered != nil || r.varies(policy.Root)
			needsColumns := r.hasColumn() || r.Unordered != nil && len(r.Unordered.By) > 0
			suits = selects && !r.hasPath() && r.Role == nil && !r.varies(policy.Length) && (shape == format.Table || !needsColumns)
		}
		if !suits {
			return fmt.Errorf("%s cannot apply to a file whose format is %s", r.Name, p.Format.Name)
		}
	}
	return nil
}

// UsesRoots reports whether the side's roots have a part in the result.
func (p Plan) UsesRoots() bool {
	return slices.ContainsFunc(p.Rules, func(r *Rule) bool { return len(r.Roots()) > 0 })
}
