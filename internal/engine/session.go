// Package engine compares two sides under a policy.
package engine

import (
	"context"
	"errors"
	"io"

	"github.com/recheck/recheck/policy"
)

var errUnfinished = errors.New("this build cannot compare yet")

// A Session holds a reference, and the work done on it. It is safe for concurrent use.
type Session struct{}

// NewSession lists the reference and binds the policy, which may be nil, to it.
func NewSession(reference Side, p *policy.Policy, options Options) (*Session, error) {
	_ = options.Limits.withDefaults()
	return nil, errUnfinished
}

// Close releases the session's temporary files.
func (s *Session) Close() error { return nil }

// Compare holds a candidate against the reference. An error means that it could not.
func (s *Session) Compare(ctx context.Context, candidate Side) (*Report, error) {
	return nil, errUnfinished
}

// Altered describes a copy of the reference. Its zero value is the reference itself.
type Altered struct {
	// Files gives the stored bytes of members that are replaced or added. A nil
	// function removes its member. A function may be called more than once.
	Files map[string]func() (io.ReadCloser, error)
	// Roots replaces the reference's roots, unless it is nil.
	Roots map[string]string
}

// Try puts two altered copies of the reference through the same comparison as Compare.
func (s *Session) Try(ctx context.Context, reference, candidate Altered) (*Report, error) {
	return nil, errUnfinished
}

// Members returns the boundary in order, @ members included.
func (s *Session) Members() []string { return nil }

// Open returns the stored bytes of a member of the reference, or of a file inside one.
func (s *Session) Open(name string) (io.ReadCloser, error) { return nil, errUnfinished }

// Roots returns the reference's roots.
func (s *Session) Roots() map[string]string { return nil }

// Policy returns the policy, which is never nil.
func (s *Session) Policy() *policy.Policy { return nil }
