package claim

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/document"
)

// regeneration reads a replay whose reference is the commit's own results.
func regeneration(v document.Value) *Replay {
	v.Only("policy", "regenerate", "made_as", "remove", "reference", "candidate")
	files := v.Need("regenerate")
	r := &Replay{
		Policy:    committedPath(v.Need("policy")),
		Reference: rootsOnly(v.Optional("reference")),
		Candidate: rootsOnly(v.Optional("candidate")),
	}
	for _, item := range files.List() {
		name := fileName(item)
		if slices.Contains(r.Regenerate, name) {
			item.Problemf("%q is listed twice", name)
		}
		r.Regenerate = append(r.Regenerate, name)
	}
	for _, item := range v.Optional("remove").List() {
		r.Remove = append(r.Remove, fileName(item))
	}
	for _, member := range v.Optional("made_as").Members() {
		pattern := member.NonEmpty()
		if _, err := filepath.Match(pattern, ""); err != nil || !fs.ValidPath(pattern) {
			member.Problemf("%q must be a relative path, in which * stands for any part of a name", pattern)
		}
		if !slices.Contains(r.Regenerate, member.Key()) {
			member.Problemf("is no file of regenerate")
		}
		if r.MadeAs == nil {
			r.MadeAs = map[string]string{}
		}
		r.MadeAs[member.Key()] = pattern
	}
	if files.Kind() == '[' && len(r.Regenerate) == 0 {
		files.Problemf("must name a file")
	}
	return r
}

func rootsOnly(v document.Value) Side {
	if !v.Exists() {
		return Side{}
	}
	v.Only("roots")
	return Side{Roots: named(v.Optional("roots"), document.Value.NonEmpty)}
}

// fileName reads the name of a file below some folder, which has no placeholder.
func fileName(v document.Value) string {
	name := v.NonEmpty()
	if name != "" && (!fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\\\x00")) {
		v.Problemf("%q must be a relative path with / between its folders, and no . or .. in it", name)
	}
	return name
}
