package process

import (
	"bytes"
	"crypto/rand"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	openFiles  = "/dev/fd"
	waitForAll = 0

	zombie = 5 // SZOMB
)

func ownExecutable() (string, error) { return os.Executable() }

// A family is a command's descendants. macOS has no subreaper, so they are known by three signs:
// a parent that was seen to be one, the command's session, and a mark in the environment.
type family struct {
	marker  string
	session int

	mu    sync.Mutex
	known map[int32]unix.Timeval // The start time tells a member from a reuse of its id.
}

func newFamily() (*family, error) {
	return &family{marker: "RECHECK_STEP_" + rand.Text() + "=1", known: map[int32]unix.Timeval{}}, nil
}

func (f *family) mark(env []string) []string { return append(env, f.marker) }

func (f *family) follow(pid int) {
	f.session = pid
	go func() {
		for range time.Tick(200 * time.Millisecond) {
			f.members(false)
		}
	}()
}

// kill signals the descendants that it can reach, and reports whether there were any.
func (f *family) kill(childrenLeft bool) bool {
	members := f.members(true)
	for _, pid := range members {
		_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended meanwhile.
	}
	return childrenLeft || len(members) > 0
}

func (f *family) members(readMarks bool) []int {
	f.mu.Lock()
	defer f.mu.Unlock()
	all, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	if err != nil {
		return []int{-f.session}
	}
	var members []int
	living := map[int32]unix.Timeval{}
	for grew := true; grew; readMarks = false {
		grew = false
		for i := range all {
			p := &all[i]
			if _, counted := living[p.Proc.P_pid]; counted || p.Proc.P_stat == zombie {
				continue
			}
			_, parentIsMember := living[p.Eproc.Ppid]
			if parentIsMember || f.holds(p, readMarks) {
				living[p.Proc.P_pid] = p.Proc.P_starttime
				members = append(members, int(p.Proc.P_pid))
				grew = true
			}
		}
	}
	f.known = living
	return members
}

func (f *family) holds(p *unix.KinfoProc, readMarks bool) bool {
	pid := int(p.Proc.P_pid)
	if started, ok := f.known[p.Proc.P_pid]; ok && started == p.Proc.P_starttime {
		return true
	}
	if session, err := unix.Getsid(pid); err == nil && session == f.session {
		return true
	}
	if !readMarks {
		return false
	}
	arguments, _ := unix.SysctlRaw("kern.procargs2", pid)
	return bytes.Contains(arguments, []byte(f.marker))
}
