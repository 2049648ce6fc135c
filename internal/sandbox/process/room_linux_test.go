package process

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheTightestControlGroupCounts(t *testing.T) {
	mount := t.TempDir()
	for name, text := range map[string]string{
		"self":       "1:name=systemd:/\n0::/a/b/c\n",
		"a/pids.max": "100\n", "a/pids.current": "97\n",
		"a/b/pids.max": "50\n", "a/b/pids.current": "10\n",
		"a/b/c/pids.max": "max\n",
	} {
		file := filepath.Join(mount, name)
		if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", name)
		}
	}
	if got := cgroupRoom(mount, filepath.Join(mount, "self")); got != 3 {
		t.Errorf("there is room for %d, want 3", got)
	}
}
