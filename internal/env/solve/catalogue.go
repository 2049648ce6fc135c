package solve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A catalogue lists what a channel has under each name. The solver names only one missing package
// a run, and a run takes seconds, so the search looks here first. A nil catalogue knows nothing.
type catalogue map[string][]release

// A release is one build of a package. Old builds have no date, and count for every day.
type release struct {
	Name         string   `json:"name"`
	Version      string   `json:"version"`
	Milliseconds int64    `json:"timestamp"`
	Depends      []string `json:"depends"`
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

// knows reports whether the channel has ever had a package under one of these names.
func (c catalogue) knows(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(c[name]) > 0 })
}

// newest is the highest version that met a constraint by a day, or is empty.
func (c catalogue) newest(name, constraint string, by time.Time) (version string) {
	for _, r := range c[name] {
		if !dayOf(time.UnixMilli(r.Milliseconds)).After(by) && (version == "" || compareVersions(r.Version, version) > 0) && mayMeet(r.Version, constraint) {
			version = r.Version
		}
	}
	return version
}

// needs reports whether some build of a package depends on one of the targets, by way of the packages that the catalogue has.
func (c catalogue) needs(names []string, targets ...string) bool {
	seen := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		for _, r := range c[queue[0]] {
			for _, spec := range r.Depends {
				name, _, _ := strings.Cut(spec, " ")
				if slices.Contains(targets, name) {
					return true
				}
				if !seen[name] {
					seen[name], queue = true, append(queue, name)
				}
			}
		}
	}
	return false
}

var (
	comparison    = lazyregexp.New(`^([<>]=?)(\d[\w.]*)$`)
	pinned        = lazyregexp.New(`^(?:==)?(\d[\w.]*?)(\.\*)?$`)
	versionPieces = lazyregexp.New(`\d+|[a-z]+`)
)

// mayMeet judges exact versions, series and bounds, and leaves any other constraint to the solver.
func mayMeet(version, constraint string) bool {
	return slices.ContainsFunc(strings.Split(constraint, "|"), func(choice string) bool {
		return !slices.ContainsFunc(strings.Split(choice, ","), func(clause string) bool { return !mayMeetClause(version, clause) })
	})
}

func mayMeetClause(version, clause string) bool {
	if parts := comparison().FindStringSubmatch(clause); parts != nil {
		order := compareVersions(version, parts[2])
		return order == 0 && strings.HasSuffix(parts[1], "=") || order < 0 && parts[1][0] == '<' || order > 0 && parts[1][0] == '>'
	}
	pin := pinned().FindStringSubmatch(clause)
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

// compareVersions orders versions as conda does. A word marks a release that comes before its number, but for "post".
func compareVersions(a, b string) int {
	rank := func(pieces []string, i int) int {
		if i >= len(pieces) || pieces[i] == "" {
			return 0
		}
		number, err := strconv.Atoi(pieces[i])
		if err != nil && pieces[i] != "post" {
			return -1
		}
		return number
	}
	left, right := piecesOf(a), piecesOf(b)
	for i := range max(len(left), len(right)) {
		if order := cmp.Compare(rank(left, i), rank(right, i)); order != 0 {
			return order
		}
	}
	return 0
}

// successor adds one to the last part of a version.
func successor(parts []string) string {
	last, _ := strconv.Atoi(parts[len(parts)-1][:strings.IndexFunc(parts[len(parts)-1]+".", func(r rune) bool { return r < '0' || r > '9' })])
	return strings.Join(append(slices.Clone(parts[:len(parts)-1]), strconv.Itoa(last+1)), ".")
}

// withinSeries is the constraint that admits nothing after a version's series, such as <1.20 for 1.19.2.
func withinSeries(version string) string {
	parts := strings.Split(version, ".")
	return "<" + successor(parts[:min(2, len(parts))])
}
