package locked

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/env/rsource"
	"github.com/recheck/recheck/internal/sandbox/process"
)

// archiveOfCommit makes the archive of an R package that the lock names by a Git commit.
func (pl *plan) archiveOfCommit(ctx context.Context, f lockfile.File) (io.ReadCloser, error) {
	if pl.site.Network.Offline {
		return nil, errors.New("it is not in the cache, and --offline forbids downloading it; run once without --offline")
	}
	source, err := rsource.FromGit(ctx, pl.site.Private, f.Package, strings.TrimPrefix(f.URL, "git+"), time.Now())
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(source.Archive)), nil
}

// installR builds the sources of R packages into the lock's own library, in the lock's order.
func (in *installer) installR(ctx context.Context) error {
	shell := *in.shell
	shell.Env = env.PrependPath(slices.Clone(shell.Env), in.Path...)
	for name, value := range in.Variables {
		shell.Env = process.Setenv(shell.Env, name, value)
	}
	for _, f := range in.R {
		if !slices.ContainsFunc(in.Conda, func(other lockfile.File) bool { return other.Package == "r-base" }) {
			return fmt.Errorf("it has the R package %s, and no R", f.Package)
		}
		in.site.Status("building " + f.Name)
		program := filepath.Join(in.Variables["CONDA_PREFIX"], "bin", "R")
		if _, err := shell.Output(ctx, program, "CMD", "INSTALL", "--no-docs", placeOf(in.packages, f)); err != nil {
			return fmt.Errorf("the R package %s does not build with the lock's packages: %w", f.Package, err)
		}
	}
	return nil
}
