package author

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/rule/published"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/plural"
)

// NamedPattern is a result that the user names: a pattern for one line, whose group is the value.
type NamedPattern struct{ Name, Pattern string }

// A target is a value that the claim states and the command gives. A control must move it.
type target struct {
	// name is empty unless the user gave one.
	name string
	// places all agree with it, and fit the claim's words equally well. The first that moves is the result.
	places []*place
	moved  bool
	// counted says that it only moved by one when a record was dropped, as a count of rows does.
	counted bool
	// stated is where a paper states it, if that is known.
	stated *manifest.Quotation
}

func (t *target) place() *place { return t.places[len(t.places)-1] }

// isMeasured tells a measurement from a whole number, which may only be a count or a setting.
func (t *target) isMeasured() bool {
	p := t.place()
	return p.value.Scale != "" || strings.ContainsAny(p.value.Published, ".eE") || valueOf(p.observed) != valueOf(p.value.Published)
}

func (t *target) String() string {
	p := t.place()
	return strings.TrimSpace(cmp.Or(t.name, p.label) + " " + excerpt.Start(p.value.Published, 60))
}

type targets []*target

// principal returns those of which a control must move one: the user's, or else the measurements.
func (all targets) principal() targets {
	for _, chosen := range []func(*target) bool{func(t *target) bool { return t.name != "" }, (*target).isMeasured} {
		if some := all.where(chosen); len(some) > 0 {
			return some
		}
	}
	return all
}

func (all targets) where(test func(*target) bool) targets {
	return slices.DeleteFunc(slices.Clone(all), func(t *target) bool { return !test(t) })
}

func (all targets) unmoved() targets { return all.where(func(t *target) bool { return !t.moved }) }

// shown reports whether the controls so far tie the claim to its evidence. A count of rows does so only if it is all that is claimed.
func (all targets) shown() bool {
	principal := all.principal()
	return len(principal.unmoved()) == 0 || len(principal.where(func(t *target) bool { return t.moved && !t.counted })) > 0
}

func (all targets) String() string {
	var names []string
	for _, t := range all {
		names = append(names, t.String())
	}
	return strings.Join(names, ", ")
}

// move notes which targets a changed run moved. It returns whether any moved for the first time, and whether a manifest's result moved.
func (all targets) move(run texts, droppedRecord bool) (news, anyResult bool) {
	for _, t := range all {
		for _, p := range slices.Backward(t.places) {
			value, agrees, produced := p.read(run)
			if agrees || !produced {
				continue
			}
			counted := droppedRecord && valueOf(p.observed)-valueOf(value) == 1
			if !t.moved || (t.counted && !counted) {
				t.places, t.moved, t.counted, news = []*place{p}, true, counted, true
			}
			anyResult = anyResult || p.count == 1
			break
		}
	}
	return news, anyResult
}

func compilePatterns(named []NamedPattern) (patterns []*span.Pattern, err error) {
	for i, n := range named {
		pattern, err := span.Compile(n.Pattern)
		if err != nil {
			return nil, fmt.Errorf("--result %s: %w", n.Name, err)
		}
		if slices.ContainsFunc(named[:i], func(other NamedPattern) bool { return other.Name == n.Name }) {
			return nil, fmt.Errorf("--result %s is given twice", n.Name)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// sources lists where a run's values are looked for, in that order.
func (run texts) sources() []string {
	streams := []string{claimpath.Stdout, claimpath.Stderr}
	return appendNew(streams, slices.Sorted(maps.Keys(run))...)
}

// figures returns the numbers of the claim and of --expect.
func (p *project) figures() []figure { return figuresIn(p.statedText()) }

func (p *project) statedText() string { return p.Claim + "\n" + strings.Join(p.Expect, "\n") }

// findTargets makes a target of each --result, and of each figure that the output holds.
func (a *author) findTargets() error {
	var runs []texts
	for _, o := range a.runs {
		runs = append(runs, o.texts)
	}
	figures := a.figures()
	for i, named := range a.Results {
		found, err := namedPlace(named.Name, a.patterns[i], &figures, runs)
		if err != nil {
			return err
		}
		a.targets = append(a.targets, &target{name: named.Name, places: []*place{found}})
	}
	var absent []string
	for _, f := range figures {
		places := placesOf(f, wordsIn(a.statedText()), runs[0], a.runs[0].setting)
		steady := slices.DeleteFunc(slices.Clone(places), func(p *place) bool { return !p.agreesIn(runs) })
		if len(steady) > 0 && isGivenForAnother(f, steady, figures) {
			if err := refuseContradicted(f, runs[0]); err != nil {
				return err
			}
		}
		if len(steady) > 0 {
			a.targets = append(a.targets, &target{places: steady})
			continue
		}
		if err := refuseContradicted(f, runs[0]); err != nil {
			return err
		}
		absent = append(absent, f.text)
	}
	if len(absent) > 0 {
		a.caveatf("The claim says %s, which the output does not hold, so that is not checked.", strings.Join(absent, " and "))
	}
	return nil
}

// isGivenForAnother reports whether the output holds a figure only under the word that the claim uses for another of its figures,
// as when two groups' numbers are swapped.
func isGivenForAnother(f figure, places []*place, figures []figure) bool {
	return !slices.ContainsFunc(places, func(p *place) bool {
		words := wordsIn(p.label)
		return slices.Contains(words, f.subject) || !slices.ContainsFunc(figures, func(other figure) bool { return slices.Contains(words, other.subject) })
	})
}

// refuseContradicted stops at a measurement that the output lacks, if that gives one other under the claim's own word for it.
// A caveat would let "the mean is 0.91" pass beside "mean 0.77".
func refuseContradicted(f figure, run texts) error {
	if f.subject == "" || f.exact || !f.percent && !strings.Contains(f.text, ".") {
		return nil
	}
	var others []sighting
	for _, line := range slices.Concat(run[claimpath.Stdout], run[claimpath.Stderr]) {
		for _, at := range numbersIn(line, groupedNumber()) {
			if subjectOf(line[:at[0]]) == f.subject {
				others = append(others, sighting{before: line[:at[0]], number: line[at[0]:at[1]], after: line[at[1]:]})
			}
		}
	}
	if len(others) != 1 {
		return nil
	}
	other := others[0]
	if _, held := f.heldBy(other.number, other.after); held {
		return nil
	}
	return &Refusal{
		Reason: fmt.Sprintf("the claim says %s %s, and the command prints %s %s", f.subject, f.text, f.subject, other.number),
		Next:   "claim what it prints; if these are two values, have it print the claimed one too",
	}
}

// placesOf looks in the streams, and then in the files of the outputs. There a number counts only
// if it is precise and stands out, since a table holds many by chance.
func placesOf(f figure, claimWords []string, run texts, s setting) (places []*place) {
	const mostPlaces = 8
	inFiles := 0
	for _, from := range run.sources() {
		seen := sightings(f, claimWords, run[from], s)
		if !isStream(from) {
			inFiles += len(seen)
			seen = slices.DeleteFunc(seen, func(s sighting) bool { return s.score == 0 && (inFiles > 1 || significantDigits(f.text) < 2) })
		}
		for _, one := range seen[max(0, len(seen)-mostPlaces):] {
			if p := placeOf(one, f, from, run[from], s); p != nil {
				places = append(places, p)
			}
		}
		if len(places) > 0 {
			// A place that a manifest can name comes last, and so is tried first.
			slices.SortStableFunc(places, func(a, b *place) int { return cmp.Compare(min(b.count, 2), min(a.count, 2)) })
			return places
		}
	}
	return nil
}

func isStream(from string) bool { return from == claimpath.Stdout || from == claimpath.Stderr }

// namedPlace finds the one value that a --result selects. If a figure agrees with it, that is what was published, and is used up.
func namedPlace(name string, pattern *span.Pattern, figures *[]figure, runs []texts) (*place, error) {
	for _, from := range runs[0].sources() {
		values := matchesOf(pattern, runs[0][from])
		switch {
		case len(values) == 0:
			continue
		case len(values) > 1 || strings.TrimSpace(values[0]) == "":
			return nil, &Refusal{
				Reason: fmt.Sprintf("--result %s selects %s in %s, and must select one that is not empty", name, plural.Count(len(values), "value"), from),
				Next:   "put more of its line in the pattern, such as ^ and the label",
			}
		}
		p := &place{from: from, pattern: pattern, count: 1, value: published.Value{Published: strings.TrimSpace(values[0])}, observed: values[0]}
		for i, f := range *figures {
			if scale, held := f.heldBy(strings.TrimSuffix(p.observed, "%"), p.observed[len(strings.TrimSuffix(p.observed, "%")):]); held {
				p.value, *figures = published.Value{Published: f.text, Scale: scale}, slices.Delete(*figures, i, i+1)
				break
			}
		}
		for _, run := range runs[1:] {
			if value, agrees, _ := p.read(run); !agrees {
				return nil, &Refusal{
					Reason: fmt.Sprintf("the command is not repeatable: %s is %s in one run, and %s in another", name, excerpt.Start(p.observed, 60), cmp.Or(excerpt.Start(value, 60), "absent")),
					Next:   "fix its seeds; or state the value in --claim, with only the digits that stay the same",
				}
			}
		}
		return p, nil
	}
	return nil, &Refusal{
		Reason: fmt.Sprintf("--result %s selects nothing in the output", name),
		Next:   "its pattern is matched against one line at a time, as in --result 'mean=^mean (\\S+)$'",
	}
}

// writeResults puts the targets in the manifest, and says which of them no control moved.
func (a *author) writeResults() {
	var names []string
	for _, t := range a.targets {
		p := t.place()
		if p.count > 1 && p.from == claimpath.Stdout && a.transcript != nil {
			a.notef("no pattern tells %s from the other lines like it, so it is checked only as a line of the output", t)
			continue
		} else if p.count > 1 {
			a.caveatf("No pattern tells %s from the other lines like it in %s, so it is no result.", t, p.from)
			continue
		}
		name := cmp.Or(t.name, excerpt.Start(p.label, 60), "result")
		for base, n := name, 2; slices.Contains(names, name); n++ {
			name = fmt.Sprintf("%s %d", base, n)
		}
		names = append(names, name)
		r := manifest.Result{Name: name, From: p.from, Match: p.pattern.Regexp.String(), Published: p.value.Published, Scale: valueOf(p.value.Scale)}
		if !isStream(p.from) {
			r.Format = "bytes" // as lines, whatever its name says
		}
		if r.Stated = t.stated; r.Stated == nil && a.survey.quotation != nil && published.Stands(r.Published, a.survey.quotation.Text) {
			r.Stated = a.survey.quotation
		}
		a.manifest.Results = append(a.manifest.Results, r)
	}
	if unmoved := a.targets.unmoved(); len(unmoved) > 0 {
		a.caveatf("No change to the evidence was found that moves %s, so that may not follow from it.", unmoved)
	}
}
