package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

var sciencePython = flag.String("python", cmp.Or(os.Getenv("BENCH_PYTHON"), "python3"), "the Python that has NumPy, pandas, pyarrow, matplotlib and Pillow, or set BENCH_PYTHON")

func init() {
	register("npy", "20 million doubles a side under one tolerance, beside NumPy", doubles{
		name: "w.npy", format: "npy", count: 20_000_000, write: writeNPY, peer: "NumPy", imports: "import numpy as np",
		check: "np.testing.assert_allclose(np.load('b/w.npy'), np.load('a/w.npy'), rtol=1e-9)",
	}.run)
	register("csv", "2 million doubles a side under one tolerance, beside pandas", doubles{
		name: "t.csv", format: "csv", count: 2_000_000, write: writeCSV, peer: "pandas", imports: "import pandas as pd",
		check: "pd.testing.assert_frame_equal(pd.read_csv('b/t.csv'), pd.read_csv('a/t.csv'), rtol=1e-9)",
	}.run)
}

// doubles is a workload whose sides differ in the last digits of every value.
type doubles struct {
	name, format string
	count        int
	write        func(w *bufio.Writer, count int, next func() float64)
	// peer names the Python library that imports loads, and that check compares the sides with.
	peer, imports, check string
}

func (d doubles) run(b *bench) error {
	policy := fmt.Sprintf(`{"schema": "recheck.policy/v1", "formats": {%q: %q},
		"vary": [{"file": %[1]q, "every": "number", "as": "number", "rel": 1e-9}]}`, d.name, d.format)
	if err := os.WriteFile(filepath.Join(b.dir, "policy.json"), []byte(policy), 0o666); err != nil {
		return err
	}
	if err := d.fill(b.dir, d.count); err != nil {
		return err
	}
	compare := func(label string, exit int, output string, flags ...string) (measurement, error) {
		return b.alone().measure(label, command{args: append([]string{b.recheck, "compare", "a", "b"}, flags...), exit: exit, output: output})
	}
	ours, err := compare("recheck", 0, "MATCH", "--policy", "policy.json")
	if err != nil {
		return err
	}
	if exec.Command(*sciencePython, "-c", d.imports).Run() != nil {
		fmt.Printf("  %-34s not run; see -python\n", d.peer)
	} else if err := b.peer(d.peer, command{args: []string{*sciencePython, "-c", d.imports + "; " + d.check}}, ours); err != nil {
		return err
	}
	controlled, err := compare("recheck --controls", 0, "Controls:", "--policy", "policy.json", "--controls")
	if err != nil {
		return err
	}
	ratio("with controls / without", controlled, ours)
	if err := d.fill(b.dir, 10*d.count); err != nil {
		return err
	}
	_, err = compare("recheck, ten times the size", 0, "MATCH", "--policy", "policy.json")
	return err
}

func (d doubles) fill(dir string, count int) error {
	for side, factor := range map[string]float64{"a": 1, "b": 1 + 1e-13} {
		random := rand.New(rand.NewPCG(1, 2))
		next := func() float64 { return random.NormFloat64() * factor }
		if _, err := writeFile(filepath.Join(dir, side, d.name), 0, func(w *bufio.Writer) { d.write(w, count, next) }); err != nil {
			return err
		}
	}
	return nil
}

func writeNPY(w *bufio.Writer, count int, next func() float64) {
	const headerSize = 118
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d,), }", count)
	fmt.Fprintf(w, "\x93NUMPY\x01\x00%c\x00%-*s\n", headerSize, headerSize-1, header)
	for range count {
		w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), math.Float64bits(next())))
	}
}

func writeCSV(w *bufio.Writer, count int, next func() float64) {
	const columns = 20
	for i := -columns; i < count; i++ {
		if i < 0 {
			fmt.Fprintf(w, "c%d", i+columns)
		} else {
			w.Write(strconv.AppendFloat(w.AvailableBuffer(), next(), 'g', -1, 64))
		}
		if (i+1)%columns == 0 {
			w.WriteByte('\n')
		} else {
			w.WriteByte(',')
		}
	}
}
