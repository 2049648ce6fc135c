//go:build !linux

package trace

// Supported says whether this system can trace at all.
const Supported = false

// A Tracer traces nothing on this system.
type Tracer struct{}

// New returns a tracer for the roots.
func New(...Root) *Tracer { return &Tracer{} }

// Start begins a trace whose end says that nothing is known.
func (*Tracer) Start() (end func() *Files) {
	return func() *Files { return &Files{Incomplete: "recheck sees the files that a command opens only on Linux"} }
}

// Close does nothing.
func (*Tracer) Close() {}
