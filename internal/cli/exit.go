package cli

import (
	"context"
	"errors"

	"github.com/recheck/recheck/internal/report"
)

// The exit codes of every command.
const (
	exitPassed      = 0
	exitFailed      = 1   // the command did its work, and the answer is no
	exitCannotStart = 2   // bad usage or a bad file, so there is no answer
	exitInterrupted = 130 // as a shell reports Ctrl-C
)

// errFailed says that the answer is no, and that the report has told why.
// Any other error means that there is no answer.
var errFailed = errors.New("failed")

type failedError struct{ error }

// failed makes err exit as a negative answer does.
func failed(err error) error { return failedError{err} }

func exitCode(ctx context.Context, console *report.Console, err error) int {
	switch {
	case err == nil:
		return exitPassed
	case ctx.Err() != nil:
		console.Warn("interrupted")
		return exitInterrupted
	case errors.Is(err, errFailed):
		return exitFailed
	}
	console.Warn(err.Error())
	if errors.As(err, new(failedError)) {
		return exitFailed
	}
	return exitCannotStart
}
