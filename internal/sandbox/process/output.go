package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
)

// output carries a command's two streams to their writers.
type output struct{ stdout, stderr *stream }

func openOutput(stdout, stderr io.Writer) (output, error) {
	first, err := openStream(stdout)
	if err != nil {
		return output{}, err
	}
	if reflect.ValueOf(stdout).Comparable() && stdout == stderr {
		// One pipe keeps the order of the writes, and the writer needs no lock.
		return output{first, first}, nil
	}
	second, err := openStream(stderr)
	if err != nil {
		return output{}, errors.Join(err, first.finish())
	}
	return output{first, second}, nil
}

func (o output) finish() error {
	if o.stdout == o.stderr {
		return o.stdout.finish()
	}
	return errors.Join(o.stdout.finish(), o.stderr.finish())
}

// A stream copies a pipe to a writer. The command never gets the writer's own file, which might
// be a terminal.
type stream struct {
	read, write *os.File
	to          io.Writer
	err         error
	done        chan struct{}
}

func openStream(to io.Writer) (*stream, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("cannot make a pipe for the output: %w", err)
	}
	if to == nil {
		to = io.Discard
	}
	s := &stream{read: read, write: write, to: to, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		s.copy(make([]byte, 64<<10))
	}()
	return s, nil
}

// deliver drops what follows a failed write, so that the command is not left blocked on its pipe.
func (s *stream) deliver(data []byte) {
	if s.err == nil && len(data) > 0 {
		_, s.err = s.to.Write(data)
	}
}

// finish delivers what the command wrote, without waiting for a stranger that was handed the pipe.
func (s *stream) finish() error {
	s.write.Close()
	s.stopWaiting()
	<-s.done
	s.read.Close()
	return s.err
}
