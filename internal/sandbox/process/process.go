// Package process runs one command with its output, its deadline and all of its descendants.
//
// A command gets no shell, no standard input and no controlling terminal, and nothing that it
// starts outlives it. On Linux and macOS a small supervisor, which is this same binary started
// under another name, stands between the caller and the command, so that the descendants end even
// when the caller is killed. On Windows a job object does that.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/sandbox/trace"
)

// Command says what to run.
type Command struct {
	// Args holds the program and its arguments. The program is found as by LookPath.
	Args []string
	// Dir is the working folder; empty means the caller's.
	Dir string
	// Env is the whole environment, and the last value of a name wins. Nil means the caller's.
	Env []string
	// Stdout and Stderr receive the output; nil discards it. They may be the same writer.
	Stdout, Stderr io.Writer
	// Timeout ends the command and its descendants; zero means never.
	Timeout time.Duration
	// Trace, if not nil, asks for the trace by process.
	Trace *trace.Request
}

// Outcome says how a command ended.
type Outcome struct {
	// ExitCode is -1 if the command was killed or timed out.
	ExitCode int
	// Signal names what killed the command, such as "SIGSEGV", and is empty if it exited.
	// On Windows it names the exception that ended it.
	Signal   string
	TimedOut bool
	Duration time.Duration
	// Processes is nil unless it was asked for, and the command started.
	Processes *trace.Processes
}

// Run runs c to its end. It returns an error if c could not start, if its output could not be
// written, or if ctx was cancelled. In every case no descendant of c is left.
func Run(ctx context.Context, c Command) (Outcome, error) {
	if err := c.validate(); err != nil {
		return Outcome{}, err
	}
	return run(ctx, c, launch)
}

// A launcher runs a command on the given files, and kills it when ctx is done. It sets TimedOut
// if it had to.
type launcher func(ctx context.Context, c Command, stdout, stderr *os.File) (Outcome, error)

func run(ctx context.Context, c Command, launch launcher) (Outcome, error) {
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	if c.Env == nil {
		c.Env = os.Environ()
	}
	c.Env = withoutRepeats(c.Env)
	output, err := openOutput(c.Stdout, c.Stderr)
	if err != nil {
		return Outcome{}, err
	}

	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	began := time.Now()
	outcome, err := launch(limited, c, output.stdout.write, output.stderr.write)
	outcome.Duration = time.Since(began)
	outputErr := output.finish()

	switch {
	case ctx.Err() != nil:
		return Outcome{ExitCode: -1, Duration: outcome.Duration}, ctx.Err()
	case err != nil:
		return Outcome{ExitCode: -1, Duration: outcome.Duration}, err
	case outputErr != nil:
		return outcome, fmt.Errorf("cannot keep the output of %q: %w", c.Args[0], outputErr)
	}
	return outcome, nil
}

func (c Command) validate() error {
	if len(c.Args) == 0 || c.Args[0] == "" {
		return errors.New("the command names no program")
	}
	for _, arg := range c.Args {
		if strings.ContainsRune(arg, 0) {
			return fmt.Errorf("the argument %q holds a NUL character", arg)
		}
	}
	for _, entry := range c.Env {
		if strings.ContainsRune(entry, 0) {
			return fmt.Errorf("the variable %q holds a NUL character", variableName(entry))
		}
	}
	return nil
}

// checkDir tells a missing working folder from a missing program, which the system reports alike.
func checkDir(dir string) error {
	if dir == "" {
		return nil
	}
	info, err := os.Stat(dir)
	if err != nil {
		return fmt.Errorf("cannot enter the folder %q: %w", dir, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return fmt.Errorf("cannot enter %q: it is not a folder", dir)
	}
	return nil
}
