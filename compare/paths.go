package compare

import (
	"context"
	"errors"

	"github.com/recheck/recheck/policy"
)

// Paths names a side on disk. Tree and the values of With may be ARCHIVE//inner/path.
type Paths struct {
	// Tree is a folder, a single file, or a tar, tar.gz, tar.zst or zip archive.
	Tree string
	// Roots maps the name of each root to the absolute path it had in this run.
	Roots map[string]string
	// With maps NAME to the file that is the member @NAME.
	With map[string]string
}

// RunPaths is [Run] for sides on disk. It refuses one folder given as both sides.
func RunPaths(ctx context.Context, reference, candidate Paths, p *policy.Policy, options Options) (*Report, error) {
	return nil, errors.New("this build cannot compare yet")
}
