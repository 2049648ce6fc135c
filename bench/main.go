// Bench measures recheck beside a Python baseline and the peers that are
// installed. It makes its own workloads, builds the product, and prints times,
// ratios and peak memory. It fails only if a command gives the wrong answer.
//
//	go run ./bench [-runs N] [-binary FILE] [-beside FILE] [-keep FOLDER] [-list] [ROW...]
//
// To add a row, add a file whose init calls register.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// A row is one workload, and what it is measured beside.
type row struct {
	name, about string
	run         func(*bench) error
}

var rows []row

func register(name, about string, run func(*bench) error) { rows = append(rows, row{name, about, run}) }

// A bench is what a row works with.
type bench struct {
	// recheck is the product's binary.
	recheck string
	// beside is another recheck, such as the last release, that is measured in turns with it.
	beside string
	// dir is an empty folder for this row, and shared one that all rows see.
	dir, shared string
	runs        int
	peers       bool
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var b bench
	flag.IntVar(&b.runs, "runs", 5, "how often to run a quick command; the median counts")
	flag.StringVar(&b.recheck, "binary", "", "measure this recheck instead of building one")
	flag.StringVar(&b.beside, "beside", "", "also measure this recheck, given by its absolute path, in turns")
	flag.BoolVar(&b.peers, "peers", true, "also run the baseline, and diff, gzip and diffoscope where installed")
	keep := flag.String("keep", "", "make the workloads in a new folder inside this one, and leave them")
	list := flag.Bool("list", false, "list the rows")
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	if *list {
		for _, r := range chosen {
			fmt.Printf("%-12s %s\n", r.name, r.about)
		}
		return nil
	}
	b.shared, err = os.MkdirTemp(*keep, "recheck-bench-")
	if err != nil {
		return err
	}
	if *keep == "" {
		defer os.RemoveAll(b.shared)
	}
	if err := b.prepare(); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d CPUs (%s), %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), processor(), runtime.Version())
	for _, r := range chosen {
		if err := b.runRow(r, *keep != ""); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func choose(names []string) ([]row, error) {
	if len(names) == 0 {
		return rows, nil
	}
	var chosen []row
	for _, name := range names {
		i := slices.IndexFunc(rows, func(r row) bool { return r.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no row is named %q; -list shows them", name)
		}
		chosen = append(chosen, rows[i])
	}
	return chosen, nil
}

func (b *bench) prepare() (err error) {
	if b.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	b.shared, err = filepath.Abs(b.shared)
	if err != nil {
		return err
	}
	if b.recheck != "" {
		b.recheck, err = filepath.Abs(b.recheck)
		return err
	}
	b.recheck = filepath.Join(b.shared, "recheck")
	if runtime.GOOS == "windows" {
		b.recheck += ".exe"
	}
	build := exec.Command("go", "build", "-o", b.recheck, "github.com/recheck/recheck/cmd/recheck")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return build.Run()
}

func (b *bench) runRow(r row, keep bool) (err error) {
	fmt.Printf("\n%s: %s\n", r.name, r.about)
	b.dir, err = os.MkdirTemp(b.shared, r.name+"-")
	if err != nil {
		return err
	}
	if !keep {
		defer os.RemoveAll(b.dir)
	}
	before := readTicks()
	defer func() { readTicks().printStolenSince(before) }()
	return r.run(b)
}
