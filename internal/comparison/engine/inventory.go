package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/tree"
)

// An inventory finds the pairs of a comparison, and what either side lacks or has too many.
type inventory struct{ *comparison }

// takeInventory pairs the files of the named members, and of the archives among them.
func (c inventory) takeInventory(names []string) error {
	var whole [2]bool
	var faulty [2]map[string]bool
	for i, sd := range c.sides {
		whole[i], faulty[i] = c.raiseDefects(i, "", sd.defects)
		for _, name := range sd.extra {
			// Without a list of files, only a sound reference says what is extra.
			if c.policy.Files != nil || whole[reference] && !faulty[reference][name] {
				c.raise(Finding{Kind: KindExtra, File: name, Side: sd.name, Message: "is not a member of the boundary"})
			}
		}
	}
	c.byName = make(map[string]*pair, len(names))
	for _, name := range names {
		p := &pair{member: c.members[name]}
		for i, sd := range c.sides {
			p.files[i] = sd.file(name)
			if p.files[i] == nil && whole[i] && !faulty[i][name] {
				c.raise(Finding{Kind: KindMissing, File: name, Side: sd.name, Message: "is missing"})
			}
		}
		if err := c.addPair(p); err != nil {
			return err
		}
	}
	if !c.thorough || slices.ContainsFunc(c.findings, func(f Finding) bool { return f.Side != "" }) {
		return nil
	}
	var inner []string
	for _, p := range c.pairs {
		if strings.Contains(p.name, "//") {
			inner = append(inner, p.name)
		}
	}
	return c.planner.checkInnerNames(inner)
}

// raiseDefects reports what is wrong with a side, or with an archive in it. It
// says whether the inventory is whole, and which names are already accounted for.
func (c inventory) raiseDefects(side int, archive string, defects []*tree.Defect) (whole bool, faulty map[string]bool) {
	whole, faulty = true, map[string]bool{}
	for _, defect := range defects {
		f := Finding{Kind: KindMember, File: defect.Name, Side: sideNames[side], Message: defect.Message}
		switch {
		case defect.Name == "":
			f.Kind, f.File, whole = KindCompression, archive, false
		case archive != "":
			f.File = archive + "//" + defect.Name
		}
		faulty[defect.Name] = true
		if isIrregular(defect) && c.policy.Skips(f.File) {
			c.sides[side].skip(f.File)
		} else {
			c.raise(f)
		}
	}
	return whole, faulty
}

func (s *side) skip(name string) { s.skipped = append(slices.Clip(s.skipped), name) }

func (c inventory) addPair(p *pair) error {
	c.pairs, c.byName[p.name] = append(c.pairs, p), p
	if len(c.pairs) > c.options.Limits.Members+len(c.boundary) {
		return c.failure(reference, p.name, &LimitError{"members", int64(c.options.Limits.Members)})
	}
	if !p.isArchive() {
		return nil
	}
	inside := map[string]*[2]*file{}
	sound := true
	for side, f := range p.files {
		sound = sound && f != nil
		if f == nil {
			continue
		}
		whole, err := c.listArchive(side, p, inside)
		sound = sound && whole
		if err != nil {
			return c.failure(side, p.name, err)
		}
	}
	p.damaged = !sound
	for _, name := range slices.Sorted(maps.Keys(inside)) {
		m, err := c.planner.member(name)
		if err != nil {
			return err
		}
		inner := &pair{member: m, files: *inside[name]}
		p.inner = append(p.inner, inner)
		if sound {
			c.raiseOneSided(inner)
		}
		if err := c.addPair(inner); err != nil {
			return err
		}
	}
	return nil
}

func (c inventory) listArchive(side int, p *pair, inside map[string]*[2]*file) (sound bool, err error) {
	f := p.files[side]
	a, err := f.openArchive(p.plan.Format.Container, c.options.Limits)
	if err != nil {
		return false, err
	}
	if !f.kept {
		c.opened = append(c.opened, f)
	}
	c.foldSidecars(p.name, a)
	before := len(c.findings)
	c.raiseDefects(side, p.name, a.tree.Defects())
	for name, inner := range a.files {
		name = p.name + "//" + name
		if c.policy.Skips(name) {
			c.sides[side].skip(name)
			continue
		}
		if inside[name] == nil {
			inside[name] = new([2]*file)
		}
		inside[name][side], c.sides[side].overlay[name] = inner, inner
	}
	return len(c.findings) == before, nil
}

// raiseOneSided reports a file that only one side's archive holds. No boundary
// lists such files, so neither side is at fault: the archives differ.
func (c inventory) raiseOneSided(p *pair) {
	const present = "(a file)"
	switch {
	case p.files[reference] == nil:
		c.raise(Finding{Kind: KindContent, File: p.name, Message: "only the candidate's archive holds this file", Reference: Absent, Candidate: present})
	case p.files[candidate] == nil:
		c.raise(Finding{Kind: KindContent, File: p.name, Message: "only the reference's archive holds this file", Reference: present, Candidate: Absent})
	}
}
