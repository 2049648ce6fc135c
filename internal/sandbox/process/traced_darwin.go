package process

import (
	"errors"
	"os"

	"github.com/recheck/recheck/internal/sandbox/trace"
)

// startHeld starts nothing, since only Linux traces by process.
func startHeld(job) (pid int, forbidden, err error) { return 0, errors.New("it needs Linux"), nil }

// awaitTraced is never reached.
func awaitTraced(int, trace.Request, <-chan os.Signal) answer { return answer{} }
