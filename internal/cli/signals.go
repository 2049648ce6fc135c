package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// errHungUp is the cause when a command ends because its terminal is gone, which nobody asked for.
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
