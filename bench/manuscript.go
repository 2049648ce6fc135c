package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

func init() {
	register("manuscript", "a paper's 2,000 numbers, traced among one million and ten million values of output", manuscriptRow)
}

func manuscriptRow(b *bench) error {
	var walls []float64
	for _, values := range []int{1_000_000, 10_000_000} {
		dir := filepath.Join(b.dir, fmt.Sprint(values))
		if err := manuscriptWorkload(dir, values); err != nil {
			return err
		}
		m, err := b.alone().measure(fmt.Sprintf("%d values", values), command{
			dir: dir, args: []string{b.recheck, "review", "paper", "--fresh", "fresh", "-o", "dossier"},
			env: []string{"RECHECK_CACHE=" + filepath.Join(b.dir, "cache")}, output: "2000 of 2000 numbers traced",
		})
		if err != nil {
			return err
		}
		walls = append(walls, m.wall.Seconds())
	}
	fmt.Printf("  ten times the output takes %.1f times as long\n", walls[1]/walls[0])
	return nil
}

// manuscriptWorkload writes a README of 40 tables, the files that hold their values, and draws whose columns have the same heads.
func manuscriptWorkload(dir string, values int) error {
	const tables, rows = 40, 10
	heads, random := []string{"mean", "median", "spread", "recall", "precision"}, rand.New(rand.NewPCG(1, 2))
	if err := errors.Join(os.MkdirAll(filepath.Join(dir, "paper"), 0o777), os.MkdirAll(filepath.Join(dir, "fresh"), 0o777)); err != nil {
		return err
	}
	var paper strings.Builder
	for t := range tables {
		table := "group," + strings.Join(heads, ",") + "\n"
		paper.WriteString("\n| Group | " + strings.Join(heads, " | ") + " |\n" + strings.Repeat("|---", len(heads)+1) + "|\n")
		for r := range rows {
			name := fmt.Sprintf("group%c%c%c", 'A'+t/10, 'a'+t%10, 'h'+r)
			table += name
			paper.WriteString("| " + name)
			for range heads {
				value := 0.1 + 0.89*random.Float64()
				table += fmt.Sprintf(",%.9f", value)
				fmt.Fprintf(&paper, " | %.3f", value)
			}
			table += "\n"
			paper.WriteString(" |\n")
		}
		if err := os.WriteFile(filepath.Join(dir, "fresh", fmt.Sprintf("table%d.csv", t)), []byte(table), 0o666); err != nil {
			return err
		}
	}
	file, err := os.Create(filepath.Join(dir, "fresh", "draws.csv"))
	if err != nil {
		return err
	}
	draws := bufio.NewWriter(file)
	fmt.Fprintln(draws, strings.Join(heads, ","))
	for i := range values {
		fmt.Fprintf(draws, "0.%06d%c", random.IntN(1e6), ",,,,\n"[i%len(heads)])
	}
	return errors.Join(draws.Flush(), file.Close(), os.WriteFile(filepath.Join(dir, "paper", "README.md"), []byte(paper.String()), 0o666))
}
