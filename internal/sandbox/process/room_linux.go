package process

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// room returns how many more processes and threads this process may start, under the user's limit and its control groups'.
func room() int {
	return min(userRoom(), cgroupRoom("/sys/fs/cgroup", "/proc/self/cgroup"))
}

func userRoom() int {
	// A limit above this is the kernel's default, and not worth a count of every process.
	const generous = 8192
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NPROC, &limit) != nil || limit.Cur > generous || os.Getuid() == 0 {
		return math.MaxInt
	}
	left := int(limit.Cur)
	entries, _ := os.ReadDir("/proc") // what cannot be seen is not counted
	for _, entry := range entries {
		var tasks unix.Stat_t
		if _, err := strconv.Atoi(entry.Name()); err == nil && unix.Stat("/proc/"+entry.Name()+"/task", &tasks) == nil && int(tasks.Uid) == os.Getuid() {
			left -= int(tasks.Nlink) - 2 // a folder has a link for each one inside it
		}
	}
	return left
}

func cgroupRoom(mount, membership string) int {
	text, _ := os.ReadFile(membership)
	_, group, _ := strings.Cut("\n"+string(text), "\n0::")
	group, _, _ = strings.Cut(group, "\n")
	left := math.MaxInt
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		if limit, ok := readNumber(path.Join(mount, group, "pids.max")); ok {
			used, _ := readNumber(path.Join(mount, group, "pids.current"))
			left = min(left, limit-used)
		}
		if group == "/" {
			return left
		}
	}
}

func readNumber(file string) (int, bool) {
	text, _ := os.ReadFile(file)
	n, err := strconv.Atoi(strings.TrimSpace(string(text)))
	return n, err == nil
}
