package tree

import (
	"errors"
	"fmt"
	"io"
)

// DefectKind says what is wrong with a piece of evidence.
type DefectKind string

// The kinds of Defect.
const (
	Symlink    DefectKind = "symlink"
	HardLink   DefectKind = "hard link"
	Special    DefectKind = "special file"
	Repeated   DefectKind = "repeated member"
	UnsafeName DefectKind = "unsafe name"
	Empty      DefectKind = "empty stream"
	Truncated  DefectKind = "truncated"
	Trailing   DefectKind = "trailing bytes"
	Corrupt    DefectKind = "corrupt"
)

// A Defect is a fault of the bytes themselves, which makes them invalid as
// evidence. Every other error of this package means "could not read".
type Defect struct {
	Kind DefectKind
	// Name is the entry at fault, or "" for a whole archive or stream.
	Name string
	// Message gives the cause and, for a stream, the position. It leaves out Name.
	Message string
	// Offset is the byte at which a stream went wrong; zero for other defects.
	Offset int64
}

func (d *Defect) Error() string {
	if d.Name == "" {
		return d.Message
	}
	return fmt.Sprintf("%q: %s", d.Name, d.Message)
}

func streamDefect(kind DefectKind, offset int64, format string, args ...any) *Defect {
	return &Defect{Kind: kind, Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// Limit names one of the bounds on what is read.
type Limit string

// The limits that a LimitError can name.
const (
	LimitMembers Limit = "members"
	LimitBytes   Limit = "decompressed bytes"
	LimitWindow  Limit = "bytes of zstd window"
)

// The defaults of Limits, and the one limit that is fixed.
const (
	DefaultMembers = 1_000_000
	DefaultBytes   = 16 << 30
	maxWindow      = 128 << 20 // what the zstd program accepts unasked
)

// Limits bound what a side may cost. A zero field means its default.
type Limits struct {
	// Members is the most files in a side.
	Members int
	// Bytes is the most that one archive or stream may expand to.
	Bytes int64
}

func (l Limits) withDefaults() Limits {
	if l.Members <= 0 {
		l.Members = DefaultMembers
	}
	if l.Bytes <= 0 {
		l.Bytes = DefaultBytes
	}
	return l
}

// A LimitError says that a limit was passed, so nothing is known of the rest.
type LimitError struct {
	Limit Limit
	Max   int64
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("more than the limit of %d %s", e.Max, e.Limit)
}

// source counts the bytes that a decoder takes and remembers a failure to
// deliver them, which must not be blamed on the evidence.
type source struct {
	r   io.Reader
	n   int64
	err error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	s.n += int64(n)
	if err != nil && err != io.EOF {
		s.err = err
	}
	return n, err
}

// blame turns a decoder's error into a Defect, unless the source had failed.
func (s *source) blame(err error, what string, offset int64) error {
	var defect *Defect
	var limit *LimitError
	switch {
	case s.err != nil:
		return s.err
	case errors.As(err, &defect), errors.As(err, &limit):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return streamDefect(Truncated, s.n, "the %s is truncated at byte %d", what, s.n)
	}
	return streamDefect(Corrupt, offset, "the %s is corrupt near byte %d: %v", what, offset, err)
}

func isEnd(err error) bool {
	return err == io.EOF //nolint:errorlint // a wrapped EOF is a failure, and not a clean end
}
