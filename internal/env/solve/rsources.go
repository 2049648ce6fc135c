package solve

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/env/rsource"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file takes from their sources the R packages that the channel lacks, or has only for a much later R.

var (
	installsFromGit = lazyregexp.New(`\binstall_(github|gitlab|bitbucket)\s*\(\s*(?:repo\s*=\s*)?["']([\w.-]+/[\w.-]+)(@[\w./-]+)?["'](?:[^()]*\bref\s*=\s*["']([\w./-]+))?`)
	gitHosts        = map[string]string{"github": "https://github.com/", "gitlab": "https://gitlab.com/", "bitbucket": "https://bitbucket.org/"}
	originOwner     = lazyregexp.New(`^(?:https://|(?:ssh://)?git@)(github\.com|gitlab\.com|bitbucket\.org)[:/](\w[\w.-]*)/`)
)

// noteRemotes keeps the repositories from which a text installs R packages, even in a comment, which is where scripts often say it.
func (s *survey) noteRemotes(text string) {
	for _, parts := range installsFromGit().FindAllStringSubmatch(text, -1) {
		ref := parts[3]
		if parts[4] != "" {
			ref = "@" + parts[4]
		}
		s.remotes[strings.ToLower(path.Base(parts[2]))] = gitHosts[parts[1]] + parts[2] + ref
	}
}

// An rFinder knows the places that may have an R package's source.
type rFinder struct {
	// mirror is nil if CRAN is not to be asked.
	mirror *rsource.Mirror
	// neighbours is the address of the repository's owner, who may have written the package too, or is empty.
	neighbours string
	scratch    string
	// trouble is the last failure that was no answer, or is empty.
	trouble string
}

func neighboursOf(origin string) string {
	if parts := originOwner().FindStringSubmatch(origin); parts != nil {
		return "https://" + parts[1] + "/" + parts[2] + "/"
	}
	return ""
}

// find returns nil if no place has the package. remote is the repository that is named for it, if any.
func (f *rFinder) find(ctx context.Context, w *want, remote string, unheardOf bool, day time.Time) *rsource.Source {
	by := day.Add(24*time.Hour - time.Second)
	if remote != "" {
		if source, err := rsource.FromGit(ctx, f.scratch, w.rName, remote, by); f.succeeded(err) {
			return source
		}
	}
	if f.mirror != nil {
		version, exact := strings.CutPrefix(w.version, "==")
		if !exact {
			version = ""
		}
		source, err := f.mirror.Find(ctx, w.rName, version, by)
		if f.succeeded(err) {
			return source
		}
		if !errors.Is(err, rsource.ErrAbsent) {
			f.mirror = nil // It would fail for each of the others too.
		}
	}
	if f.neighbours == "" || remote != "" || !unheardOf {
		return nil
	}
	source, _ := rsource.FromGit(ctx, f.scratch, w.rName, f.neighbours+w.rName, by) // It is only a guess.
	return source
}

func (f *rFinder) succeeded(err error) bool {
	if err != nil && !errors.Is(err, rsource.ErrAbsent) {
		f.trouble = excerpt.Start(err.Error(), 300)
	}
	return err == nil
}

// takeRSources replaces each such package by its source and by what that needs.
func (s *search) takeRSources(ctx context.Context, finder *rFinder) {
	for _, w := range slices.Clone(s.wants) {
		s.takeRSource(ctx, finder, w)
	}
}

// takeRSource lists a source after those that it needs, which is the order in which to build them.
func (s *search) takeRSource(ctx context.Context, finder *rFinder, w *want) {
	if w.rName == "" || s.catalogue == nil || !slices.Contains(s.wants, w) || s.isBuiltInTime(w) {
		return
	}
	s.status("looking for the source of " + w.rName)
	source := finder.find(ctx, w, s.remotes[strings.ToLower(w.rName)], !s.catalogue.knows(w.names), s.asked)
	if source == nil {
		return
	}
	s.wants, s.replaced = slices.DeleteFunc(s.wants, func(other *want) bool { return other == w }), append(s.replaced, w.names[0])
	origin := fmt.Sprint(source.Package, " ", source.Version, " needs it")
	s.guess(origin, "r-base")
	var names []string
	for _, name := range source.Needs {
		if conda := "r-" + strings.ToLower(name); !slices.Contains(s.replaced, conda) && !slices.Contains(basePackages, name) {
			s.addR(name, "", origin, true)
			names = append(names, conda)
		}
	}
	if len(names) > 0 {
		s.learn(ctx, names)
	}
	for _, name := range names {
		if needed := s.find(name); needed != nil {
			s.takeRSource(ctx, finder, needed)
		}
	}
	s.sources = append(s.sources, source)
}

// isBuiltInTime reports whether the channel had a build of the package soon after the day, and for the R that is wanted if it had that.
func (s *search) isBuiltInTime(w *want) bool {
	rVersion := ""
	if r := s.find("r-base"); r != nil && s.catalogue.has("r-base", series(r.version), s.asked) {
		rVersion = strings.TrimSuffix(series(r.version), ".*")
	}
	isForOtherR := func(spec string) bool {
		words := strings.Fields(spec)
		return rVersion != "" && len(words) > 1 && words[0] == "r-base" && !mayMeet(rVersion+".99", words[1]) && !strings.HasPrefix(words[1], rVersion)
	}
	return slices.ContainsFunc(s.catalogue[w.names[0]], func(r release) bool {
		return time.UnixMilli(r.Milliseconds).Sub(s.asked) <= tooLate && !slices.ContainsFunc(r.Depends, isForOtherR)
	})
}
