package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/recheck/recheck/internal/report"
)

// errHungUp is the cause when a command ends because its terminal or reader is gone, which nobody asked for.
var errHungUp = errors.New("hung up")

// untilSignalled returns a context that ends at a signal to stop.
func untilSignalled() (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		select {
		case <-ctx.Done():
		case received := <-signals:
			if received == syscall.SIGHUP {
				cancel(errHungUp)
			}
			cancel(nil)
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}

// leavePromptly ends the process soon after a signal, even in the middle of a long copy or clean-up. It is for work that a kill
// leaves sound: each step's supervisor ends its processes, a later run clears the cache's scratch, and a dossier is replaced whole or not at all.
func leavePromptly(ctx context.Context, console *report.Console) (stop func() bool) {
	const patience = 1500 * time.Millisecond
	return context.AfterFunc(ctx, func() {
		time.Sleep(patience)
		console.Warn("interrupted")
		os.Exit(exitInterrupted)
	})
}

// untilUnread returns a context that ends when out is a pipe that has lost its reader, as
// in "recheck run | head". Dying of SIGPIPE would leave the running claims' folders behind.
func untilUnread(ctx context.Context, out io.Writer) (context.Context, io.Writer) {
	file, ok := out.(*os.File)
	if !ok {
		return ctx, out
	}
	if info, err := file.Stat(); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return ctx, out
	}
	// Caught, and not ignored, since commands would inherit the ignoring.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, watchedPipe{file, cancel}
}

type watchedPipe struct {
	pipe   io.Writer
	broken context.CancelCauseFunc
}

func (w watchedPipe) Write(data []byte) (int, error) {
	n, err := w.pipe.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		w.broken(errHungUp)
	}
	return n, err
}
