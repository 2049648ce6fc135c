package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A command is something to measure, and the answer that it must give.
type command struct {
	args []string
	// dir is the row's folder if empty. env is added to the environment.
	dir string
	env []string
	// exit is the exit code, and output a part of what it prints.
	exit   int
	output string
	// before, if set, is called ahead of each run and is not timed.
	before func() error
}

// A measurement is the median of several runs, and the highest of their peaks.
type measurement struct {
	wall, cpu time.Duration
	peak      int64 // bytes of resident memory, or 0 if the system does not say
}

// patience is how long one command is repeated for.
const patience = 15 * time.Second

// measure runs a command several times, and prints a line for it. If it is recheck's, the one beside takes turns with it.
func (b *bench) measure(label string, c command) (measurement, error) {
	commands := []command{c}
	if b.beside != "" && c.args[0] == b.recheck {
		commands = append(commands, b.besideOf(c))
	}
	limit := patience
	if len(commands) > 1 {
		limit *= 3 // A small difference takes more runs to show.
	}
	all := make([][]measurement, len(commands))
	for start := time.Now(); len(all[0]) == 0 || len(all[0]) < b.runs && time.Since(start) < limit; {
		for i, c := range commands {
			m, err := b.once(c)
			if err != nil {
				return m, fmt.Errorf("%s: %w", label, err)
			}
			all[i] = append(all[i], m)
		}
	}
	ours := summarise(label, all[0])
	if len(all) > 1 {
		summarise("  the one beside", all[1])
	}
	return ours, nil
}

// besideOf gives one of recheck's commands to the binary beside it.
func (b *bench) besideOf(c command) command {
	c.args = append([]string{b.beside}, c.args[1:]...)
	return c
}

// A contestant is a command with a label.
type contestant struct {
	label string
	command
}

// inTurns measures commands that take turns, so that a machine whose speed wanders slows all alike.
func (b *bench) inTurns(contestants ...contestant) ([][]measurement, error) {
	all := make([][]measurement, len(contestants))
	for range b.runs {
		for i, c := range contestants {
			m, err := b.once(c.command)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.label, err)
			}
			all[i] = append(all[i], m)
		}
	}
	return all, nil
}

// alone is the bench for a row that older builds cannot run, so the one beside takes no turns.
func (b *bench) alone() *bench {
	alone := *b
	alone.beside = ""
	return &alone
}

// summarise prints a line for the runs of one command.
func summarise(label string, all []measurement) measurement {
	peak := slices.MaxFunc(all, func(a, b measurement) int { return cmp.Compare(a.peak, b.peak) }).peak
	slices.SortFunc(all, func(a, b measurement) int { return cmp.Compare(a.wall, b.wall) })
	m := all[len(all)/2]
	m.peak = peak
	fmt.Printf("  %-34s %8.3f s  %8.3f s CPU  %6.0f MiB\n", label, m.wall.Seconds(), m.cpu.Seconds(), float64(peak)/(1<<20))
	return m
}

// once runs a command and checks its answer. It prints nothing, so it also serves to set a row up.
func (b *bench) once(c command) (measurement, error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return measurement{}, err
		}
	}
	var output head
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = cmp.Or(c.dir, b.dir), append(os.Environ(), c.env...), &output, &output
	start := time.Now()
	err := cmd.Run()
	wall, state := time.Since(start), cmd.ProcessState
	if state == nil {
		return measurement{}, err
	}
	if state.ExitCode() != c.exit || !strings.Contains(output.text.String(), c.output) {
		return measurement{}, fmt.Errorf("wanted exit %d and %q, got exit %d and:\n%.2000s", c.exit, c.output, state.ExitCode(), &output.text)
	}
	return measurement{wall, state.UserTime() + state.SystemTime(), peakMemory(state)}, nil
}

// A head keeps the start of what is written. A child's peak memory counts from
// that of its parent, so this program has to stay small.
type head struct{ text bytes.Buffer }

func (h *head) Write(p []byte) (int, error) {
	h.text.Write(p[:min(len(p), 64<<10-h.text.Len())])
	return len(p), nil
}

// peer measures another tool, if it is installed and wanted.
func (b *bench) peer(label string, c command, ours measurement) error {
	if _, err := exec.LookPath(c.args[0]); err != nil || !b.peers {
		fmt.Printf("  %-34s not run\n", label)
		return nil //nolint:nilerr // a peer need not be installed
	}
	m, err := b.measure(label, c)
	if err == nil {
		ratio(label+" / recheck", m, ours)
	}
	return err
}

// ratio prints how many times as long one measurement took as another.
func ratio(label string, of, to measurement) {
	fmt.Printf("  %-34s %8.2f×\n", label, of.wall.Seconds()/to.wall.Seconds())
}
