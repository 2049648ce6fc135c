package runner

import (
	"os"
	"path/filepath"
	"testing"
)

func TestShortagesAreCountedInBothKindsOfHierarchy(t *testing.T) {
	for membership, files := range map[string]map[string]string{
		"0::/job\n": {"job/memory.events": "oom 9\noom_kill 2\noom_group_kill 7\n", "job/pids.events": "max 3\n"},
		"8:pids:/a\n4:memory:/b\n0::/\n": {
			"memory/b/memory.oom_control": "oom_kill_disable 1\nunder_oom 0\noom_kill 2\n", "pids/a/pids.events": "max 3\n",
		},
	} {
		top := t.TempDir()
		for name, text := range files {
			path := filepath.Join(top, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got := findGroups(top, membership).count(); got != (shortages{memory: 2, processes: 3}) {
			t.Errorf("%q: got %+v", membership, got)
		}
	}
}
