package process

import (
	"time"

	"golang.org/x/sys/windows"
)

func (s *stream) copy(buffer []byte) {
	for {
		n, err := s.read.Read(buffer)
		s.deliver(buffer[:n])
		if err != nil {
			return
		}
	}
}

// stopWaiting cancels a read that still waits after the job has ended. A read waits only on an
// empty pipe, so nothing is lost.
func (s *stream) stopWaiting() {
	for {
		select {
		case <-s.done:
			return
		case <-time.After(time.Second):
			_ = windows.CancelIoEx(windows.Handle(s.read.Fd()), nil) // It fails when no read waits.
		}
	}
}
