package sandboxtest

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/recheck/recheck/internal/testutil/testneed"
)

// AsOrdinaryUser runs the tests that match a pattern again, without root, in a folder that holds a
// copy of the given data folders. An ordinary user has run them as such already.
func AsOrdinaryUser(t *testing.T, pattern string, data ...string) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("the tests already run as an ordinary user")
	}
	const user = 54321
	// The test's own temporary folder is closed to other users, and the binary's may be.
	dir, err := os.MkdirTemp("/tmp", "user") //nolint:usetesting // as just said
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err := os.Chown(dir, user, user); err != nil {
		testneed.Lacking(t, "root cannot become another user here: "+err.Error())
	}
	for _, folder := range data {
		check(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(folder)))
	}
	binary := filepath.Join(dir, "again.test")
	check(t, copySelf(binary))

	again := exec.Command(binary, "-test.v", "-test.run", pattern)
	again.Dir = dir
	again.Env = append(os.Environ(), "HOME="+dir, "TMPDIR="+dir, "GOCOVERDIR=")
	again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	output, err := again.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS") && !strings.Contains(string(output), "--- SKIP") {
		t.Fatalf("%v\n%s", err, output)
	}
}

// copySelf holds off forks, which would inherit the open file and make it too busy to run.
func copySelf(to string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer self.Close()
	binary, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, 0o755)
	if err != nil {
		return err
	}
	defer binary.Close()
	return second(io.Copy(binary, self))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
