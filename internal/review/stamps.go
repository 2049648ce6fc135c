package review

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format/reading"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/policy"
)

// This file decides which stamps of a document are facts of its run. Ours must be seen to be one, and the
// published file must have another of that kind in its place. Any other date or name is a finding.

// runFacts holds the stamps that are masked.
type runFacts struct {
	// masked says for each part which of its stamps are.
	masked [][]bool
	// examples has those that the two files give otherwise.
	examples []reading.Aside
	// earliest is the first day that a masked stamp of the published file may give, as in 2024-05-10, or empty.
	earliest string
	// releases lists our masked versions that are not the published ones.
	releases []string
	// otherTime is one of our masked dates whose time of day is not the run's, or empty.
	otherTime string
}

func (x *examiner) runFacts(found *examination, format string, published, made *reading.Document) runFacts {
	witness := stampWitness{began: time.Now(), ended: time.Now(), elsewhere: found.survey == nil, commit: x.comparer.Commit}
	if !witness.elsewhere {
		code := experiment.WithoutComments(x.commit.CodeOf(found.counts))
		witness.began, witness.setsZone = found.counts.Began, experiment.KeepsOwnTime(code)
	}
	witness.hasTitle = format != reading.Text && format != reading.CSV && format != reading.Notebook
	witness.host, _ = os.Hostname() // Without one, no host is masked.
	witness.users = []string{os.Getenv("USER"), os.Getenv("LOGNAME"), os.Getenv("USERNAME"), sandbox.NeutralUser}
	facts := runFacts{masked: make([][]bool, len(made.Parts))}
	for i := range min(len(published.Parts), len(made.Parts)) {
		theirs, ours := published.Parts[i].Stamps(), made.Parts[i].Stamps()
		if !slices.EqualFunc(theirs, ours, func(a, b reading.Stamp) bool { return a.Kind == b.Kind }) {
			continue
		}
		facts.masked[i] = witness.vouchesAmong(made.Parts[i], theirs, ours)
		for n, stamp := range ours {
			if facts.masked[i][n] {
				facts.note(witness, theirs[n], stamp)
			}
		}
	}
	return facts
}

// note keeps what there is to say of a masked stamp.
func (f *runFacts) note(witness stampWitness, theirs, ours reading.Stamp) {
	if theirs.Text != ours.Text {
		f.examples = append(f.examples, reading.Aside{Kind: string(ours.Kind), Example: theirs.Text + " became " + ours.Text})
		if ours.Kind == reading.Version {
			f.releases = append(f.releases, releaseOf(ours))
		}
	}
	if ours.Kind == reading.Date {
		day := slices.MaxFunc(theirs.Days(), time.Time.Compare).Format(time.DateOnly)
		if f.earliest = min(day, cmp.Or(f.earliest, day)); witness.hasOtherTime(ours) {
			f.otherTime = ours.Text
		}
	}
}

// whyFinding tells of a masked stamp that the data speak against, or returns "". A version that they hold may come from them.
func (f runFacts) whyFinding(commit *experiment.Commit, found *examination) string {
	if why := experiment.WhyTooEarly(f.earliest, found.lastDay); why != "" {
		return why
	}
	if f.otherTime != "" {
		return "it differs only where it gives the day of the run, but " + f.otherTime + " is not the run's time, so that may be a finding"
	}
	for _, release := range f.releases {
		if slices.ContainsFunc(found.account.With(experiment.Data), func(name string) bool { return strings.Contains(commit.Text(name), release) }) {
			return "it gives the version " + release + " where the published one has another, and may have that from the data"
		}
	}
	return ""
}

// without returns a part of a document with the masked stamps left out.
func (f runFacts) without(part int, d *reading.Document) reading.Part {
	return d.Parts[part].Without(func(s reading.Stamp) bool { return s.Index < len(f.masked[part]) && f.masked[part][s.Index] })
}

// rules returns what masks those stamps in a policy.
func (f runFacts) rules(file string, d *reading.Document) []policy.Vary {
	var places []string
	for part, masked := range f.masked {
		if len(masked) > 0 && !slices.Contains(masked, false) {
			places = append(places, d.PathOf(part)+".stamps[*]")
			continue
		}
		for n := range masked {
			if masked[n] {
				places = append(places, fmt.Sprintf("%s.stamps[%d]", d.PathOf(part), n))
			}
		}
	}
	if places == nil {
		return nil
	}
	return []policy.Vary{{
		Place: policy.Place{File: []string{file}, At: places}, As: policy.Token, Pattern: `[\w ,.:/()+-]+`,
		Why: "Facts of the run: its date, its tools' versions, or its host, user or commit.",
	}}
}

// A stampWitness knows the run that made a file.
type stampWitness struct {
	began, ended time.Time
	host, commit string
	users        []string
	// elsewhere says that the run was not seen. HasTitle says that such a file may have a date below its title.
	elsewhere, hasTitle bool
	// setsZone says that the code may keep the time of another zone than UTC.
	setsZone bool
}

var madeOn = lazyregexp.New(`(?i)\b(?:generated|compiled|rendered|knitted|executed|last run|run date)(?: on| at)?:? *$`)

// vouchesAmong says of each stamp of a part whether it is a fact of the run. A run has one version of each tool, and
// a day or two. Where the stamps that would be masked tell of more, they are data.
func (w stampWitness) vouchesAmong(part reading.Part, theirs, ours []reading.Stamp) []bool {
	const mostDays = 2
	vouched, days, versions := make([]bool, len(ours)), map[time.Time]bool{}, map[string][2]string{}
	several := map[string]bool{}
	for n, stamp := range ours {
		switch vouched[n] = w.vouches(part, theirs[n], stamp); {
		case vouched[n] && stamp.Kind == reading.Date:
			days[theirs[n].Days()[0]] = true
		case stamp.Kind == reading.Version:
			tool, pair := toolOf(stamp), [2]string{releaseOf(theirs[n]), releaseOf(stamp)}
			known, isKnown := versions[tool]
			versions[tool], several[tool] = pair, several[tool] || isKnown && known != pair
		}
	}
	for n, stamp := range ours {
		if stamp.Kind == reading.Date && len(days) > mostDays || stamp.Kind == reading.Version && several[toolOf(stamp)] {
			vouched[n] = false
		}
	}
	return vouched
}

var toolName = lazyregexp.New(`(?i)([a-z][\w.-]*?)(?:\.__version__| version)?[ :=-]*v?$`)

// toolOf returns the name before a version.
func toolOf(version reading.Stamp) string {
	const longest = 40
	if match := toolName().FindStringSubmatch(version.Before[max(0, len(version.Before)-longest):]); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

// releaseOf returns a version without the day that may follow it.
func releaseOf(version reading.Stamp) string {
	release, _, _ := strings.Cut(version.Text, " ")
	return release
}

func (w stampWitness) vouches(part reading.Part, theirs, ours reading.Stamp) bool {
	switch ours.Kind {
	case reading.Date:
		return w.isOfTheRun(part, theirs, ours)
	case reading.Version:
		return true // Only those of well-known tools are stamps.
	case reading.Host:
		return !w.elsewhere && (ours.Text == w.host || ours.Text == "localhost") // The sandbox gives that name.
	case reading.User:
		return !w.elsewhere && slices.Contains(w.users, ours.Text)
	case reading.Commit:
		return strings.HasPrefix(w.commit, ours.Text)
	}
	return false
}

// hasOtherTime reports whether a date has a time of day that is not the run's. That may come from the data.
func (w stampWitness) hasOtherTime(date reading.Stamp) bool {
	clock, isThere := date.Clock()
	return isThere && clock > 0 && !w.elsewhere && !slices.ContainsFunc(date.Days(), func(day time.Time) bool {
		return experiment.IsMomentOfRun(day.Add(clock), w.began, w.ended, w.setsZone)
	})
}

func (w stampWitness) isOfTheRun(part reading.Part, theirs, ours reading.Stamp) bool {
	days, published := ours.Days(), theirs.Days()
	if len(days) == 0 || len(published) == 0 {
		return false
	}
	if slices.ContainsFunc(days, func(day time.Time) bool { return experiment.IsDayOfRun(day, w.began, w.ended) }) {
		return true
	}
	// A run that was made elsewhere came after the published one, and before today.
	isBetween := !days[0].Before(published[0]) && slices.MinFunc(days, time.Time.Compare).Before(w.ended)
	return w.elsewhere && isBetween && (w.hasTitle && isBelowTitle(part, ours) || madeOn().MatchString(ours.Before))
}

// asksForDate ends a heading or a sentence whose answer is the date below it. "Date" alone is a label of the title block.
var asksForDate = lazyregexp.New(`(?i)[:?]$|\S.*\b(?:date|day)s?$|^(?:date|day) of\b|^when\b|\b(?:on|by|until|is|was)$`)

// isBelowTitle reports whether a date stands alone among the first passages, as the only one there, and answers nothing before it.
func isBelowTitle(part reading.Part, date reading.Stamp) bool {
	const titleBlock = 6
	isInBlock := func(s reading.Stamp) bool {
		return s.Kind == reading.Date && s.Passage > 0 && s.Passage < titleBlock && !s.InTable && s.Before+s.After == ""
	}
	if !isInBlock(date) {
		return false
	}
	// Quarto gives the day on which a page was published, and may give that on which it was modified.
	above := part.Passages[date.Passage-1].Text
	if slices.Contains([]string{"published", "modified", "date"}, strings.ToLower(strings.TrimSuffix(above, ":"))) {
		return true
	}
	block := reading.Part{Passages: part.Passages[:min(len(part.Passages), titleBlock)]}
	return !asksForDate().MatchString(above) && len(slices.DeleteFunc(block.Stamps(), func(s reading.Stamp) bool { return !isInBlock(s) })) == 1
}
