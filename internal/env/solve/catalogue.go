package solve

import (
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A catalogue lists what a channel has under each name. The solver names only one missing package
// a run, and a run takes seconds, so the search looks here first. A nil catalogue knows nothing.
type catalogue map[string][]release

// A release is one build of a package. Old builds have no date, and count for every day.
type release struct {
	Name         string `json:"name"`
	Version      string `json:"version"`
	Milliseconds int64  `json:"timestamp"`
}

// since is the first day on which the channel had a package that may meet a constraint.
func (c catalogue) since(name, constraint string) (day time.Time, ever bool) {
	for _, r := range c[name] {
		if built := dayOf(time.UnixMilli(r.Milliseconds)); (!ever || built.Before(day)) && mayMeet(r.Version, constraint) {
			day, ever = built, true
		}
	}
	return day, ever || c == nil
}

// has reports whether the channel may have had such a package by a day.
func (c catalogue) has(name, constraint string, by time.Time) bool {
	day, ever := c.since(name, constraint)
	return ever && !day.After(by)
}

var (
	pinned        = lazyregexp.New(`^(?:==)?(\d[\w.]*?)(\.\*)?$`)
	versionPieces = lazyregexp.New(`\d+|[a-z]+`)
)

// mayMeet judges an exact version or a series, and leaves any other constraint to the solver.
func mayMeet(version, constraint string) bool {
	pin := pinned().FindStringSubmatch(constraint)
	if pin == nil {
		return true
	}
	has, wanted := piecesOf(version), piecesOf(pin[1])
	// As in conda, 1.0 is 1.0.0.
	has = append(has, make([]string, max(0, len(wanted)-len(has)))...)
	isSeries, rest := pin[2] != "", strings.Join(has[len(wanted):], "")
	return slices.Equal(has[:len(wanted)], wanted) && (isSeries || rest == "")
}

// piecesOf splits a version into its numbers and words. A zero is the empty piece.
func piecesOf(version string) []string {
	pieces := versionPieces().FindAllString(strings.ToLower(version), -1)
	for i, piece := range pieces {
		pieces[i] = strings.TrimLeft(piece, "0")
	}
	return pieces
}
