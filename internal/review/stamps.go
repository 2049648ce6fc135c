package review

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/format/reading"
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
}

func (x *examiner) runFacts(found *examination, format string, published, made *reading.Document) runFacts {
	witness := stampWitness{began: time.Now(), ended: time.Now(), elsewhere: found.survey == nil, commit: x.comparer.Commit}
	if !witness.elsewhere {
		witness.began = found.counts.Began
	}
	witness.hasTitle = format != reading.Text && format != reading.CSV && format != reading.Notebook
	witness.host, _ = os.Hostname() // Without one, no host is masked.
	witness.users = []string{os.Getenv("USER"), os.Getenv("LOGNAME"), os.Getenv("USERNAME")}
	facts := runFacts{masked: make([][]bool, len(made.Parts))}
	for i := range min(len(published.Parts), len(made.Parts)) {
		theirs, ours := published.Parts[i].Stamps(), made.Parts[i].Stamps()
		if !slices.EqualFunc(theirs, ours, func(a, b reading.Stamp) bool { return a.Kind == b.Kind }) {
			continue
		}
		facts.masked[i] = make([]bool, len(ours))
		for n, stamp := range ours {
			if facts.masked[i][n] = witness.vouches(theirs[n], stamp); facts.masked[i][n] && theirs[n].Text != stamp.Text {
				facts.examples = append(facts.examples, reading.Aside{Kind: string(stamp.Kind), Example: theirs[n].Text + " became " + stamp.Text})
			}
		}
	}
	return facts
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
}

var madeOn = lazyregexp.New(`(?i)\b(?:generated|compiled|rendered|knitted|executed|last run|run date)(?: on| at)?:? *$`)

func (w stampWitness) vouches(theirs, ours reading.Stamp) bool {
	switch ours.Kind {
	case reading.Date:
		return w.isOfTheRun(theirs, ours)
	case reading.Version:
		return true // Only those of well-known tools are stamps.
	case reading.Host:
		return !w.elsewhere && ours.Text == w.host
	case reading.User:
		return !w.elsewhere && slices.Contains(w.users, ours.Text)
	case reading.Commit:
		return strings.HasPrefix(w.commit, ours.Text)
	}
	return false
}

func (w stampWitness) isOfTheRun(theirs, ours reading.Stamp) bool {
	// A day starts up to 14 hours before it does in UTC, and ends up to 36 hours after that.
	const earliest, latest, titleBlock = 14 * time.Hour, 36 * time.Hour, 6
	days, published := ours.Days(), theirs.Days()
	if len(days) == 0 || len(published) == 0 {
		return false
	}
	if slices.ContainsFunc(days, func(day time.Time) bool { return w.ended.After(day.Add(-earliest)) && w.began.Before(day.Add(latest)) }) {
		return true
	}
	isBelowTitle := w.hasTitle && ours.Passage > 0 && ours.Passage < titleBlock && !ours.InTable && ours.Before+ours.After == ""
	return w.elsewhere && (isBelowTitle || madeOn().MatchString(ours.Before)) && !days[0].Before(published[0])
}
