// Package formattest is the suite that every format runs. It puts files through the real comparison.
package formattest

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/policy"
)

// A Suite is examples of one format.
type Suite struct {
	Format policy.Format
	// File is the reference. It should be small, since its bytes are cut and flipped one by one.
	File []byte
	// Equal holds honest variants of File, by what sets them apart.
	Equal map[string][]byte
	// Changed holds files of another meaning, by a text that a finding's place or message must hold.
	Changed map[string][]byte
	// Invalid holds damaged files, by a text that the finding must hold.
	Invalid map[string][]byte
	// Excessive holds files that pass a limit, by a text that the error must hold.
	Excessive map[string][]byte
	// LeftOut reports whether the byte at an offset of File is one that the view may leave out. If it is nil, none is.
	LeftOut func(offset int) bool
}

// Run checks that honest variants are equal, that each change is found, that a cut or flipped file never
// matches by accident, that the derived controls behave, that limits hold, and that a cancelled context stops it.
func Run(t *testing.T, s Suite) {
	t.Helper()
	if len(s.Changed) == 0 {
		t.Fatal("a suite needs a changed file, or it could not fail")
	}
	t.Run("honest variants are equal", func(t *testing.T) {
		for name, file := range s.Equal {
			if bytes.Equal(file, s.File) {
				t.Errorf("%s: it has the reference's own bytes", name)
			}
			s.expect(t, file, compare.Match, "", name)
		}
	})
	t.Run("each change is found", func(t *testing.T) {
		for text, file := range s.Changed {
			s.expect(t, file, compare.Drift, text, text)
		}
	})
	t.Run("damage is named", func(t *testing.T) {
		for text, file := range s.Invalid {
			s.expect(t, file, compare.Invalid, text, text)
		}
	})
	t.Run("nothing matches by accident", s.cutAndFlip)
	t.Run("controls behave", func(t *testing.T) {
		report, err := s.compare(t.Context(), s.File, compare.Options{Controls: true})
		if err != nil || report.Verdict != compare.Match || report.Controls.Negatives == 0 {
			t.Errorf("got %+v, %v", report, err)
		}
	})
	t.Run("limits hold", func(t *testing.T) {
		for text, file := range s.Excessive {
			if _, err := s.compare(t.Context(), file, compare.Options{}); err == nil || !strings.Contains(err.Error(), text) {
				t.Errorf("want an error with %q, got %v", text, err)
			}
		}
	})
	t.Run("a cancelled context stops it", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.compare(ctx, s.File, compare.Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func (s Suite) compare(ctx context.Context, candidate []byte, options compare.Options) (*compare.Report, error) {
	side := func(file []byte) compare.Side { return compare.Side{Files: fstest.MapFS{"file": {Data: file}}} }
	p := &policy.Policy{Formats: map[string]policy.Format{"file": s.Format}}
	return compare.Run(ctx, side(s.File), side(candidate), p, options)
}

func (s Suite) expect(t *testing.T, file []byte, want compare.Verdict, text, name string) {
	t.Helper()
	report, err := s.compare(t.Context(), file, compare.Options{})
	if err != nil {
		t.Errorf("%s: %v", name, err)
		return
	}
	says := func(f compare.Finding) bool { return strings.Contains(f.File+" "+f.At+" "+f.Message, text) }
	if report.Verdict != want || text != "" && !slices.ContainsFunc(report.Findings, says) {
		t.Errorf("%s: want %s, got %s with %+v", name, want, report.Verdict, report.Findings)
	}
}

// cutAndFlip admits an error, which is no verdict. A panic fails the test by itself.
func (s Suite) cutAndFlip(t *testing.T) {
	const mostOffsets = 1000
	matches := func(file []byte) bool {
		report, err := s.compare(t.Context(), file, compare.Options{})
		return err == nil && report.Verdict == compare.Match
	}
	cutLosesMeaning := false
	for offset := len(s.File) - 1; offset >= 0; offset-- {
		leftOut := s.LeftOut != nil && s.LeftOut(offset)
		cutLosesMeaning = cutLosesMeaning || !leftOut
		if offset%(1+len(s.File)/mostOffsets) != 0 {
			continue
		}
		if matches(s.File[:offset]) && cutLosesMeaning {
			t.Errorf("the first %d of %d bytes match", offset, len(s.File))
		}
		flipped := bytes.Clone(s.File)
		flipped[offset] ^= 1
		if matches(flipped) && !leftOut {
			t.Errorf("it matches with byte %d flipped, at %.20q", offset, s.File[offset:])
		}
	}
}

// Texts turns examples that are written as strings into files.
func Texts(examples map[string]string) map[string][]byte {
	files := map[string][]byte{}
	for name, text := range examples {
		files[name] = []byte(text)
	}
	return files
}
