//go:build !linux

package trace

// Supported says whether this system can trace at all.
const Supported = false

// A Watcher traces nothing on this system.
type Watcher struct{}

// NewWatcher returns a watcher for the roots.
func NewWatcher(...Root) *Watcher { return &Watcher{} }

// Start begins a trace whose end says that nothing is known.
func (*Watcher) Start() (end func() *Files) {
	return func() *Files { return &Files{Incomplete: "recheck sees the files that a command opens only on Linux"} }
}

// Close does nothing.
func (*Watcher) Close() {}
