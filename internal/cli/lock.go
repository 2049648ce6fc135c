package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/env/solve"
	"github.com/recheck/recheck/internal/files/atomicfile"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/obstacle"
)

const defaultLock = "pixi.lock"

type lockOptions struct {
	request      solve.Request
	asOf, output string
}

func newLockCommand(console *report.Console) *cobra.Command {
	options := lockOptions{request: solve.Request{Timeout: solve.DefaultTimeout, Recorded: true}}
	cmd := &cobra.Command{
		Use:   "lock [SOURCE]",
		Short: "Make a lock file for a repository that has none",
		Long: `Find the Python and R packages that a repository declares or imports, have pixi solve them
as the channel stood on the commit's date, and write a lock that a manifest can name.
None of the repository's code is run.

SOURCE is a folder, or a Git URL with an optional @REV. It is the working folder by default.

Exit 0: the lock is written. 1: none could be made. 2: bad usage.`,
		Example: `  recheck lock
  recheck lock --as-of 2020-09-02 --add scipy -o recheck/pixi.lock`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runLock(cmd.Context(), console, options, append(args, ".")[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.asOf, "as-of", "", "take the packages of this `date`, as YYYY-MM-DD (default: the commit's)")
	flags.StringArrayVar(&options.request.Add, "add", nil, "also lock this conda `package`, such as scipy or numpy=1.19; may be repeated")
	flags.StringVar(&options.request.Channel, "channel", solve.DefaultChannel, "the channel's `name` or URL")
	flags.Var(durationFlag{&options.request.Timeout}, "timeout", "end the search after this `time`, such as 90s or 20m")
	flags.StringVarP(&options.output, "output", "o", "", "write the lock to this `file` (default "+defaultLock+", unless that exists)")
	return cmd
}

func runLock(ctx context.Context, console *report.Console, options lockOptions, name string) (err error) {
	request, output := options.request, cmp.Or(options.output, defaultLock)
	if options.asOf != "" {
		request.AsOf, err = time.Parse(time.DateOnly, options.asOf)
		if err != nil {
			return fmt.Errorf("--as-of %q is not a date such as 2020-09-02", options.asOf)
		}
	}
	if info, err := os.Stat(output); err == nil && (options.output == "" || info.IsDir()) {
		return fmt.Errorf("%s exists; name the file to write or replace with -o", output)
	}
	if info, err := os.Stat(name); !runner.IsURL(name) && (err != nil || !info.IsDir()) {
		return fmt.Errorf("%q is neither a folder nor a Git URL", name)
	}
	name = urlIfBare(name)
	request.Cache, err = openCache()
	if err != nil {
		return failed(err)
	}
	defer trimCache(console, &runner.Runner{Cache: request.Cache})

	task := console.Start("lock")
	request.Status = task.Status
	if task == nil { // in a pipe or a log, which would otherwise be silent for minutes
		request.Status = func(text string) { fmt.Fprintln(console.Err, "lock:", report.Line(text)) }
	}
	solution, err := solveSource(ctx, console, task, &request, name)
	task.Done()
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(output), 0o755), atomicfile.Write(output, solution.Lock, 0o644))
	}
	if err != nil {
		return failed(obstacle.WithAdvice(err))
	}
	report.Locked(console.Out, console.Style, output, request.AsOf, solution)
	return nil
}

// urlIfBare turns the folder of a bare repository, which has no files to read, into its URL.
func urlIfBare(name string) string {
	for _, part := range []string{"HEAD", "objects", "refs"} {
		if _, err := os.Stat(filepath.Join(name, part)); err != nil {
			return name
		}
	}
	folder, err := filepath.Abs(name)
	if err != nil {
		return name
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(folder)}).String()
}

// solveSource completes the request with the source's folder and, unless it has one, its date.
func solveSource(ctx context.Context, console *report.Console, task *report.Task, request *solve.Request, name string) (*solve.Solution, error) {
	request.Dir = name
	commitTime := func(ctx context.Context) (time.Time, error) {
		clone, err := source.FindClone(ctx, name)
		if err != nil {
			return time.Time{}, err
		}
		return clone.CommitTime(ctx, "HEAD")
	}
	if runner.IsURL(name) {
		origin, err := runner.OpenOrigin(ctx, request.Cache, name, false, task.Status)
		if err != nil {
			return nil, err
		}
		defer origin.Close()
		request.Dir, request.Origin, commitTime = origin.Top(), name, origin.CommitTime
	}
	if request.AsOf.IsZero() {
		committed, err := commitTime(ctx)
		if err != nil {
			committed = time.Now()
			console.Warn("the source has no commit to date it, so its packages are today's; --as-of takes those of another day")
		}
		request.AsOf = committed
	}
	return solve.Lock(ctx, *request)
}
