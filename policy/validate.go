package policy

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/internal/rule/template"
	"github.com/recheck/recheck/internal/rule/timestamp"
	"github.com/recheck/recheck/internal/text/document"
)

const badCount = "must be 1 or more: a place that selects nothing is never valid"

// Validate reports everything that is wrong with the policy by itself. Parse
// and the comparison both call it. The error holds one problem on each line.
func (p *Policy) Validate() error { return merge(nil, p.check()) }

func (p *Policy) check() document.Problems {
	c := &checker{Policy: p}
	c.checkFiles()
	for _, key := range slices.Sorted(maps.Keys(p.Formats)) {
		c.checkName(field{"formats", key}, key)
		oneOf(c, field{"formats", key}, "format", p.Formats[key], knownFormats()...)
	}
	for i, rule := range p.Skip {
		c.checkNames(field{"skip", i}, rule.File)
	}
	for i, rule := range p.Same {
		c.checkSame(field{"same", i}, rule)
	}
	for u := range p.uses() {
		c.checkPlace(u)
		if u.Every != "" {
			c.checkEvery(u)
		}
		switch rule := u.rule.(type) {
		case *Require:
			c.checkRequire(u.field(), rule)
		case *Link:
			c.checkLink(u.field(), rule)
		case *Role:
			c.checkRole(u.field(), rule)
		case *Vary:
			c.checkVary(u.field(), rule)
		case *Unordered:
			c.checkUnordered(u.field(), rule)
		}
	}
	newBinder(c, p.Files).check()
	return c.problems
}

func oneOf[T ~string](c *checker, f field, noun string, value T, choices ...T) {
	if slices.Contains(choices, value) {
		return
	}
	known := make([]string, len(choices))
	for i, choice := range choices {
		known[i] = string(choice)
	}
	if value == "" {
		c.problemf(f, "is missing; give one of %s", strings.Join(known, ", "))
		return
	}
	c.problemf(f, "unknown %s %q%s", noun, value, document.Suggest(string(value), known))
}

func (c *checker) checkFiles() {
	if c.Files != nil && len(c.Files) == 0 {
		c.problemf(field{"files"}, "is empty, so nothing would be compared; list the members, or leave the key out")
	}
	seen := make(map[string]bool, len(c.Files))
	for i, name := range c.Files {
		f := field{"files", i}
		switch {
		case !c.checkName(f, name):
		case seen[name]:
			c.problemf(f, "%q is listed twice", name)
		case glob.IsPattern(name):
			c.problemf(f, "%q is a glob; list every member by name, or leave \"files\" out", name)
		case strings.Contains(name, "//"):
			c.problemf(f, "%q is inside an archive; list the archive alone", name)
		case c.Skips(name):
			c.problemf(f, "%q is both a member and skipped; drop it here, or narrow the skip", name)
		}
		seen[name] = true
	}
}

// checkName takes a member's name or a glob, which may reach into archives.
func (c *checker) checkName(f field, name string) bool {
	if problem := nameProblem(name); problem != "" {
		c.problemf(f, "%q %s", name, problem)
		return false
	}
	return true
}

func nameProblem(name string) string {
	switch {
	case name == "" || name == "@":
		return "names no file"
	case strings.HasPrefix(name, "/"):
		return "is absolute; name members from the top of the side, or as @name if they live outside it"
	case strings.HasSuffix(name, "/"):
		return "is a folder; name its files, or end a glob with /**"
	}
	for inArchive := range strings.SplitSeq(name, "//") {
		for part := range strings.SplitSeq(inArchive, "/") {
			if part == "" || part == "." || part == ".." {
				return "is not a plain path below the top of the side"
			}
		}
	}
	return ""
}

func (c *checker) checkNames(rule field, names []string) {
	if len(names) == 0 {
		c.problemf(rule.then("file"), "is missing")
	}
	for i, name := range names {
		c.checkName(rule.item("file", i, len(names)), name)
	}
}

func (c *checker) checkPlace(u use) {
	f, place := u.field(), u.Place
	c.checkNames(f, place.File)
	for i, at := range place.At {
		if _, err := selector.Parse(at); err != nil {
			c.problemf(f.item("at", i, len(place.At)), "%v", err)
		}
	}
	if len(place.At) > 0 && len(place.Column) > 0 {
		c.problemf(f, `has both "at", which is for JSON, and "column", which is for tables`)
	}
	if place.Match != "" && u.list != "unordered" {
		if _, err := span.Compile(place.Match); err != nil {
			c.problemf(f.then("match"), "%v", err)
		}
	}
	if place.Count < 0 {
		c.problemf(f.then("count"), badCount)
	}
}

func (c *checker) checkEvery(u use) {
	f := u.field().then("every")
	oneOf(c, f, "place", u.Every, EveryNumber)
	switch rule, _ := u.rule.(*Vary); {
	case rule == nil || rule.As != Number:
		c.problemf(f, `applies only to a vary rule whose "as" is "number"`)
	case rule.Abs == "" && rule.Rel == "":
		c.problemf(f, `needs "abs" or "rel"; without a bound it would mask every result`)
	case len(u.At)+len(u.Column) > 0 || u.Match != "":
		c.problemf(f, `is a place by itself; leave out "at", "column" and "match"`)
	}
}

func (c *checker) checkUnordered(f field, rule *Unordered) {
	place := rule.Place
	if len(place.At) == 0 {
		place.Match = "" // It chooses the lines that may move, and so needs no group.
		if _, err := regexp.Compile(rule.Match); err != nil {
			c.problemf(f.then("match"), "%v", span.Explain(err))
		}
	}
	c.refuseText(f, &place, "unordered takes an array, or a whole file's lines")
}

// refuseText is for the rules that take whole arrays or objects.
func (c *checker) refuseText(f field, place *Place, reason string) {
	if place.Match != "" {
		c.problemf(f.then("match"), "does not apply here: %s", reason)
	}
	if len(place.Column) > 0 {
		c.problemf(f.then("column"), "does not apply here: %s", reason)
	}
}

func (c *checker) checkSame(f field, rule Same) {
	if len(rule.Places) == 1 {
		only := rule.Places[0]
		if len(only.File) > 1 || len(only.At) > 1 || len(only.Column) > 1 || slices.ContainsFunc(only.File, glob.IsPattern) {
			return
		}
	}
	if len(rule.Places) < 2 {
		c.problemf(f.then("places"), "must hold at least two places, or there is nothing to compare")
	}
}

func (c *checker) checkRequire(f field, rule *Require) {
	switch {
	case rule.Equals == nil && rule.Values == nil:
		c.problemf(f, `needs "equals" or "values"`)
	case rule.Equals != nil && rule.Values != nil:
		c.problemf(f, `has both "equals" and "values"; keep one`)
	case rule.Equals != nil:
		c.checkLiteral(f.then("equals"), rule.Equals)
	case len(rule.Values) == 0:
		c.problemf(f.then("values"), "must not be empty: a place that selects nothing is never valid")
	}
	for i, value := range rule.Values {
		c.checkLiteral(f.then("values", i), value)
	}
}

func (c *checker) checkLiteral(f field, literal json.RawMessage) {
	if !jsontext.Value(literal).IsValid() {
		c.problemf(f, "is not one JSON value with distinct keys")
	}
}

func (c *checker) checkLink(f field, rule *Link) {
	if rule.Digest != "" {
		oneOf(c, f.then("digest"), "digest", rule.Digest, SHA256, SHA1, SHA512, MD5, Size)
	}
	if rule.Encoding != "" {
		oneOf(c, f.then("encoding"), "encoding", rule.Encoding, Hex, Base64)
	}
	if rule.Digest == Size && rule.Encoding == Base64 {
		c.problemf(f.then("encoding"), "does not apply to a size, which is a decimal integer")
	}
	target, err := template.Parse(rule.Target)
	switch {
	case rule.Target == "":
		c.problemf(f.then("target"), "is missing")
	case err != nil:
		c.problemf(f.then("target"), "%v", err)
	default:
		c.checkName(f.then("target"), rule.Target)
	}
	pattern, err := span.Compile(rule.Match)
	if err != nil || len(rule.At) > 0 || len(rule.Column) > 0 {
		return
	}
	for _, name := range target.Names() {
		if pattern.Regexp.SubexpIndex(name) < 0 {
			c.problemf(f.then("target"), "{%s} is not a group of the pattern; add (?P<%[1]s>...) to \"match\"", name)
		}
	}
}

func (c *checker) checkRole(f field, rule *Role) {
	c.refuseText(f, &rule.Place, "roles takes a JSON object")
	if len(rule.Keys) == 0 {
		c.problemf(f.then("keys"), "must map at least one key to its member")
	}
	for _, key := range slices.Sorted(maps.Keys(rule.Keys)) {
		if _, err := template.Parse(key); err != nil {
			c.problemf(f.then("keys", key), "%v", err)
		}
		c.checkName(f.then("keys", key), rule.Keys[key])
	}
}

func (c *checker) checkVary(f field, rule *Vary) {
	kinds := []Kind{Duration, Number, Timestamp, Token, Padding, Length, Root, Pixels}
	oneOf(c, f.then("as"), "kind", rule.As, kinds...)
	for _, option := range []struct {
		key           string
		kind          Kind
		given, needed bool
	}{
		{"abs", Number, rule.Abs != "", false},
		{"rel", Number, rule.Rel != "", false},
		{"layout", Timestamp, rule.Layout != "", false},
		{"pattern", Token, rule.Pattern != "", true},
		{"consistent", Token, rule.Consistent, false},
		{"level", Pixels, rule.Level != "", true},
		{"root", Root, rule.Root != "", true},
	} {
		if option.given && rule.As != option.kind && slices.Contains(kinds, rule.As) {
			c.problemf(f.then(option.key), "applies only to %q, not to %q", option.kind, rule.As)
		}
		if option.needed && !option.given && rule.As == option.kind {
			c.problemf(f.then(option.key), "is missing; %q needs it", rule.As)
		}
	}
	c.checkPixels(f, rule)
	c.checkTolerance(f.then("abs"), rule.Abs)
	c.checkTolerance(f.then("rel"), rule.Rel)
	if rule.Layout != "" {
		if _, err := timestamp.Compile(rule.Layout); err != nil {
			c.problemf(f.then("layout"), "%v", err)
		}
	}
	if _, err := span.Whole(rule.Pattern); err != nil {
		c.problemf(f.then("pattern"), "%v", err)
	}
	if strings.ContainsAny(rule.Root, `=/\{}`) {
		c.problemf(f.then("root"), "%q is not a name, such as \"work\"; each side's path is given when comparing", rule.Root)
	}
	if rule.As == Length {
		c.refuseText(f, &rule.Place, "length takes a JSON array")
	}
}

func (c *checker) checkTolerance(f field, bound json.Number) {
	const longest = 100
	if bound == "" {
		return
	}
	// Exact arithmetic costs as much as the exponent is large.
	plain, _ := regexp.MatchString(`\A(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?0*\d{1,3})?\z`, string(bound))
	if !plain || len(bound) > longest {
		c.problemf(f, "must be a number from 0, of at most %d characters and with an exponent below 1000, not %.100s", longest, bound)
	}
}
