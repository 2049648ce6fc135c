//go:build !linux

package process

import "math"

// room is unbounded where threads do not count as processes.
func room() int { return math.MaxInt }
