package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestLostOutputIsAnError(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("RECHECK_CACHE", filepath.Join(t.TempDir(), "cache"))
	if err := errors.Join(os.WriteFile("a", []byte("1"), 0o644), os.WriteFile("copy", []byte("1"), 0o644), os.WriteFile("b", []byte("2"), 0o644)); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"version", "--help", "compare a copy", "compare a b", "compare a copy --json -", "draft a copy"} {
		var stderr strings.Builder
		code := Main(strings.Fields(command), fullDisk{}, &stderr)
		if code != exitCannotStart || !strings.Contains(stderr.String(), "cannot write the report to standard output: no space left") {
			t.Errorf("%s exits %d with %q", command, code, stderr.String())
		}
	}
}

func TestPanicIsAnError(t *testing.T) {
	t.Setenv("RECHECK_DEBUG", "")
	root := &cobra.Command{Run: func(*cobra.Command, []string) { panic("broken") }}
	root.SetArgs([]string{})
	if err := execute(t.Context(), root); err == nil || !strings.HasPrefix(err.Error(), "internal error: broken") {
		t.Errorf("got %v", err)
	}
}
