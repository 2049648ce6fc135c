package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/trace"
)

func init() {
	register("trace", "steps that open 10,000 files or compute, with each kind of trace and with none", tracing)
}

const tracedFiles = 10_000

// A tracedStep is a command whose cost under a trace is measured.
type tracedStep struct {
	label string
	args  []string
	// opens is how many of the files it reads.
	opens int
}

// tracing uses the runner's parts directly, since recheck has no way to turn a trace off.
func tracing(b *bench) error {
	if !trace.Supported {
		fmt.Printf("  %-34s not run\n", "files are traced only on Linux")
		return nil
	}
	for i := range tracedFiles {
		path := filepath.Join(b.dir, fmt.Sprintf("run%03d", i/100), fmt.Sprintf("sample%05d.txt", i))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte("1\n"), 0o666); err != nil {
			return err
		}
	}
	for _, step := range []tracedStep{
		{"Python sums them", []string{"python3", "-c", `import glob; print(sum(int(open(name).read()) for name in glob.glob("*/*.txt")))`}, tracedFiles},
		{"cat, which does nothing else", []string{"sh", "-c", "cat */*.txt | wc -l"}, tracedFiles},
		{"awk computes", []string{"awk", "BEGIN { for (i = 0; i < 2e7; i++) sum += sqrt(i); print sum }"}, 0},
	} {
		if err := step.compare(b); err != nil {
			return err
		}
	}
	return nil
}

// A traceKind says how much of a step is traced.
type traceKind int

const (
	untraced  traceKind = iota
	byFile              // as a claim's own run is
	byProcess           // as an experiment is, which has the other trace too
)

func (s tracedStep) compare(b *bench) error {
	var times [byProcess + 1][]time.Duration
	// A difference of a few percent takes many runs to show.
	for range 5 * b.runs {
		for kind := range times {
			took, err := s.time(b.dir, traceKind(kind))
			if err != nil {
				return fmt.Errorf("%s: %w", s.label, err)
			}
			times[kind] = append(times[kind], took)
		}
	}
	median := func(kind traceKind) time.Duration {
		return slices.Sorted(slices.Values(times[kind]))[len(times[kind])/2]
	}
	fmt.Printf("  %-34s %8.3f s\n", s.label, median(untraced).Seconds())
	for _, kind := range []traceKind{byFile, byProcess} {
		added := median(kind) - median(untraced)
		fmt.Printf("  %-34s %8.1f %%", []string{byFile: "  the trace of files adds", byProcess: "  the trace by process adds"}[kind], 100*added.Seconds()/median(untraced).Seconds())
		if s.opens > 0 {
			fmt.Printf(", %.1f µs for each file", float64(added.Microseconds())/float64(s.opens))
		}
		fmt.Println()
	}
	return nil
}

// time runs the step once, and checks what the traces saw. Setting and removing the watches is
// done once for a whole run, and is part of the row "runner".
func (s tracedStep) time(dir string, kind traceKind) (time.Duration, error) {
	root := trace.Root{Dir: dir, Name: "."}
	command, start := process.Command{Args: s.args, Dir: dir}, func() func() *trace.Files { return func() *trace.Files { return nil } }
	if kind != untraced {
		watcher := trace.NewWatcher(root)
		defer watcher.Close()
		start = watcher.Start
	}
	if kind == byProcess {
		command.Trace = &trace.Request{Roots: []trace.Root{root}}
	}
	began := time.Now()
	end := start()
	outcome, err := process.Run(context.Background(), command)
	files, took := end(), time.Since(began)
	switch {
	case err != nil || outcome.ExitCode != 0:
		return 0, fmt.Errorf("it ended with %+v: %w", outcome, err)
	case kind != untraced && (!files.Whole() || len(files.Read) != s.opens):
		return 0, fmt.Errorf("the trace of files has %d of %d. %s", len(files.Read), s.opens, files.Incomplete)
	case kind == byProcess && (!outcome.Processes.Whole() || samplesRead(outcome.Processes) != s.opens):
		return 0, fmt.Errorf("the trace by process has %d of %d. %s", samplesRead(outcome.Processes), s.opens, outcome.Processes.Incomplete)
	}
	return took, nil
}

func samplesRead(processes *trace.Processes) (count int) {
	for _, p := range processes.All {
		for _, e := range p.Events {
			if e.Op == trace.Read && strings.HasPrefix(e.Path, "run") {
				count++
			}
		}
	}
	return count
}
