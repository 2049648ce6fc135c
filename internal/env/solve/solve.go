// Package solve makes a lock for a repository that has none. It finds what the repository declares or
// imports, and has pixi solve that from a channel as it stood on a date. It runs none of the repository's code.
package solve

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// DefaultChannel is where packages come from unless the request says otherwise.
const DefaultChannel = "conda-forge"

// DefaultTimeout is how long a search may take unless the request says otherwise.
const DefaultTimeout = 5 * time.Minute

// A Request asks for a lock for the code in a folder.
type Request struct {
	Dir string
	// AsOf is the day whose packages to take, to its end in UTC.
	AsOf time.Time
	// Add lists more packages, as conda spells them.
	Add []string
	// Scripts lists the files of code that will run, as slash paths from Dir. If there are any, packages are
	// guessed only from them and from the repository's files that they import or source.
	Scripts []string
	// Recorded prefers the versions that the repository's files record, such as a figure's or a notebook's.
	Recorded bool
	// Channel is a name or a URL, and may be empty.
	Channel string
	// Timeout limits the whole search. Zero means DefaultTimeout.
	Timeout time.Duration
	Cache   *cache.Cache
	Status  func(string)
}

// A Solution is a lock, and how it was come by.
type Solution struct {
	// Lock is the text of a pixi.lock for this platform.
	Lock []byte
	// AsOf is the day that was solved for. Later says that the day asked for had no solution.
	AsOf  time.Time
	Later bool
	// Awaited is a package that the channel first had on that later day, or is empty.
	Awaited string
	// Hurried says that time ran out, so an earlier day or nearer versions may have a solution too.
	Hurried bool
	// Packages counts all in the lock, and Versions has "NAME VERSION" for those that were asked for.
	Packages int
	Versions []string
	// Read lists the files that declare packages. Guessed says, a line each, what was added or
	// loosened with no such word, and Unmapped what the lock lacks.
	Read, Guessed, Unmapped []string
	// Absent has the names that were looked for, and that the channel has never had.
	Absent []string
}

// Lock makes a lock. An error that is an *obstacle.Error says what to do.
func Lock(ctx context.Context, r Request) (*Solution, error) {
	program, err := process.LookPath("pixi", "", os.Environ())
	if err != nil {
		return nil, obstacle.New("making a lock needs pixi, which is not on PATH", "install pixi")
	}
	found, err := surveyOf(r.Dir, r.Add)
	if err != nil {
		return nil, err
	}
	scratch, err := r.Cache.NewScratch()
	if err != nil {
		return nil, err
	}
	defer scratch.Remove() //nolint:errcheck // a later run sweeps what stays
	solver := pixi{program: program, dir: scratch.Dir, channel: cmp.Or(r.Channel, DefaultChannel), deadline: time.Now().Add(cmp.Or(r.Timeout, DefaultTimeout))}
	s := &search{survey: found, solve: solver.solve, status: r.Status, today: dayOf(time.Now())}
	if s.status == nil {
		s.status = func(string) {}
	}
	if len(s.wants) > 0 {
		s.status("reading the channel's list of packages")
		s.catalogue = solver.catalogue(ctx, s.wants)
	}
	asked := dayOf(r.AsOf)
	text, day, err := s.run(ctx, asked)
	if err != nil {
		return nil, err
	}
	return s.describe(&Solution{Lock: text, AsOf: day, Later: day.After(asked), Hurried: s.hurried, Absent: s.absent})
}

func dayOf(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }

func surveyOf(dir string, add []string) (*survey, error) {
	s := &survey{dir: dir}
	for _, spec := range add {
		before := len(s.wants)
		s.addConda(spec, "--add "+spec, true)
		if len(s.unmapped) > 0 {
			return nil, fmt.Errorf("--add %q is not a package, such as scipy or numpy=1.19", spec)
		}
		// The user may have given the name that an error message had.
		if typed := strings.TrimSpace(spec); len(s.wants) > before && s.wants[before].version == "" {
			w := s.wants[before]
			others := slices.Concat(namesOfPython(cmp.Or(packageOfModule[typed], w.names[0])), []string{"r-" + w.names[0]})
			w.names = append(w.names, slices.DeleteFunc(others, func(name string) bool { return name == w.names[0] })...)
		}
	}
	if err := s.readDeclarations(); err != nil {
		return nil, err
	}
	return s, s.readCode()
}

func (s *search) describe(solution *Solution) (*Solution, error) {
	lock, err := lockfile.Read(solution.Lock, lockfile.Choice{Platform: lockfile.Platform()})
	if err != nil {
		return nil, fmt.Errorf("pixi's lock cannot be used: %w", err)
	}
	solution.Packages, solution.Read, solution.Unmapped = len(lock.Conda), s.read, s.unmapped
	for _, w := range s.wants {
		switch loosened := w.version != w.declared; {
		case w.guessed && loosened:
			solution.Guessed = append(solution.Guessed, fmt.Sprintf("%s (%s, which the channel cannot meet)", w, w.origin))
		case w.guessed:
			solution.Guessed = append(solution.Guessed, fmt.Sprintf("%s (%s)", w, w.origin))
		case loosened:
			solution.Guessed = append(solution.Guessed, fmt.Sprintf("%s (the channel cannot meet %s)", w, w.origin))
		}
		if since, _ := s.catalogue.since(w.names[0], w.version); solution.Later && since.Equal(solution.AsOf) {
			solution.Awaited = w.String()
		}
		for _, f := range lock.Conda {
			if f.Package == w.names[0] {
				version, _, _ := strings.Cut(strings.TrimPrefix(f.Name, f.Package+"-"), "-")
				solution.Versions = append(solution.Versions, f.Package+" "+version)
			}
		}
	}
	return solution, nil
}
