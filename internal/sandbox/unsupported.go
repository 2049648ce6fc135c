//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"runtime"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/proxy"
)

func detect(context.Context) Mechanism {
	return Mechanism{Kind: None, Reason: "recheck has no sandbox for " + runtime.GOOS}
}

func (*Sandbox) launch(context.Context, process.Command, proxy.Rules, *proxy.Server) (process.Outcome, error) {
	return process.Outcome{}, errors.ErrUnsupported
}

func ownedByUser(string) bool { return false }

// A Reserve has nothing to start where there is no sandbox.
type Reserve struct{}

// NewReserve returns nil.
func NewReserve(Mode, int) *Reserve { return nil }

// Close does nothing.
func (*Reserve) Close() {}
