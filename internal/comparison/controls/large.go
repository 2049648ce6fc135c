package controls

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/policy"
)

// Each control compares its file once more, so a large file under a tolerance gets most of them
// on an excerpt, which stands in for it on both sides. One control then alters the end of the whole file.
const (
	largeView   = 256 << 10
	excerptSize = 8 << 10
)

// mayExcerpt reports whether a file has a tolerance, and nothing that ties it to other files.
func (s *surveyor) mayExcerpt(name string, applications []application) bool {
	tied := func(a application) bool {
		return a.rule.same != nil || a.rule.is(policy.Root) || a.rule.vary != nil && a.rule.vary.Consistent
	}
	return len(s.policy.Links)+len(s.policy.Roles) == 0 && tree.ArchiveOf(name) == "" && !s.pixelsVary(name) &&
		slices.ContainsFunc(applications, application.hasTolerance) && !slices.ContainsFunc(applications, tied)
}

func (a application) hasTolerance() bool { return a.rule.vary != nil && a.rule.vary.tolerance != nil }

// readExcerpt returns a small file whole, and else its start, unless the rules need more of it than that.
func (s *surveyor) readExcerpt(name string) (*doc, error) {
	var head bytes.Buffer
	size, err := copyFrom(&head, limited(s.originalView(name), largeView+1))
	if err != nil {
		return nil, err
	}
	d := &doc{name: name, format: s.format(name), text: head.Bytes(), excerpt: size > largeView}
	if d.excerpt {
		d.text = excerptOf(d.text, d.format)
	}
	if d.excerpt && len(d.text) == 0 || len(d.text) > maxRuled-s.held {
		return nil, errTooLarge
	}
	if err := (docReader{s.evidence}).parse(d); err != nil || !d.excerpt {
		return d, err
	}
	both := engine.Altered{Files: map[string]source{name: s.storedDoc(d)}}
	if report, err := s.session.Try(s.ctx, both, both); err != nil || report.Verdict != engine.Match {
		return nil, errTooLarge
	}
	return d, nil
}

func (e *evidence) storedDoc(d *doc) source {
	return packed(e.session.Compression(d.name), fromBytes([]byte(d.prefix), d.text))
}

// excerptOf cuts the start of a view after a whole line or value, and closes what is open there. It returns nil if it cannot.
func excerptOf(head []byte, f *format.Format) []byte {
	const fewestLines = 3
	byValues := f.Shape == format.Values && !f.Lines
	var closers []byte
	quoted, lines := false, 0
	for at := 0; at < len(head); at++ {
		switch c := head[at]; {
		case c == '"' && f.Shape != format.Text:
			quoted = !quoted
		case c == '\\' && f.Shape == format.Values:
			at++
		case quoted:
		case !byValues && c == '\n':
			lines++
			if lines >= fewestLines && at >= excerptSize {
				return slices.Clone(head[:at+1])
			}
		case !byValues:
		case c == '[' || c == '{':
			closers = append(closers, c+2) // ] and } are two above their openers
		case c == ']' || c == '}':
			closers = closers[:len(closers)-1]
		case c == ',' && at >= excerptSize && closers[len(closers)-1] == ']':
			slices.Reverse(closers)
			return slices.Concat(head[:at], closers)
		}
	}
	return nil
}

// wholeFiles plans the control that shows that a tolerance reaches the end of each large or binary file.
func (p *plan) wholeFiles() {
	var names []string
	for _, name := range p.names {
		if d, ruled := p.docs[name]; ruled && len(p.tolerances[name]) > 0 && (d == nil || d.excerpt || !d.format.Native) {
			names = append(names, name)
		}
		if d := p.docs[name]; d != nil && d.excerpt {
			p.sampled = append(p.sampled, "the start of "+name)
		}
	}
	for _, name := range sampleFor(&p.sampled, "whole files", names, fewValues) {
		p.add(func(b *controlGroup) { b.changeEnd(name) })
	}
}

const errNoLastNumber = inapplicable("it does not end with a number that has a tolerance")

func (b *controlGroup) changeEnd(name string) {
	label, a := "vary: the last number of "+name+" outside its tolerance", aimAt(name, engine.KindTolerance, engine.KindContent)
	far := func(number float64) (float64, bool) { return farFrom(number, b.tolerances[name]) }
	b.reject(label, a, func(v *variant) error {
		switch {
		case b.otherwiseVaries[name] || tree.ArchiveOf(name) != "":
			return inapplicable("another rule may let that number vary")
		case b.format(name).Native:
			v.change(name).payload = through(b.originalView(name), func(r io.Reader) (io.Reader, error) { return &endChanger{source: r, far: far}, nil })
		default:
			v.review = map[string]format.Review{name: func(view format.View, file format.Source) format.View {
				return format.Stream(file, func(w *format.Writer) error { return changeLastFloats(w, view, far) })
			}}
		}
		return nil
	})
}

// farFrom returns a number that none of the tolerances admits for another.
func farFrom(number float64, tolerances []*mask) (far float64, ok bool) {
	far = math.Abs(number)
	for _, m := range tolerances {
		abs, _ := m.Abs.Float64() // An absent bound is 0.
		rel, _ := m.Rel.Float64()
		far += abs + rel*math.Abs(number)
	}
	far = 2*far + 0.5
	return far, !math.IsNaN(far) && !math.IsInf(far, 0)
}

// An endChanger streams a text with its last number changed.
type endChanger struct {
	source io.Reader
	far    func(float64) (float64, bool)
	held   []byte
	ended  bool
}

func (e *endChanger) Read(p []byte) (int, error) {
	const tail = 4 << 10
	for !e.ended && len(e.held) <= tail {
		e.held = slices.Grow(e.held, 64<<10)
		n, err := e.source.Read(e.held[len(e.held):cap(e.held)])
		e.held, e.ended = e.held[:len(e.held)+n], errors.Is(err, io.EOF)
		if e.ended {
			err = e.changeLast()
		}
		if err != nil {
			return 0, err
		}
	}
	ready := len(e.held)
	if !e.ended {
		ready -= tail
	} else if ready == 0 {
		return 0, io.EOF
	}
	n := copy(p, e.held[:ready])
	e.held = e.held[:copy(e.held, e.held[n:])]
	return n, nil
}

func (e *endChanger) changeLast() error {
	for _, s := range slices.Backward(numeral.Append(nil, e.held)) {
		text := numeral.Plain(e.held[s.Start:s.End])
		number, _ := strconv.ParseFloat(string(text), 64) // One that is too large gives an infinity.
		// In JSON, what follows a backslash is an escape.
		if far, ok := e.far(number); ok && !numeral.IsInteger(text) && s.Start > 0 && e.held[s.Start-1] != '\\' {
			e.held = slices.Concat(e.held[:s.Start], strconv.AppendFloat(nil, far, 'e', 3, 64), e.held[s.End:])
			return nil
		}
	}
	return errNoLastNumber
}

// changeLastFloats copies a view, with a change to the last float in each of its arrays of binary numbers.
func changeLastFloats(w *format.Writer, view format.View, far func(float64) (float64, bool)) error {
	blocks, ok := view.(format.BlockView)
	if !ok {
		return errNoLastNumber
	}
	c := &floatChanger{w: w, far: far}
	for {
		piece, err := blocks.Next()
		if errors.Is(err, io.EOF) {
			return inapplicableUnless(c.changed, errNoLastNumber)
		}
		if err == nil {
			err = c.copy(piece)
		}
		if err != nil {
			return err
		}
	}
}

type floatChanger struct {
	w   *format.Writer
	far func(float64) (float64, bool)
	// held is a copy of the latest block, which may turn out to be the last. whole is set in an array that was written at once.
	held           format.Block
	whole, changed bool
}

func (c *floatChanger) copy(piece format.Piece) error {
	switch {
	case piece.Kind == format.JSON:
		_, err := c.w.Write(piece.Text)
		return err
	case piece.Array != nil:
		piece.Array.Taken, c.whole = true, true
		return c.w.Array(format.Array{Len: piece.Array.Len, Read: func(from int64, n int, room *format.Room) (format.Block, error) {
			block, err := piece.Array.Read(from, n, room)
			if err == nil && from+int64(n) == piece.Array.Len {
				block = block.CopyTo(format.Block{})
				c.change(block)
			}
			return block, err
		}})
	case piece.Kind == format.BeginNumbers:
		c.whole = false
		c.w.BeginNumbers()
	case piece.Kind == format.Numbers:
		err := c.w.Numbers(c.held)
		c.held = piece.Block.CopyTo(c.held)
		return err
	case !c.whole:
		c.change(c.held)
		err := c.w.Numbers(c.held)
		c.held = c.held.Slice(0, 0)
		c.w.EndNumbers()
		return err
	}
	return nil
}

func (c *floatChanger) change(block format.Block) {
	for i, number := range slices.Backward(block.Floats) {
		if far, ok := c.far(number); ok && !block.IsNull(i) {
			block.Floats[i], c.changed = far, true
			return
		}
	}
}
