package claim

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/rule/lines"
	"github.com/recheck/recheck/internal/text/document"
)

func (r reader) steps(root document.Value) {
	r.Setup = document.Each(root.Optional("setup"), command)
	r.Command = command(root.Need("command"))
	r.Expect = r.expect(root.Need("expect"))

	hasReplay := !r.flywheel() && root.Optional("replay").Exists()
	hasResults := !r.flywheel() && len(root.Optional("results").List()) > 0
	for _, v := range r.controlValues(root, hasReplay) {
		r.Controls = append(r.Controls, r.control(v, hasReplay, hasResults))
	}
}

func (r reader) controlValues(root document.Value, hasReplay bool) []document.Value {
	one, list := r.defaulted(root, "control"), root.Optional("controls")
	if r.flywheel() {
		return []document.Value{one}
	}
	controls := list.List()
	switch {
	case one.Exists() && list.Exists():
		list.Problemf("stands in place of control; give only one of them")
	case one.Exists():
		return []document.Value{one}
	case len(controls) == 0 && !hasReplay:
		one.Problemf("is missing: a claim needs a control, controls or a replay, to show that it can fail")
	}
	return controls
}

func command(v document.Value) []string {
	if v.Kind() == '"' {
		v.Problemf(`must be a list of arguments such as ["make", "test"], not one string: no shell runs it`)
		return nil
	}
	items := v.List()
	if len(items) > 0 {
		items[0].NonEmpty()
	} else if v.Kind() == '[' {
		v.Problemf("must name a program")
	}
	return document.Each(v, argument)
}

func argument(v document.Value) string {
	text := v.Text()
	if strings.ContainsRune(text, 0) {
		v.Problemf("holds a NUL character, which cannot be passed to a program")
	}
	return text
}

func (r reader) expect(v document.Value, moreKeys ...string) Expect {
	if !r.flywheel() {
		moreKeys = append(moreKeys, "stdout_anchored", "stdout_lines")
	}
	v.Only(append([]string{"exit_code", "stdout_contains", "stdout_lacks"}, moreKeys...)...)
	return Expect{
		ExitCode:       v.Need("exit_code").Int(),
		StdoutContains: document.Each(v.Optional("stdout_contains"), needle),
		StdoutLacks:    document.Each(v.Optional("stdout_lacks"), needle),
		StdoutAnchored: document.Each(v.Optional("stdout_anchored"), anchoredNeedle),
		StdoutLines:    expectedLines(v.Optional("stdout_lines")),
	}
}

// expectedLines returns nil only if the list is absent: an empty one expects no output.
func expectedLines(v document.Value) []string {
	if !v.Exists() {
		return nil
	}
	return append([]string{}, document.Each(v, func(item document.Value) string {
		text := item.Text()
		if _, err := lines.Parse(text); err != nil {
			item.Problemf("%v", err)
		}
		return text
	})...)
}

// needle reads text to search for, which may be white space.
func needle(v document.Value) string {
	text := v.Text()
	if v.Kind() == '"' && text == "" {
		v.Problemf("must not be empty: empty text is found everywhere")
	}
	return text
}

func anchoredNeedle(v document.Value) string {
	text := needle(v)
	if text != "" && strings.Trim(text, "\r\n") == "" {
		v.Problemf("must hold more than line breaks, which stand around every output")
	}
	return text
}

func (r reader) control(v document.Value, hasReplay, hasResults bool) Control {
	v.Only("description", "expect", "mutate", "command")
	c := Control{
		Description: v.Need("description").NonEmpty(),
		Mutate:      r.mutation(v.Optional("mutate")),
		Command:     command(v.Optional("command")),
	}
	expected := v.Need("expect")
	c.Expect = r.expect(expected, "replay", "results")
	replay := expected.Get("replay")
	c.Expect.Replay = replay.OneOf("DRIFT")
	if replay.Exists() && !hasReplay {
		replay.Problemf("needs a claim with a replay")
	}
	results := expected.Get("results")
	c.Expect.Results = results.OneOf("DRIFT")
	if results.Exists() && !hasResults {
		results.Problemf("needs a claim with results")
	}
	switch {
	case c.Mutate == nil && (c.Command == nil || slices.Equal(c.Command, r.Command)):
		r.warn(v, "changes neither a file nor the command, so the claim will be UNPROVEN")
	case c.Mutate != nil && c.Mutate.Find == c.Mutate.Replace:
		r.warn(v, "replaces text with itself, so the claim will be UNPROVEN")
	}
	return c
}

func (r reader) mutation(v document.Value) *Mutation {
	if !v.Exists() {
		return nil
	}
	folders, at := pinnableFolders, ""
	if r.flywheel() {
		v.Only("file", "find", "replace")
	} else {
		v.Only("file", "at", "find", "replace")
		folders, at = allFolders, v.Optional("at").NonEmpty()
	}
	return &Mutation{
		At:      at,
		File:    plainPath(v.Need("file"), folders...),
		Find:    needle(v.Need("find")),
		Replace: v.Need("replace").Text(),
	}
}

func environment(v document.Value) map[string]*string {
	if !v.Exists() {
		return nil
	}
	env := map[string]*string{}
	for _, member := range v.Members() {
		name := member.Key()
		if name == "" || strings.ContainsAny(name, "=\x00") {
			member.Problemf("%q is not a variable's name", name)
		}
		env[name] = nil
		if member.Kind() != 'n' {
			env[name] = new(argument(member))
		}
	}
	return env
}

func replay(v document.Value) *Replay {
	if !v.Exists() {
		return nil
	}
	if v.Get("regenerate").Exists() {
		return regeneration(v)
	}
	v.Only("policy", "reference", "candidate")
	return &Replay{
		Policy:    committedPath(v.Need("policy")),
		Reference: side(v.Need("reference"), committedPath, committedPath),
		Candidate: side(v.Need("candidate"), anyPath, outputPath),
	}
}

func side(v document.Value, tree, with func(document.Value) string) Side {
	v.Only("tree", "roots", "with")
	var s Side
	if given := v.Need("tree"); given.Kind() == '[' {
		s.Trees = trees(given, tree)
	} else {
		s.Tree = tree(given)
	}
	s.Roots, s.With = named(v.Optional("roots"), document.Value.NonEmpty), named(v.Optional("with"), with)
	return s
}

func named(v document.Value, read func(document.Value) string) map[string]string {
	values := map[string]string{}
	for _, member := range v.Members() {
		values[member.Key()] = read(member)
	}
	return values
}

func committedPath(v document.Value) string { return path(v, committedFolders...) }

func anyPath(v document.Value) string { return path(v, allFolders...) }

func outputPath(v document.Value) string {
	if text := v.Text(); text == claimpath.Stdout || text == claimpath.Stderr {
		return text
	}
	return anyPath(v)
}
