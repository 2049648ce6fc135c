// Package obstacle holds the error for work that could not be done here.
package obstacle

// Error says what stood in the way, and what the user can do about it.
type Error struct {
	Reason string
	Next   string
}

// New returns an obstacle with its reason and the advice that follows it.
func New(reason, next string) *Error { return &Error{Reason: reason, Next: next} }

func (e *Error) Error() string { return e.Reason }
