//go:build unix

package process

import (
	"runtime/debug"
	"strings"
	"testing"
)

func init() {
	Serve("crashing-supervisor", func([]byte) error {
		debug.SetMaxThreads(1)
		return nil
	})
}

func TestSupervisorsStackTraceIsNotTheCommandsOutput(t *testing.T) {
	var stderr strings.Builder
	_, err := Supervisor{Name: "crashing-supervisor"}.Run(t.Context(), Command{Args: []string{"true"}, Stderr: &stderr})
	if err == nil || !strings.Contains(err.Error(), "1-thread limit") || strings.Contains(err.Error(), "goroutine") || stderr.Len() > 0 {
		t.Errorf("got %v, and the command's standard error holds %q", err, stderr.String())
	}
}
