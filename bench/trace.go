package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/recheck/recheck/internal/sandbox/trace"
)

func init() {
	register("trace", "a step that opens 10,000 files, with and without tracing", tracing)
}

const tracedFiles = 10_000

// tracing uses the runner's tracer directly, since recheck has no way to turn it off.
func tracing(b *bench) error {
	if !trace.Supported {
		fmt.Printf("  %-34s not run\n", "files are traced only on Linux")
		return nil
	}
	folders := []string{"."}
	for i := range tracedFiles {
		if i%100 == 0 {
			folders = append(folders, fmt.Sprintf("run%03d", i/100))
		}
		path := filepath.Join(b.dir, folders[len(folders)-1], fmt.Sprintf("sample%05d.txt", i))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte("1\n"), 0o666); err != nil {
			return err
		}
	}
	const script = `import glob; print(sum(int(open(name).read()) for name in glob.glob("*/*.txt")))`
	for _, step := range []struct {
		label string
		command
	}{
		{"Python sums them", command{args: []string{"python3", "-c", script}, output: fmt.Sprint(tracedFiles)}},
		{"cat, which does nothing else", command{args: []string{"sh", "-c", "cat */*.txt | wc -l"}, output: fmt.Sprint(tracedFiles)}},
	} {
		var plain, traced []measurement
		// A difference of a few percent takes many runs to show.
		for range 5 * b.runs {
			without, err := b.once(step.command)
			if err != nil {
				return err
			}
			with, err := b.onceTraced(step.command, folders)
			if err != nil {
				return err
			}
			plain, traced = append(plain, without), append(traced, with)
		}
		without, with := summarise(step.label, plain), summarise("  traced", traced)
		fmt.Printf("  %-34s %8.1f %%\n", "  tracing adds", 100*(with.wall.Seconds()/without.wall.Seconds()-1))
	}
	return nil
}

// onceTraced times all that tracing does for a step, and checks its answer.
// Setting and removing the watches is done once for a whole run, and is part of the row "runner".
func (b *bench) onceTraced(c command, folders []string) (measurement, error) {
	tracer := trace.New(trace.Root{Dir: b.dir, Name: ".", Folders: folders})
	defer tracer.Close()
	start := time.Now()
	end := tracer.Start()
	m, err := b.once(c)
	files := end()
	m.wall = time.Since(start)
	if err == nil && (!files.Whole() || len(files.Read) != tracedFiles) {
		err = fmt.Errorf("the trace has %d of %d files. %s", len(files.Read), tracedFiles, files.Incomplete)
	}
	return m, err
}
