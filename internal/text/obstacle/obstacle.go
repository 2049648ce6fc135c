// Package obstacle holds the error for work that could not be done here.
package obstacle

import (
	"errors"
	"fmt"
)

// Error says what stood in the way, and what the user can do about it.
type Error struct {
	// Kind and Subject are for code to decide by. Subject is the package, program, path or host, if the kind has one.
	Kind    Kind
	Subject string
	// Reason and Next are for people to read.
	Reason string
	Next   string
}

// A Kind says what stood in the way. It is empty where nothing depends on that.
type Kind string

// The kinds that end a command.
const (
	NotStarted    Kind = "not-started"    // its program could not be started
	NotExecutable Kind = "not-executable" // its program is there, and may not be run
	TimedOut      Kind = "timed-out"
	Killed        Kind = "killed"
	Failed        Kind = "failed" // it, or the script that is the subject, ended with an error of its own
)

// The kinds that a command may also survive.
const (
	Package   Kind = "package"   // a module, package or library is not installed
	Program   Kind = "program"   // a program is not installed
	Locale    Kind = "locale"    // a locale is not installed
	File      Kind = "file"      // a file or folder of data is not there
	Pointer   Kind = "pointer"   // Git LFS or git-annex keeps a file's content elsewhere
	Host      Kind = "host"      // the sandbox refused a connection
	Withheld  Kind = "withheld"  // recheck kept a path, a variable or Git's history from it
	Guessed   Kind = "guessed"   // recheck made the plan up, and the authors may have run something else
	Machine   Kind = "machine"   // the code asks the machine for something that may have been otherwise on the authors'
	Resources Kind = "resources" // memory, disk space or processes ran out
)

// Of returns an obstacle of a kind.
func Of(kind Kind, subject, reason, next string) *Error {
	return &Error{Kind: kind, Subject: subject, Reason: reason, Next: next}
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
