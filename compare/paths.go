package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/policy"
)

// Paths names a side on disk. Tree and the values of With may be ARCHIVE//inner/path.
type Paths struct {
	// Tree is a folder, a single file, or a tar, tar.gz, tar.zst or zip archive.
	Tree string
	// Roots maps the name of each root to the absolute path it had in this run.
	Roots map[string]string
	// With maps NAME to the file that is the member @NAME.
	With map[string]string
}

// RunPaths is [Run] for sides on disk. It refuses one folder given as both sides.
func RunPaths(ctx context.Context, reference, candidate Paths, p *policy.Policy, options Options) (*Report, error) {
	if samePlace(reference.Tree, candidate.Tree) {
		return nil, fmt.Errorf("%s is given as both sides, so the comparison could not fail; compare it with a second run", candidate.Tree)
	}
	sides := [2]openSide{{name: Reference, paths: reference}, {name: Candidate, paths: candidate}}
	var opening sync.WaitGroup
	var errs [2]error
	for i := range sides {
		defer sides[i].close()
		opening.Go(func() { errs[i] = sides[i].open(options.Limits) })
	}
	opening.Wait()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return Run(ctx, sides[0].Side, sides[1].Side, p, options)
}

// samePlace sees through symlinks and other spellings of one path.
func samePlace(a, b string) bool {
	locate := func(name string) (info os.FileInfo, inner string) {
		info, err := os.Stat(name)
		if outer, inner, inside := tree.Split(name); err != nil && inside {
			info, _ = os.Stat(outer)
			return info, path.Clean("/" + inner)
		}
		return info, "/"
	}
	infoA, innerA := locate(a)
	infoB, innerB := locate(b)
	return infoA != nil && infoB != nil && os.SameFile(infoA, infoB) && innerA == innerB
}

type openSide struct {
	Side
	name  string
	paths Paths
	trees []*tree.Tree
}

func (s *openSide) open(limits Limits) error {
	bounds := tree.Limits{Members: limits.Members, Bytes: limits.Bytes}
	files, err := tree.Open(s.paths.Tree, bounds)
	if err != nil {
		return fmt.Errorf("%s: %w", s.name, engine.NameLimit(err, limits))
	}
	s.Side, s.trees = Side{Files: files, Roots: s.paths.Roots, With: map[string]File{}}, append(s.trees, files)
	for _, name := range slices.Sorted(maps.Keys(s.paths.With)) {
		with, err := tree.OpenPlain(s.paths.With[name], bounds)
		if err != nil {
			return fmt.Errorf("%s: @%s: %w", s.name, name, engine.NameLimit(err, limits))
		}
		file := File{FS: with}
		s.trees = append(s.trees, with)
		switch {
		case len(with.Defects()) > 0: // the engine finds them, and calls the side invalid
		case with.Single():
			file.Name = with.Files()[0].Name
		default:
			return fmt.Errorf("%s: @%s: %s is a folder, not a file", s.name, name, s.paths.With[name])
		}
		s.With[name] = file
	}
	return nil
}

func (s *openSide) close() {
	for _, t := range s.trees {
		t.Close()
	}
}
