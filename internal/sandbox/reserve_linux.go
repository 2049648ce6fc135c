package sandbox

import (
	"os"

	"github.com/recheck/recheck/internal/sandbox/process"
)

// A Reserve starts the supervisor of each step ahead of it, while the runner does other work.
// Each supervisor still has namespaces of its own, and serves one step. A nil Reserve starts none.
type Reserve struct {
	// next is nil unless a supervisor is on its way. It yields nil if that could not be started.
	next chan *process.Standby
	left int
}

// NewReserve expects so many steps. Any further one starts its own supervisor.
func NewReserve(mode Mode, steps int) *Reserve {
	if mode == Off {
		return nil
	}
	r := &Reserve{left: steps}
	r.refill()
	return r
}

func (r *Reserve) refill() {
	r.next = nil
	if r.left == 0 {
		return
	}
	next := make(chan *process.Standby, 1)
	r.next, r.left = next, r.left-1
	go func() {
		defer close(next)
		if process.HasRoomToSpare() {
			standby, _ := supervisorFor(Namespaces, nil).Start() // The step tries again, and reports the error.
			next <- standby
		}
	}()
}

// take returns the next step's supervisor, or nil.
func (r *Reserve) take() *process.Standby {
	if r == nil || r.next == nil {
		return nil
	}
	defer r.refill()
	return <-r.next
}

// Close ends a supervisor that no step took.
func (r *Reserve) Close() {
	if r == nil {
		return
	}
	r.left = 0
	if standby := r.take(); standby != nil {
		standby.Dismiss()
	}
}

// supervisorFor describes a step's supervisor, which reports what it sees on the socket events.
func supervisorFor(kind Kind, events *os.File) process.Supervisor {
	supervisor := process.Supervisor{Name: supervisorName, Files: []*os.File{events}}
	if kind == Namespaces {
		supervisor.Attr = namespaceAttr()
	}
	return supervisor
}
