package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// shortages counts how often the kernel has refused the processes of recheck's control group memory or a new process.
// A step's descendants are in that group, and their shell may tell of neither. Without control groups both stay 0.
type shortages struct{ memory, processes int }

func countShortages() shortages { return ownGroups().count() }

// controlGroups holds the folders in which Linux keeps the counts.
type controlGroups struct{ memory, pids string }

var ownGroups = sync.OnceValue(func() controlGroups {
	membership, _ := os.ReadFile("/proc/self/cgroup")
	return findGroups("/sys/fs/cgroup", string(membership))
})

// findGroups reads a membership as cgroups(7) gives it. A controller's own hierarchy comes before the unified one.
func findGroups(top, membership string) (g controlGroups) {
	for line := range strings.Lines(membership) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		for controller, folder := range map[string]*string{"memory": &g.memory, "pids": &g.pids} {
			if slices.Contains(strings.Split(fields[1], ","), controller) || fields[1] == "" && *folder == "" {
				*folder = filepath.Join(top, fields[1], fields[2])
			}
		}
	}
	return g
}

func (g controlGroups) count() shortages {
	return shortages{
		memory:    readCount(g.memory, "memory.events", "oom_kill") + readCount(g.memory, "memory.oom_control", "oom_kill"),
		processes: readCount(g.pids, "pids.events", "max"),
	}
}

// readCount returns the number after a key in a group's file, or 0.
func readCount(folder, file, key string) int {
	if folder == "" {
		return 0
	}
	text, _ := os.ReadFile(filepath.Join(folder, file))
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(line, key+" "); ok {
			count, _ := strconv.Atoi(strings.TrimSpace(value))
			return count
		}
	}
	return 0
}
