package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
)

func init() {
	register("array", "one JSON array a side, in two layouts, with a value changed near its end", scaled(300, "MB", array))
	register("files", "many small files a side, in two layouts", scaled(100_000, "files", files))
	register("keys", "one object a side, with its keys in opposite orders", scaled(4_000_000, "keys", keys))
	register("log", "one log a side, with a duration on each line under a match rule", scaled(1000, "MB", log))
}

// A workload fills the folder dir for one side, and says what comparing the sides must give.
type workload func(dir string, size int, candidate bool) (command, error)

// scaled measures a workload at a tenth of a size, and then in full.
func scaled(size int, unit string, fill workload) func(*bench) error {
	return func(b *bench) error {
		var results []measurement
		for _, n := range []int{size / 10, size} {
			dir := filepath.Join(b.dir, fmt.Sprint(n))
			if _, err := fill(filepath.Join(dir, "a"), n, false); err != nil {
				return err
			}
			c, err := fill(filepath.Join(dir, "b"), n, true)
			if err != nil {
				return err
			}
			c.dir, c.args = dir, append([]string{b.recheck, "compare", "a", "b"}, c.args...)
			m, err := b.measure(fmt.Sprintf("recheck, %d %s", n, unit), c)
			if err != nil {
				return err
			}
			results = append(results, m)
		}
		ratio("whole / tenth", results[1], results[0])
		return nil
	}
}

func array(dir string, megabytes int, candidate bool) (command, error) {
	const rowSize = 50
	n := megabytes * 1_000_000 / rowSize
	layout, changed := `{"id":%8d,"value":%d.25,"tags":["a","b"]},`, n-3
	if candidate {
		layout = `{"tags":["a","b"],"value":%[2]d.25,"id":%8[1]d},`
	}
	_, err := writeFile(filepath.Join(dir, "rows.json"), 0, func(w *bufio.Writer) {
		fmt.Fprint(w, "[")
		for i := range n {
			value := 1000 + i%9000
			if candidate && i == changed {
				value++
			}
			fmt.Fprintf(w, layout, i, value)
		}
		fmt.Fprint(w, "null]")
	})
	return command{exit: 1, output: fmt.Sprintf("$[%d].value", changed)}, err
}

func files(dir string, n int, candidate bool) (command, error) {
	layout := `{"id":%d,"score":%d.5}`
	if candidate {
		layout = `{"score": %[2]d.50, "id": %[1]d}`
	}
	for i := range n {
		name := filepath.Join(dir, fmt.Sprintf("%03d/%d.json", i/1000, i))
		if _, err := writeFile(name, 0, func(w *bufio.Writer) { fmt.Fprintf(w, layout, i, i%97) }); err != nil {
			return command{}, err
		}
	}
	return command{output: "MATCH"}, nil
}

func keys(dir string, n int, candidate bool) (command, error) {
	_, err := writeFile(filepath.Join(dir, "index.json"), 0, func(w *bufio.Writer) {
		separator := "{"
		for i := range n {
			if candidate {
				i = n - 1 - i
			}
			fmt.Fprintf(w, `%s"key %d":%d`, separator, i, i%1000)
			separator = ","
		}
		fmt.Fprint(w, "}")
	})
	return command{output: "MATCH"}, err
}

func log(dir string, megabytes int, candidate bool) (command, error) {
	const (
		lineSize = 80
		policy   = `{"schema": "recheck.policy/v1", "vary": [{"file": "run.log", "match": " took (\\S+) s$", "as": "duration"}]}`
	)
	pace := 7
	if candidate {
		pace = 13
	}
	_, err := writeFile(filepath.Join(dir, "run.log"), 0, func(w *bufio.Writer) {
		for i := range megabytes * 1_000_000 / lineSize {
			fmt.Fprintf(w, "INFO solver: step %9d reached a residual of 0.%09d and took 0.%03d s\n", i, i*31%1_000_000_000, i*pace%1000)
		}
	})
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "..", "policy.json"), []byte(policy), 0o666)
	}
	return command{output: "MATCH", args: []string{"--policy", "policy.json"}}, err
}
