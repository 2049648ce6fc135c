package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/report"
)

// standardOutput is the file name that stands for it.
const standardOutput = "-"

// checkOutput refuses, before any work is done, a report's path that cannot be
// written or that would replace one of the command's inputs.
func checkOutput(flag, path string, inputs []string) error {
	if path == "" || path == standardOutput {
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = tryCreatingIn(filepath.Dir(path))
	case err != nil:
	case info.IsDir():
		err = errors.New("it is a folder")
	case info.Mode().IsRegular():
		err = tryReplacing(path, info, inputs)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("%s: cannot write %s: %w", flag, path, err)
	}
	return nil
}

func tryCreatingIn(folder string) error {
	file, err := os.CreateTemp(folder, ".recheck-")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func tryReplacing(path string, info fs.FileInfo, inputs []string) error {
	for _, input := range inputs {
		if other, err := os.Stat(input); err == nil && os.SameFile(info, other) {
			return errors.New("it would overwrite an input; choose another file")
		}
	}
	// "--json recheck/*.json" names a manifest that is then no input.
	if schema := schemaOf(path); schema == claim.SchemaV1 || schema == claim.SchemaFlywheel {
		return errors.New("it would overwrite a claim's manifest; choose another file")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// writeOutput writes a report to path, to standard output, or for no path not at all.
func writeOutput(console *report.Console, path string, write func(io.Writer) error) error {
	switch path {
	case "":
		return nil
	case standardOutput:
		return write(console.JSONOut())
	}
	file, err := os.Create(path)
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// A checkedWriter is standard output. It remembers a write that failed, so that commands may print without checking each one.
type checkedWriter struct {
	out  io.Writer
	lost atomic.Pointer[error]
}

func (w *checkedWriter) Write(text []byte) (int, error) {
	n, err := w.out.Write(text)
	if err != nil {
		w.lost.CompareAndSwap(nil, &err)
	}
	return n, err
}

// outranks returns the error that a command ends with. An answer that nobody can read is no answer.
func (w *checkedWriter) outranks(err error) error {
	lost := w.lost.Load()
	if lost == nil || err != nil && !errors.Is(err, errFailed) && !errors.Is(err, *lost) {
		return err
	}
	cause := *lost
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	return fmt.Errorf("cannot write the report to standard output: %w", cause)
}
