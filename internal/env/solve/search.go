package solve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/internal/text/plural"
)

// A noSolution is the solver's refusal. absent names a package of which the channel never had the version asked for, if that is why.
type noSolution struct{ absent, explanation string }

func (n *noSolution) Error() string { return n.explanation }

// A search looks for the solution that is nearest to what the repository asks for, and to its date.
type search struct {
	*survey
	// solve returns a lock, or a *noSolution.
	solve  func(ctx context.Context, wants []*want, day time.Time) ([]byte, error)
	status func(string)
	today  time.Time
}

func isRefusal(err error) bool { return errors.As(err, new(*noSolution)) }

// run gives up its own preferences first, then the date, and last the versions that are declared.
func (s *search) run(ctx context.Context, day time.Time) (lock []byte, solved time.Time, err error) {
	for _, w := range s.wants {
		w.declared = w.version
	}
	lock, err = s.try(ctx, day)
	if isRefusal(err) && s.loosen(func(w *want) bool { return w.hinted }, anyVersion) {
		lock, err = s.try(ctx, day)
	}
	if isRefusal(err) {
		lock, err = s.tryFullMatplotlib(ctx, day, err)
	}
	if isRefusal(err) {
		lock, day, err = s.tryLater(ctx, day, err)
	}
	isExact := func(w *want) bool { return w.isLoosenable() && series(w.version) != "" }
	isLibrary := func(w *want) bool { return w.isLoosenable() && w.names[0] != "python" && w.names[0] != "r-base" }
	for _, step := range []struct {
		chosen func(*want) bool
		change func(string) string
	}{{isExact, series}, {isLibrary, anyVersion}, {(*want).isLoosenable, anyVersion}} {
		if !isRefusal(err) || !s.loosen(step.chosen, step.change) {
			continue
		}
		lock, err = s.try(ctx, day)
		if isRefusal(err) {
			lock, day, err = s.tryLater(ctx, day, err)
		}
	}
	if isRefusal(err) {
		err = obstacle.New("the packages have no solution on any date: "+err.Error(), "choose other versions with --add NAME=VERSION, which overrides the repository's")
	}
	return lock, day, err
}

func anyVersion(string) string { return "" }

func (w *want) isLoosenable() bool { return !w.required }

// loosen changes the versions of the chosen packages, and reports whether any is different for it.
func (s *search) loosen(chosen func(*want) bool, change func(version string) string) (changed bool) {
	for _, w := range s.wants {
		if chosen(w) && change(w.version) != w.version {
			w.version, changed = change(w.version), true
		}
	}
	return changed
}

// try solves for one day. It loosens, renames or drops each package that the channel has never had.
func (s *search) try(ctx context.Context, day time.Time) ([]byte, error) {
	for {
		if len(s.wants) == 0 {
			return nil, obstacle.New("found nothing to lock: the repository declares and imports no package that the channel has", "name packages with --add")
		}
		s.status(fmt.Sprintf("solving %s as of %s", plural.Count(len(s.wants), "package"), day.Format(time.DateOnly)))
		lock, err := s.solve(ctx, s.wants, day)
		refusal, refused := errors.AsType[*noSolution](err)
		if !refused {
			return lock, err
		}
		i := slices.IndexFunc(s.wants, func(w *want) bool { return w.names[0] == refusal.absent })
		if i < 0 {
			return nil, err
		}
		switch w := s.wants[i]; {
		case w.version != "" && w.isLoosenable():
			wider := series(w.version)
			if wider == w.version {
				wider = ""
			}
			w.version = wider
		case len(w.names) > 1:
			w.names, w.version = w.names[1:], w.declared
		case w.required:
			return nil, obstacle.New(w.origin+": the channel has no such package", "check its name and version with 'pixi search'")
		default:
			s.unmapped = append(s.unmapped, w.origin+" (the channel has no such package)")
			s.wants = slices.Delete(s.wants, i, i+1)
		}
	}
}

// tryFullMatplotlib serves the years before matplotlib-base was split off. refusal is the last try's.
func (s *search) tryFullMatplotlib(ctx context.Context, day time.Time, refusal error) ([]byte, error) {
	i := slices.IndexFunc(s.wants, func(w *want) bool { return w.names[0] == "matplotlib-base" && len(w.names) > 1 })
	if i < 0 {
		return nil, refusal
	}
	w, before := s.wants[i], *s.wants[i]
	w.names = w.names[1:]
	lock, err := s.solve(ctx, s.wants, day)
	if isRefusal(err) {
		*w = before
		return nil, refusal
	}
	return lock, err
}

// tryLater finds the first day with a solution, after one that was refused. A channel only grows,
// so every later day has one too. If there is none it returns the day that it was given.
func (s *search) tryLater(ctx context.Context, refused time.Time, refusal error) (lock []byte, day time.Time, err error) {
	if !refused.Before(s.today) {
		return nil, refused, refusal
	}
	lock, err = s.try(ctx, s.today)
	if err != nil {
		return nil, refused, err
	}
	// The solver may only now have come upon a package that the channel lacks, so the refused day counts again.
	tooEarly, enough := -1, int(s.today.Sub(refused).Hours()/24)
	for stride := 1; enough-tooEarly > 1; stride *= 8 {
		stride = min(stride, (enough-tooEarly)/2)
		days := tooEarly + stride
		found, err := s.try(ctx, refused.AddDate(0, 0, days))
		switch {
		case err == nil:
			lock, enough = found, days
		case isRefusal(err):
			tooEarly = days
		default:
			return nil, refused, err
		}
	}
	return lock, refused.AddDate(0, 0, enough), nil
}
