//go:build !linux

package snapshot

import "time"

func fileClock() int64 { return time.Now().UnixNano() }

func bootID() string { return "" }

// changeTimesAreReliable is false, so files are always hashed: macOS may put
// off the times of a write through a memory map, and on Windows any program
// can set them.
func changeTimesAreReliable(string) bool { return false }
