package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed baseline.py
var baseline string

func init() {
	register("honest", "two honest runs of a replay of 105 files, 90 MB unpacked", func(b *bench) error { return b.replays("second", false) })
	register("repacked", "one of them in another layout and compression", func(b *bench) error { return b.replays("repacked", false) })
	register("controls", "the honest pair with --controls, beside the baseline's one comparison", func(b *bench) error { return b.replays("second", true) })
}

// replay makes a run, unless an earlier row did.
func (b *bench) replay(name string) (string, error) {
	dir := filepath.Join(b.shared, name)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	return dir, (&replay{dir: dir, seed: uint64(len(name)), repacked: name == "repacked"}).make()
}

func (b *bench) replays(other string, controls bool) error {
	first, err := b.replay("first")
	if err != nil {
		return err
	}
	second, err := b.replay(other)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(b.dir, "policy.json"), []byte(replayPolicy), 0o666); err != nil {
		return err
	}
	reference, candidate := filepath.Join(first, "out"), filepath.Join(second, "out")
	ours, err := b.measure("recheck", command{output: "MATCH", args: []string{
		b.recheck, "compare", reference, candidate, "--policy", "policy.json", fmt.Sprint("--controls=", controls),
		"--ref-root", "work=" + first, "--ref-with", "console=" + filepath.Join(first, "console.txt"),
		"--root", "work=" + second, "--with", "console=" + filepath.Join(second, "console.txt"),
	}})
	if err != nil {
		return err
	}
	if err := b.baseline(reference, candidate, ours); err != nil || controls {
		return err
	}
	packed, _ := filepath.Glob(filepath.Join(reference, "packed", "*"))
	others, _ := filepath.Glob(filepath.Join(candidate, "packed", "*"))
	for _, peer := range []struct {
		label string
		command
	}{
		{"diff -r", command{exit: 1, args: []string{"diff", "-rq", reference, candidate}}},
		{"gzip -t", command{args: append(append([]string{"gzip", "-t"}, packed...), others...)}},
		{"diffoscope", command{exit: 1, args: []string{"diffoscope", "--exclude-directory-metadata=yes", reference, candidate}}},
	} {
		if err := b.peer(peer.label, peer.command, ours); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) baseline(reference, candidate string, ours measurement) error {
	if !b.peers {
		return nil
	}
	if _, err := exec.LookPath("python3"); err != nil {
		fmt.Println("  python3 is not installed, so there is no baseline")
		return nil //nolint:nilerr // the product's own figures still count
	}
	// Having no policy, it finds that the times and the paths differ.
	python, err := b.measure("Python", command{output: "2 of 105 files differ", args: []string{"python3", "-c", baseline, reference, candidate}})
	if err == nil {
		ratio("Python / recheck", python, ours)
	}
	return err
}
