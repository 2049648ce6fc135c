package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/env/solve"
	"github.com/recheck/recheck/internal/text/plural"
)

// Locked prints what is in a new lock, and what had to be guessed. asked is the day that was asked for.
func Locked(w io.Writer, style Style, path string, asked time.Time, s *solve.Solution) {
	b := &block{style: style}
	about := fmt.Sprintf("%s as of %s", plural.Count(s.Packages, "package"), s.AsOf.Format(time.DateOnly))
	fmt.Fprintf(b, "%s  %s  %s\n", style.Good("LOCKED"), Line(path), style.Faint(about))
	b.field("read", strings.Join(s.Read, ", "))
	b.field("has", strings.Join(s.Versions, ", "))
	for _, guess := range s.Guessed {
		b.field("guessed", guess)
	}
	for _, elsewhere := range s.Elsewhere {
		b.field("took", elsewhere)
	}
	b.field("newer", strings.Join(s.Newer, ", "))
	for _, unmapped := range s.Unmapped {
		b.labelled(style.Caution("not mapped:"), unmapped)
	}
	day := asked.UTC().Format(time.DateOnly)
	switch {
	case s.Hurried:
		b.notes([]string{fmt.Sprintf("time ran out, so there may be a solution nearer to %s and to the declared versions; --timeout allows more", day)})
	case s.Awaited != "":
		b.notes([]string{fmt.Sprintf("%s has no solution, so this is a later day that has one; the channel had no %s before it", day, s.Awaited)})
	case s.Later:
		b.notes([]string{day + " has no solution, so this is a later day that has one"})
	}
	b.labelled(style.Strong("next:"), fmt.Sprintf(`commit it, and name it in a manifest: "environment": {"lock": %q}`, path))
	_, _ = b.WriteTo(w)
}
