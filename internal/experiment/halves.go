package experiment

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file drops half of the data. A finding that is the same from their start and from their end does not follow from them.

// A stay is a result that was made again from changed data that reach it, and did not move. Halved says that half of them were dropped.
type stay struct {
	name   string
	halved bool
}

// findIdle keeps only the end of the data, for the tables that did not move without their second half. A rounded mean may be the same in both halves.
// A simulation and a list of settings need no data, though their script may read some.
func (s Sensitivity) findIdle(ctx context.Context, tried []dataChange, m *Movement, stayed map[stay]bool) error {
	s.Values, s.Watched = nil, slices.DeleteFunc(slices.Clone(s.Watched), func(w Watched) bool {
		return !w.Vouches || m.Moved[w.Name] || !stayed[stay{w.Name, true}] || settingsName().MatchString(w.Name) || describesData().MatchString(baseOf(w.Name)) ||
			!holdsFindings().MatchString(TableText(s.Honest.Outputs[w.MadeAs])) || drawsRandom().MatchString(s.Commit.TextOf(s.SourcesOf(w)))
	})
	// Code that cannot bear an eighth gets a half.
	for _, part := range []struct {
		name  string
		share int64
	}{{"eighth", 8}, {"half", 2}} {
		s.Watched = slices.DeleteFunc(s.Watched, func(w Watched) bool { return m.Moved[w.Name] })
		if len(s.Watched) == 0 {
			break
		}
		change, again := dataChange{what: "only the last " + part.name + " of the data", halves: true}, map[stay]bool{}
		for _, edit := range tried[len(tried)-1].edits {
			change.edits = append(change.edits, Edit{edit.File, keepEnd(s.Commit.Path(edit.File), part.share)})
		}
		if err := s.try(ctx, change, m, again); err != nil {
			return err
		}
		if i := slices.IndexFunc(s.Watched, func(w Watched) bool { return again[stay{w.Name, true}] }); i >= 0 {
			m.Idle = s.Watched[i].Name
			break
		}
	}
	return nil
}

// holdsFindings is a text with two numbers of several digits, or one with several decimals.
var holdsFindings = lazyregexp.New(`(?s)\d[\d.]+[^\d.].*\d[\d.]+|\.\d+[1-9]`)

// canBeHalved reports whether a file is text with a record on each line, so that its first half is a shorter file of the same kind.
func canBeHalved(path string) bool {
	start := StartOf(path, 4<<10)
	return bytes.IndexByte(start, 0) < 0 && bytes.Contains(bytes.TrimSpace(start[len(start)/2:]), []byte("\n")) && (bytes.IndexAny(bytes.TrimSpace(start), "{[<") != 0 || bytes.Contains(start, []byte("}\n{")))
}

func dropSecondHalf(size int64) tree.Rewrite {
	return func(changed io.Writer, original io.Reader) error {
		lines := bufio.NewReader(original)
		if _, err := io.Copy(changed, io.LimitReader(lines, size/2)); err != nil {
			return err
		}
		rest, _ := lines.ReadBytes('\n') // The last line may have no end.
		_, err := changed.Write(rest)
		return err
	}
}

// keepEnd keeps the last of so many parts of a file, and its first line, which may be a header. Of a small file it keeps half.
func keepEnd(file string, parts int64) tree.Rewrite {
	return func(changed io.Writer, original io.Reader) error {
		size, lines := SizeOf(file), bufio.NewReader(original)
		header, _ := lines.ReadBytes('\n') // A file that can be halved has several lines.
		_, _ = io.CopyN(io.Discard, lines, size-max(size/parts, min(size/2, 100))-int64(len(header)))
		_, _ = lines.ReadBytes('\n')
		_, err := io.Copy(changed, io.MultiReader(bytes.NewReader(header), lines))
		return err
	}
}
