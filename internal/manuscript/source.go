package manuscript

import (
	"bufio"
	"context"
	"errors"
	"hash/maphash"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/ipynb"
)

// This file says what may be a number's source, and reads each as rows of labelled values.

// A Source is a file that a run made, or what one of its steps printed.
type Source struct {
	// Name is a file's, or else {stdout} or {stderr}.
	Name string
	// Step counts from 1, and is 0 for a file. Command is that step's.
	Step    int
	Command []string
	Version experiment.Version
	// AsText has a file read as lines, whatever its format.
	AsText bool
}

// about is the text that tells this source from the others.
func (s *Source) about() string {
	if s.Step == 0 {
		return s.Name
	}
	return strings.Join(s.Command[min(1, len(s.Command)):], " ")
}

// SourcesOf lists the files that a run made, but for figures and litter, and then what each step printed.
func SourcesOf(run *experiment.Run) (sources []*Source) {
	for name, v := range run.Outputs {
		if kind := experiment.KindOf(name); v.Tree != "" && kind != experiment.Figure && !experiment.IsLitter(name) && (kind != experiment.Script || ipynb.IsNotebook(name)) {
			sources = append(sources, &Source{Name: name, Version: v})
		}
	}
	slices.SortFunc(sources, func(a, b *Source) int { return strings.Compare(a.Name, b.Name) })
	for i, step := range run.EachStep() {
		for stream, v := range step.Printed {
			sources = append(sources, &Source{Name: []string{claimpath.Stdout, claimpath.Stderr}[stream], Step: i + 1, Command: step.Command, Version: v})
		}
	}
	return sources
}

// A row is values that stand together, as on one line.
type row struct {
	// label is the row's own, and heading the text above it.
	label, heading string
	// isNamed says that each value has its name before it and the row has no label. Title is then the line of words above it.
	isNamed bool
	title   string
	// joins says that it goes on with the row before.
	joins bool
	// block tells the tables of one source apart.
	block int
	// line is its number in a file of text. At says where it is in any other.
	line  int
	at    string
	cells []cell
}

// A cell is one value of a row.
type cell struct {
	quantity
	text, column string
	// ordinal is the same for the cells of one column.
	ordinal int
	// isBound says that the value is less than this, as in <2e-16.
	isBound bool
}

// A place finds a value again in another run, in which other lines may have come and gone.
type place struct {
	placeKey
	// occurrence counts the earlier values with the same key. It is negative if some were not kept, and only the line can tell.
	occurrence int
	line       int
	at         string
	// alike counts the earlier values of its row that have the same text.
	alike int
}

type placeKey struct {
	row, column string
	ordinal     int
}

// A placer counts the values of one source by their keys.
type placer map[placeKey]int

func (p placer) next(r *row, i int) place {
	c, alike := r.cells[i], 0
	for _, earlier := range r.cells[max(0, i-mostInLine):i] {
		if earlier.text == c.text {
			alike++
		}
	}
	key := placeKey{strings.Clone(r.label), strings.Clone(c.column), c.ordinal}
	p[key]++
	return place{key, p[key] - 1, r.line, r.at, alike}
}

// before orders values that are equally good, so that a tracing does not hang on the order of a map.
func (v *entry) before(other *entry) bool {
	a, b := v.series.source, other.series.source
	if a != b {
		return a.Name+strconv.Itoa(a.Step) < b.Name+strconv.Itoa(b.Step)
	}
	return v.place.line < other.place.line
}

// Copies knows the lines of stored files, since a line that a run only copied from one is no source.
type Copies struct {
	seed  maphash.Seed
	lines map[uint64]bool
}

// CopiesOf notes the first 4 MiB of each file, and up to two million lines in all.
func CopiesOf(paths []string) *Copies {
	const mostOfFile, mostLines = 4 << 20, 2_000_000
	c := &Copies{maphash.MakeSeed(), map[uint64]bool{}}
	for _, file := range paths {
		for line := range strings.Lines(string(experiment.StartOf(file, mostOfFile))) {
			if len(c.lines) >= mostLines {
				return c
			}
			if strings.ContainsRune(line, 0) {
				break
			}
			if hasDigit(line) {
				c.lines[maphash.String(c.seed, strings.TrimSpace(line))] = true
			}
		}
	}
	return c
}

func (c *Copies) has(line string) bool {
	return c != nil && len(c.lines) > 0 && c.lines[maphash.String(c.seed, strings.TrimSpace(line))]
}

const (
	deepest   = 200
	mostBytes = 4 << 30
	// longestLine is the length at which a line is cut in pieces.
	longestLine = 1 << 20
)

func sourceOf(ctx context.Context, file io.Reader) format.Source {
	source := format.Source{Reader: format.Interruptible(ctx, file), MaxDepth: deepest, MaxBytes: mostBytes, NoPixels: true}
	source.Stored, _ = file.(io.ReaderAt)
	return source
}

// read gives each row of a source to emit, which must not keep it. A file of no known format has none.
func (s *Source) read(ctx context.Context, copies *Copies, emit func(*row) error) error {
	file, err := os.Open(s.Version.Path())
	if err != nil {
		return err
	}
	defer file.Close()
	source := sourceOf(ctx, file)
	compression, name := tree.CompressionOf(s.Name)
	if compression != tree.Uncompressed {
		payload := tree.Payload(source.Reader, compression, tree.Limits{Bytes: mostBytes})
		defer payload.Close()
		source.Reader, source.Stored = payload, nil
	}
	names, isText := experiment.Formats(s.Version)
	text := &printed{emit: emit, copies: copies, suffix: strings.ToLower(path.Ext(name))}
	switch f := all.Named(names[0]); {
	case s.Step > 0 || s.AsText:
		return text.read(source.Text())
	case ipynb.IsNotebook(name):
		return text.readNotebook(ctx, source)
	case experiment.KindOf(name) == experiment.Document:
		return text.readDocument(ctx, name, source)
	case f != nil && f.Shape == format.Values && !f.Pictures:
		return readValues(ctx, f, source, emit)
	case isText:
		return text.read(source.Text())
	}
	return nil
}

// Values gives each number of a source as it is written, with the words of its row and column.
func (s *Source) Values(ctx context.Context, use func(labels, number string)) error {
	return s.read(ctx, nil, func(r *row) error {
		for _, c := range r.cells {
			use(r.label+" "+c.column, c.text)
		}
		return nil
	})
}

// Places gives the numbers of each array of a source whose view is JSON, and each other number alone, with the path to them.
func (s *Source) Places(ctx context.Context, use func(at string, numbers []string)) error {
	return s.read(ctx, nil, func(r *row) error {
		var elements []string
		for _, c := range r.cells {
			if c.column == "" {
				elements = append(elements, c.text)
			} else {
				use(r.at+stepTo(c.column, 0), []string{c.text})
			}
		}
		if elements != nil {
			use(r.at, elements)
		}
		return nil
	})
}

// eachLine gives each line with its number, and without its end.
func eachLine(text io.Reader, use func(number int, line string) error) error {
	lines := bufio.NewReaderSize(text, longestLine)
	for number := 1; ; {
		line, goesOn, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := use(number, string(line)); err != nil {
			return err
		}
		if !goesOn {
			number++
		}
	}
}
