//go:build unix

package process

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// maxBuffered is more than a pipe holds. It bounds the last reads if a stranger keeps writing.
const maxBuffered = 64 << 20

func (s *stream) copy(buffer []byte) {
	for {
		n, err := s.read.Read(buffer)
		s.deliver(buffer[:n])
		switch {
		case err == nil:
			continue
		case errors.Is(err, os.ErrDeadlineExceeded):
			s.drain(buffer)
		case !errors.Is(err, io.EOF):
			s.err = errors.Join(s.err, err)
		}
		return
	}
}

// drain takes what is in the pipe now. The reading end does not block.
func (s *stream) drain(buffer []byte) {
	raw, err := s.read.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			for total := 0; total < maxBuffered; {
				n, err := syscall.Read(int(fd), buffer)
				if errors.Is(err, syscall.EINTR) {
					continue
				}
				if n <= 0 {
					return
				}
				s.deliver(buffer[:n])
				total += n
			}
		})
	}
	s.err = errors.Join(s.err, err)
}

func (s *stream) stopWaiting() {
	_ = s.read.SetReadDeadline(time.Now()) // Pipes support deadlines on every Unix that we build for.
}
