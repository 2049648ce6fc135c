package trace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// traced lays out a checkout and a work folder, and returns what runs a script in the checkout.
func traced(t *testing.T) (tracer *Watcher, top string, run func(script string) *Files) {
	t.Helper()
	top = t.TempDir()
	shell := func(script string) {
		command := exec.Command("sh", "-ec", script)
		command.Dir = filepath.Join(top, "checkout")
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	if err := os.Mkdir(filepath.Join(top, "checkout"), 0o755); err != nil {
		t.Fatal(err)
	}
	shell(`mkdir -p ../work data/deep .git; for f in a b data/c data/deep/d .git/HEAD ../work/w; do echo old > $f; done
		ln -s data/c link; printf '#!/bin/sh\n' > tool; chmod +x tool`)
	tracer = NewWatcher(Root{Dir: filepath.Join(top, "checkout"), Name: ".", Folders: []string{".", ".git", "data", "data/deep"}}, Root{Dir: filepath.Join(top, "work"), Name: "{work}"})
	t.Cleanup(tracer.Close)
	return tracer, top, func(script string) *Files {
		end := tracer.Start()
		shell(script)
		return end()
	}
}

// shown writes the lists that are not empty on one line.
func shown(f *Files) string {
	var parts []string
	for field, value := range reflect.ValueOf(*f).Fields() {
		if value.Len() > 0 {
			parts = append(parts, fmt.Sprint(field.Name, value))
		}
	}
	return strings.Join(parts, " ")
}

func TestWhatAStepDid(t *testing.T) {
	for script, want := range map[string]string{
		"test -f a; cat absent || :":             "",
		"cat a data/deep/d a ../work/w":          "Opened[a data/deep/d {work}/w] Read[a data/deep/d {work}/w]",
		"cat link":                               "Opened[data/c] Read[data/c]",
		"./tool":                                 "Opened[tool] Read[tool]",
		"echo * data/deep/* ../work/*":           "Listed[. data/deep {work}]",
		"cat .git/HEAD .git/*; echo > .git/lock": "Git[.git/HEAD]",
		"echo new > n; cat n":                    "Written[n]",
		"echo new > n; rm n":                     "",
		"echo new > a; cat a":                    "Opened[a] Written[a]",
		"cat a; echo new > a":                    "Opened[a] Read[a] Written[a]",
		"cat <> a":                               "Opened[a] Read[a]",
		"echo new > n; mv n data/c":              "Written[data/c]",
		"rm a":                                   "Removed[a]",
		"mkdir -p x/y; echo > x/y/z; cat x/y/z":  "Written[x/y/z]",
		"mkdir x; mv a x; cat x/a; rm -r x":      "Opened[a] Read[a] Removed[a]",
		"mkdir x; ln a x/l; cat x/l":             "Opened[a] Read[a] Written[x/l]",
		"mv data old; cat old/c":                 "Opened[data/c] Read[data/c] Written[old/c old/deep/d] Removed[data]",
		"echo > 'two\nlines é'":                  "Written[two\nlines é]",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			_, _, run := traced(t)
			if got := shown(run(script)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestLaterStepsSeeNewFoldersAndNothingBetween(t *testing.T) {
	_, top, run := traced(t)
	run("mkdir made; echo > made/m; mv data moved")
	if _, err := os.ReadFile(filepath.Join(top, "checkout", "a")); err != nil {
		t.Fatal(err)
	}
	if got, want := shown(run("cat made/m moved/c")), "Opened[made/m moved/c] Read[made/m moved/c]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	work := filepath.Join(top, "work")
	if err := os.Rename(work, work+".old"); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(work, os.DirFS(work+".old")); err != nil {
		t.Fatal(err)
	}
	if got, want := shown(run("cat ../work/w")), "Opened[{work}/w] Read[{work}/w]"; got != want {
		t.Errorf("after a root was replaced: got %s, want %s", got, want)
	}
}

func TestAFullQueueIsReported(t *testing.T) {
	limit, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	if err != nil {
		t.Fatal(err)
	}
	events, _ := strconv.Atoi(strings.TrimSpace(string(limit)))
	tracer, top, run := traced(t)
	if err := tracer.prepare(); err != nil {
		t.Fatal(err)
	}
	for i := range events + 1 { // with nobody to empty the queue
		if _, err := os.ReadFile(filepath.Join(top, "checkout", "ab"[i%2:][:1])); err != nil {
			t.Fatal(err)
		}
	}
	tracer.drain(true)
	if files := tracer.summarise(0); files.Whole() || !strings.Contains(files.Incomplete, "max_queued_events") {
		t.Errorf("got %s, want it incomplete", shown(files))
	}
	if got, want := shown(run("cat b")), "Opened[b] Read[b]"; got != want {
		t.Errorf("the next step: got %s, want %s", got, want)
	}
}

func TestTheTracersOwnListingIsNotTheSteps(t *testing.T) {
	tracer, _, _ := traced(t)
	ctx, stop := context.WithCancel(t.Context())
	var others sync.WaitGroup
	defer others.Wait()
	defer stop()
	for range 4 {
		others.Go(func() {
			for ctx.Err() == nil {
				_ = exec.Command("true").Run() // Until it is running, it holds a copy of all that is open here.
			}
		})
	}
	for range 60 {
		tracer.current = false
		end := tracer.Start()
		time.Sleep(time.Millisecond)
		if got := shown(end()); got != "" {
			t.Fatalf("a step that did nothing has %s", got)
		}
	}
}
