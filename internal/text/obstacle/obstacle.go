// Package obstacle holds the error for work that could not be done here.
package obstacle

import (
	"errors"
	"fmt"
)

// Error says what stood in the way, and what the user can do about it.
type Error struct {
	Reason string
	Next   string
}

// New returns an obstacle with its reason and the advice that follows it.
func New(reason, next string) *Error { return &Error{Reason: reason, Next: next} }

func (e *Error) Error() string { return e.Reason }

// WithAdvice puts an obstacle's advice in its message, for a report that has no other place for it. Other errors stay as they are.
func WithAdvice(err error) error {
	if advised, ok := errors.AsType[*Error](err); ok && advised.Next != "" {
		return fmt.Errorf("%w; %s", err, advised.Next)
	}
	return err
}
