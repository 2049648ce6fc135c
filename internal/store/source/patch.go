package source

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// ApplyArgs tell git to apply the patch whose path follows, whatever its line ends.
var ApplyArgs = []string{"apply", "--ignore-whitespace", "--whitespace=nowarn"}

// CopyPatched copies the files of a checkout to dst, and applies there the patch at an absolute path.
func CopyPatched(ctx context.Context, dst, checkout, patch string) error {
	program, err := findGit()
	if err != nil {
		return err
	}
	if err := snapshot.Copy(dst, checkout, filepath.Join(checkout, ".git")); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, slices.Concat(ApplyArgs, []string{patch})...)
	// The files are a stranger's. With no repository and no configuration, none of them can make git run a filter.
	cmd.Dir, cmd.Env = dst, gitEnv("GIT_DIR="+os.DevNull, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0")
	_, err = cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &gitError{code: exit.ExitCode(), stderr: string(exit.Stderr)}
	}
	return err
}
