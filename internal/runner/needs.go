package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox/process"
)

// checkNeeds names all that the machine lacks. It installs nothing.
func (s *session) checkNeeds(ctx context.Context) error {
	s.status("checking needs")
	var missing []string
	if needed := s.claim.Needs.OS; len(needed) > 0 && !slices.Contains(needed, thisOS()) {
		missing = append(missing, fmt.Sprintf("os %s (this is %s)", strings.Join(needed, " or "), thisOS()))
	}
	missing = append(missing, s.choosePython(ctx)...)
	for _, tool := range s.claim.Needs.Tools {
		if _, err := process.LookPath(tool, "", os.Environ()); err != nil {
			missing = append(missing, fmt.Sprintf("tool %s (not on PATH)", tool))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	reason := "needs " + strings.Join(missing, "; ")
	if s.runner.IgnoreNeeds {
		s.result.notef("run with --ignore-needs, though it %s", reason)
		return nil
	}
	return &Failure{Unverifiable, reason, "provide what is missing, or try anyway with --ignore-needs"}
}

func thisOS() string {
	if runtime.GOOS == "darwin" {
		return "macos"
	}
	return runtime.GOOS
}

// lacksGPU reports whether the claim needs a GPU and this machine plainly has none.
// It excuses a miss, and never stops a run, since there are devices that it does not know.
func (s *session) lacksGPU() bool {
	if runtime.GOOS != "linux" || !strings.HasPrefix(s.claim.Needs.Hardware, "gpu") || s.runner.IgnoreNeeds {
		return false
	}
	for _, pattern := range []string{"/dev/nvidia*", "/dev/kfd", "/dev/dxg", "/dev/dri/renderD*", "/dev/accel*"} {
		if devices, _ := filepath.Glob(pattern); len(devices) > 0 {
			return false
		}
	}
	return os.Getenv("CUDA_VISIBLE_DEVICES") == "" && os.Getenv("SLURM_JOB_GPUS") == ""
}
