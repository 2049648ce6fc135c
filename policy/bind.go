package policy

import (
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/catalog"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/rule/template"
	"github.com/recheck/recheck/internal/text/document"
)

// Bind reports what is wrong with a valid policy for this boundary: a rule that
// names no member or does not suit its format, a target that is not compared in
// full, masks that overlap. Validate does this already if Files is set.
func (p *Policy) Bind(boundary []string) error {
	c := &checker{Policy: p}
	newBinder(c, append([]string{}, boundary...)).check()
	return merge(nil, c.problems)
}

// A binder checks the rules against the names that they apply to.
type binder struct {
	*checker
	boundary []string // nil while it is unknown
	isMember map[string]bool
}

func newBinder(c *checker, boundary []string) *binder {
	b := &binder{c, boundary, make(map[string]bool, len(boundary))}
	for _, name := range boundary {
		b.isMember[name] = true
	}
	return b
}

func (b *binder) check() {
	for _, key := range slices.Sorted(maps.Keys(b.Formats)) {
		for _, name := range b.resolve(field{"formats", key}, key) {
			if _, err := b.FormatOf(name); err != nil {
				b.problemf(field{"formats"}, "%v", err)
				break
			}
		}
	}
	usesOf := map[string][]use{}
	for u := range b.uses() {
		for _, name := range b.filesOf(u) {
			usesOf[name] = append(usesOf[name], u)
		}
		b.checkTargets(u)
	}
	b.checkMasks(usesOf)
}

// filesOf returns the names that a place applies to, and checks their formats.
func (b *binder) filesOf(u use) []string {
	var names []string
	for i, pattern := range u.File {
		names = append(names, b.resolve(u.field().item("file", i, len(u.File)), pattern)...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names {
		declared, err := b.FormatOf(name)
		if err != nil || glob.IsPattern(name) {
			continue
		}
		if u.Every != "" && !slices.Contains(u.File, name) {
			continue // A glob may cover files that hold no numbers.
		}
		if problem := misfit(u, declared); problem != "" {
			b.problemf(u.field(), "%q is %s, %s", name, declared, problem)
			break
		}
	}
	return names
}

// resolve returns the members that a pattern names. Where they cannot be known
// yet, the pattern stands for them.
func (b *binder) resolve(f field, pattern string) []string {
	if nameProblem(pattern) != "" {
		return nil
	}
	if b.Skips(pattern) && !glob.IsPattern(pattern) {
		b.problemf(f, "%q is skipped, so it is not a member", pattern)
		return nil
	}
	outer, inner, reachesIn := strings.Cut(pattern, "//")
	names := b.members(outer)
	if len(names) == 0 {
		b.problemf(f, "%q names no member%s", outer, b.hint(outer))
	}
	if !reachesIn || len(names) == 0 {
		return names
	}
	var inside []string
	for _, name := range names {
		if declared, _ := b.FormatOf(name); declared.shape() == format.Archive || glob.IsPattern(name) {
			inside = append(inside, name+"//"+inner)
		}
	}
	if len(inside) == 0 {
		b.problemf(f, "%q reaches into %q, which is not opened; give it the format tar or zip in \"formats\"", pattern, outer)
	}
	return inside
}

func (b *binder) members(pattern string) []string {
	if b.boundary == nil || b.isMember[pattern] {
		return []string{pattern}
	}
	var names []string
	if glob.IsPattern(pattern) {
		for _, name := range b.boundary {
			if glob.Match(pattern, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (b *binder) hint(name string) string {
	switch {
	case len(b.problems) >= maxProblems:
		return ""
	case strings.HasPrefix(name, "@") && b.Files == nil:
		return "; give each side's file for it"
	case glob.IsPattern(name):
		return "; * stays within a folder, and ** does not"
	case b.isMember[strings.ReplaceAll(name, `\`, "/")]:
		return "; write / between folders"
	}
	if nearest := document.Nearest(name, b.boundary); nearest != "" {
		return document.Suggest(name, []string{nearest})
	}
	return ""
}

// misfit says why a rule cannot apply to a file of this format, if it cannot.
func misfit(u use, declared Format) string {
	vary, _ := u.rule.(*Vary)
	unordered, _ := u.rule.(*Unordered)
	shape, hasAt := declared.shape(), len(u.At) > 0
	switch {
	case shape == format.Unread:
		return "so it is never read and no rule can apply"
	case shape == format.Archive:
		return "so rules reach its files as FILE//name"
	case shape == "":
		return "" // an unknown format, which is reported by itself
	case vary != nil && vary.As == Pixels:
		return pixelsMisfit(declared)
	case u.Every != "", len(u.Column) > 0 && catalog.Named(declared).Columns:
		return ""
	case len(u.Column) > 0 && shape != format.Table:
		return `but "column" is for csv; declare it so in "formats"`
	case hasAt && shape != format.Values:
		return `but "at" is for JSON; declare its format in "formats", or use "match"`
	case unordered != nil && u.Match != "" && !hasAt && shape == format.Values:
		return `but "unordered" with "match" is for lines of text`
	case hasAt, catalog.Named(declared).Lines && unordered != nil:
		return ""
	case shape == format.Values:
		return `so "at" is required`
	case u.list == "roles", vary != nil && vary.As == Length:
		return `but this rule takes a JSON value, selected with "at"`
	case unordered != nil && len(unordered.By) > 0 && shape == format.Text:
		return `so its lines have no fields for "by"`
	case unordered != nil, vary != nil && vary.As == Root, u.Match != "", len(u.Column) > 0:
		return ""
	}
	return `so the rule needs "match" or "column" to select values`
}

func (b *binder) checkTargets(u use) {
	switch rule := u.rule.(type) {
	case *Link:
		// A target with fields is known only from the evidence.
		target, _ := template.Parse(rule.Target)
		if name, err := target.Fill(func(string) (string, bool) { return "", false }); err == nil {
			b.checkTarget(u.field().then("target"), name)
		}
	case *Role:
		for _, key := range slices.Sorted(maps.Keys(rule.Keys)) {
			b.checkTarget(u.field().then("keys", key), rule.Keys[key])
		}
	}
}

func (b *binder) checkTarget(f field, name string) {
	const why = "; a target must be compared in full"
	if glob.IsPattern(name) && !b.isMember[name] {
		b.problemf(f, "%q is a glob; a target is one member", name)
		return
	}
	if len(b.resolve(f, name)) == 0 {
		return
	}
	if declared, _ := b.FormatOf(name); declared.shape() == format.Unread {
		b.problemf(f, "%q is only present%s", name, why)
	}
	for _, key := range slices.Sorted(maps.Keys(b.Formats)) {
		if b.Formats[key].shape() == format.Unread && reachesInto(key, name) {
			b.problemf(f, "%q holds %q, which is only present%s", name, key, why)
		}
	}
	for _, rule := range b.Skip {
		for _, pattern := range rule.File {
			if reachesInto(pattern, name) {
				b.problemf(f, "%q holds %q, which is skipped%s", name, pattern, why)
			}
		}
	}
}

// reachesInto reports whether pattern names something inside the archive.
func reachesInto(pattern, archive string) bool {
	parts := strings.Split(pattern, "//")
	depth := 1 + strings.Count(archive, "//")
	return len(parts) > depth && glob.Match(strings.Join(parts[:depth], "//"), archive)
}
