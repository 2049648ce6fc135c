package cli

import (
	"runtime"
	"runtime/debug"
)

// putOffCollection lets the heap reach 32 MiB, and not 4, before garbage is first collected.
// A quick run then ends without a collection, which would be a sixth of its time.
func putOffCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
