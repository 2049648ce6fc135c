package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	openFiles  = "/proc/self/fd"
	waitForAll = unix.WALL
)

// ownExecutable works even after the binary was moved or deleted, as "go run" does.
func ownExecutable() (string, error) { return "/proc/self/exe", nil }

// A family is a command's descendants. The supervisor is their subreaper: the kernel makes it the
// parent of every orphan, so killing its children until there are none reaches them all.
type family struct{}

func newFamily() (*family, error) {
	return &family{}, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

func (*family) mark(env []string) []string { return env }

func (*family) follow(int) {}

// kill signals the descendants that it can reach, and reports whether there were any.
func (*family) kill(childrenLeft bool) bool {
	if !childrenLeft {
		return false
	}
	if os.Getpid() == 1 {
		_ = syscall.Kill(-1, syscall.SIGKILL) // This reaches only the supervisor's own pid namespace.
		return true
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// A child's id cannot be reused until the supervisor reaps it. Its group lies in a session
		// that the command or a descendant made, and so holds no stranger.
		if parent, group := parentAndGroup(entry.Name()); parent == os.Getpid() {
			if group > 1 && group != parent {
				_ = syscall.Kill(-group, syscall.SIGKILL)
			}
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	return true
}

func parentAndGroup(pid string) (parent, group int) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 3 {
		return 0, 0
	}
	parent, _ = strconv.Atoi(string(fields[1]))
	group, _ = strconv.Atoi(string(fields[2]))
	return parent, group
}
