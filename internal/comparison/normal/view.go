package normal

import (
	"bytes"
	"context"
	"errors"
	"hash/maphash"
	"io"
	"math"
	"slices"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/selector"

	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/charset"
)

// A Source gives a member's stored bytes, as often as needed.
type Source struct {
	// Loaded, unless nil, holds them all.
	Loaded      []byte
	Open        func() (io.ReadCloser, error)
	Compression tree.Compression
	// Sidecar is as in format.Source.
	Sidecar func(suffix string) (io.ReadCloser, error)
}

// Stored returns the stored bytes.
func (s Source) Stored() (io.ReadCloser, error) {
	if s.Loaded != nil {
		return loaded{bytes.NewReader(s.Loaded)}, nil
	}
	return s.Open()
}

type loaded struct{ *bytes.Reader }

func (loaded) Close() error { return nil }

// A layer is how far stored bytes are decoded.
type layer int

const (
	payloadLayer layer = iota // decompressed
	formatLayer               // also decoded by the member's format
)

// viewMemory is how much stays in memory of a view that has to be kept for seeking.
const viewMemory = 8 << 20

// A view streams a member's decoded bytes. It seeks too: in the file itself if
// that needs no decoding, and else in a copy that is made at the first Seek.
type view struct {
	ctx     context.Context
	source  io.Reader
	err     error // the first, which every later Read repeats
	meter   *meter
	random  io.ReaderAt
	reopen  func() (*view, error)
	closers []func()
}

func (r *reader) open(upTo layer) (*view, error) {
	stored, err := r.Stored()
	if err != nil {
		return nil, err
	}
	v := &view{ctx: r.ctx, source: stored, reopen: func() (*view, error) { return r.open(upTo) }}
	v.closers = append(v.closers, func() { stored.Close() })
	v.random, _ = stored.(io.ReaderAt)
	if r.Compression != tree.Uncompressed {
		payload := tree.Payload(stored, r.Compression, tree.Limits{Bytes: r.Bytes})
		v.closers = append(v.closers, func() { payload.Close() })
		v.meter = &meter{source: payload, hashes: !r.CheckOnly}
		v.meter.hash.SetSeed(seed)
		v.source, v.random = v.meter, nil
	}
	if upTo == payloadLayer {
		return v, nil
	}
	if err := v.decode(r.Job); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

// ViewMarker starts a member that a control has replaced by its altered view. So controls need no encoder
// for a format that is not native. Evidence is never read this way: only a Job that is Altered is.
const ViewMarker = "\x00recheck view\x00"

// decode puts the format's decoder behind the view.
func (v *view) decode(job Job) error {
	head, err := io.ReadAll(io.LimitReader(quietEnd{v}, int64(len(ViewMarker))))
	if err != nil {
		return err
	}
	rest := &view{ctx: v.ctx, source: v.source, err: v.err}
	v.source, v.err = io.MultiReader(bytes.NewReader(head), rest), nil
	switch {
	case job.Format.Verbatim && charset.IsPlain(head):
		return nil
	case job.Altered && !job.Format.Native && string(head) == ViewMarker:
		v.source, v.random = rest, nil
		return nil
	}
	file := format.Source{
		Reader: v.source, Stored: v.random, Exact: len(job.Rules) > 0, MaxDepth: job.JSON.MaxDepth, MaxBytes: job.Bytes,
		NoPixels: job.Pixels != nil, Places: job.places(), Sidecar: job.Sidecar,
	}
	decoded, err := job.Format.Open(v.ctx, file)
	v.take(decoded)
	if err == nil && job.Review != nil {
		v.take(job.Review(decoded, file))
	}
	return err
}

func (v *view) take(decoded format.View) {
	v.source = decoded
	v.random, _ = decoded.(io.ReaderAt)
	if closer, ok := decoded.(io.Closer); ok {
		v.closers = append(v.closers, func() { closer.Close() })
	}
}

func (v *view) Read(p []byte) (n int, err error) {
	if v.err == nil {
		v.err = v.ctx.Err()
	}
	if v.err == nil {
		n, v.err = v.source.Read(p)
		// A failure that merely wraps io.EOF must not pass for the end of the member.
		if v.err != io.EOF && errors.Is(v.err, io.EOF) { //nolint:errorlint // that is the distinction
			v.err = errors.New(v.err.Error())
		}
	}
	return n, v.err
}

// Seek takes only offsets from the start.
func (v *view) Seek(offset int64, _ int) (int64, error) {
	if v.random == nil {
		whole, err := v.reopen()
		if err != nil {
			return 0, err
		}
		defer whole.Close()
		store := spool.NewStore(viewMemory)
		v.closers = append(v.closers, store.Close)
		buffer := store.NewBuffer()
		if _, err := io.Copy(buffer, whole); err != nil {
			return 0, err
		}
		v.random, v.meter = buffer, whole.meter
	}
	v.source = io.NewSectionReader(v.random, offset, math.MaxInt64-offset-8)
	if errors.Is(v.err, io.EOF) {
		v.err = nil
	}
	return offset, v.err
}

func (v *view) Close() {
	for _, release := range slices.Backward(v.closers) {
		release()
	}
}

var seed = maphash.MakeSeed()

// A meter measures a decompressed payload.
type meter struct {
	source io.Reader
	size   int64
	hashes bool
	hash   maphash.Hash
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	m.size += int64(n)
	if m.hashes {
		m.hash.Write(p[:n])
	}
	return n, err
}

// locate returns the line and column of an offset in the member's text.
func (r *reader) locate(offset int64) (line, column int, err error) {
	v, err := r.open(formatLayer)
	if err != nil {
		return 0, 0, err
	}
	defer v.Close()
	return strictjson.Position(quietEnd{v}, offset)
}

// quietEnd holds back an error that comes with bytes, for the next Read to repeat.
type quietEnd struct{ *view }

func (q quietEnd) Read(p []byte) (int, error) {
	n, err := q.view.Read(p)
	if n > 0 {
		return n, nil
	}
	return n, err
}

// findDefect reads on for a while, to see whether the compressed stream is damaged.
func (r *reader) findDefect() *tree.Defect {
	if r.view == nil || r.view.meter == nil {
		return nil
	}
	_, err := io.CopyN(io.Discard, r.view.meter, 64<<20)
	defect, _ := errors.AsType[*tree.Defect](err)
	return defect
}

// places returns the paths that the job's rules select.
func (job Job) places() (paths []selector.Path) {
	for _, rule := range job.Rules {
		if rule.hasPath() || rule.hasColumn() {
			paths = append(paths, rule.PathIn(job.Format))
		}
	}
	return paths
}
