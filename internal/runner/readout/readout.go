// Package readout reads the one value at a result's place, and the text of a paper, in any format that the comparison reads.
package readout

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/internal/text/excerpt"
)

// maxValueBytes is the length of the longest value. Every report repeats it.
const maxValueBytes = 4 << 10

// A file is what a value is read from.
type file struct {
	ctx context.Context
	// path is as package tree takes it.
	path   string
	limits compare.Limits
	// format is nil for plain text.
	format *format.Format
}

func newFile(ctx context.Context, path string, limits compare.Limits) *file {
	limits.Depth = cmp.Or(limits.Depth, engine.DefaultDepth)
	limits.Bytes = cmp.Or(limits.Bytes, engine.DefaultBytes)
	limits.Line = cmp.Or(limits.Line, engine.DefaultLine)
	return &file{ctx: ctx, path: path, limits: limits}
}

// Value returns the one value that a result's place selects in the file at path. The error says why there is none.
func Value(ctx context.Context, path string, place claim.Result, limits compare.Limits) (string, error) {
	f, found := newFile(ctx, path, limits), &selection{}
	var err error
	if place.Match != "" {
		found.pattern, err = span.Compile(place.Match)
	}
	if err == nil {
		f.format, err = f.formatFor(place)
	}
	if err == nil {
		err = f.selectValues(place, found)
	}
	if err != nil {
		return "", err
	}
	return found.only()
}

func (f *file) selectValues(place claim.Result, found *selection) error {
	switch {
	case place.At != "":
		path, err := selector.Parse(place.At)
		if err != nil {
			return err
		}
		return f.values(path, found.addJSON)
	case place.Column == "":
		return f.lines(found)
	case f.format.Shape == format.Table:
		return f.cells(place, found)
	}
	return f.columnValues(place, found)
}

// formatFor returns the format that the result names, or else the one that its place and its file suggest.
func (f *file) formatFor(place claim.Result) (*format.Format, error) {
	suits := func(candidate *format.Format) bool {
		if place.At != "" {
			return candidate.Shape == format.Values
		}
		return candidate.Shape == format.Table || candidate.Column != nil
	}
	switch named := all.Named(place.Format); {
	case place.At == "" && place.Column == "":
		return named, nil
	case named != nil && !suits(named):
		return nil, fmt.Errorf("the format %s has no such place", named.Name)
	case named != nil:
		return named, nil
	}
	recognized, err := f.recognize(suits)
	if recognized != nil || err != nil {
		return recognized, err
	}
	// Failing that it is text, in the plainest format that has such places.
	for _, candidate := range all.List() {
		if candidate.Verbatim && suits(candidate) {
			return candidate, nil
		}
	}
	return nil, errors.New("no format has such a place")
}

// recognize prefers a format that both the file's name and its first bytes tell, then its name, then its bytes. It may return nil.
func (f *file) recognize(suits func(*format.Format) bool) (best *format.Format, err error) {
	const headBytes = 4 << 10
	var head []byte
	err = f.payload(func(source format.Source) (err error) {
		head, err = io.ReadAll(io.LimitReader(source, headBytes))
		return err
	})
	_, name := tree.CompressionOf(filepath.ToSlash(f.path))
	most := 0
	for _, candidate := range all.List() {
		signs := 0
		if candidate.HasSuffix(name) {
			signs += 2
		}
		if candidate.Magic != nil && candidate.Magic(head) {
			signs++
		}
		if signs > most && suits(candidate) {
			best, most = candidate, signs
		}
	}
	return best, err
}

// payload hands use the file's bytes, decompressed.
func (f *file) payload(use func(format.Source) error) error {
	limits := tree.Limits{Members: f.limits.Members, Bytes: f.limits.Bytes}
	stored, err := tree.OpenFile(f.path, limits)
	if err != nil {
		return err
	}
	defer stored.Close()
	source := format.Source{Reader: format.Interruptible(f.ctx, stored), MaxDepth: f.limits.Depth, MaxBytes: f.limits.Bytes}
	source.Sidecar = func(suffix string) (io.ReadCloser, error) { return tree.OpenFile(f.path+suffix, limits) }
	if compression, _ := tree.CompressionOf(f.path); compression == tree.Uncompressed {
		source.Stored, _ = stored.(io.ReaderAt)
	} else {
		decompressed := tree.Payload(source.Reader, compression, limits)
		defer decompressed.Close()
		source.Reader = decompressed
	}
	return use(source)
}

// view hands use what the file means, in the syntax of its format's shape.
func (f *file) view(use func(io.Reader) error) error {
	return f.payload(func(source format.Source) error {
		if f.format == nil || f.format.Open == nil {
			return use(source.Text())
		}
		view, err := f.format.Open(f.ctx, source)
		if err == nil {
			if closer, ok := view.(io.Closer); ok {
				defer closer.Close()
			}
			err = use(view)
		}
		if err != nil {
			return fmt.Errorf("read as %s: %w", f.format.Name, err)
		}
		return nil
	})
}

func (f *file) lines(found *selection) error {
	return f.view(func(text io.Reader) error {
		lines := bufio.NewScanner(text)
		lines.Buffer(nil, f.limits.Line)
		for lines.Scan() {
			found.addText(lines.Bytes())
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("a line passes the limit of %d bytes; raise it with --max-line", f.limits.Line)
		}
		return lines.Err()
	})
}

// A selection gathers the values that a place selects.
type selection struct {
	// pattern is nil if the place has no match.
	pattern *span.Pattern
	count   int
	// first holds the first two.
	first []string
	// container names a list or an object that was selected.
	container string
	// nearMiss may say, after a colon, why no row was the one named.
	nearMiss string
}

// addText takes a line, a cell or a string. A pattern selects in each of its lines.
func (s *selection) addText(text []byte) {
	if s.pattern == nil {
		s.add(text)
		return
	}
	for line := range bytes.Lines(text) {
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		for _, found := range s.pattern.Find(line) {
			s.add(line[found.Start:found.End])
		}
	}
}

func (s *selection) add(value []byte) {
	s.count++
	if len(s.first) < 2 {
		s.first = append(s.first, strings.TrimSpace(string(value)))
	}
}

func (s *selection) only() (string, error) {
	switch {
	case s.container != "":
		return "", fmt.Errorf("its place selects %s, not one value; add an index or a name to the path", s.container)
	case s.count == 0:
		return "", errors.New("its place selects nothing" + s.nearMiss)
	case s.count > 1:
		return "", fmt.Errorf("its place selects %d values (%q, %q), and must select one", s.count, excerpt.Start(s.first[0], 40), excerpt.Start(s.first[1], 40))
	case s.first[0] == "":
		return "", errors.New("its place is empty")
	case len(s.first[0]) > maxValueBytes:
		return "", fmt.Errorf("its value passes the limit of %d bytes; select a part of it with match", maxValueBytes)
	}
	return s.first[0], nil
}
