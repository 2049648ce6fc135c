package main

import (
	"bufio"
	"fmt"
	"math"
	"path/filepath"
)

func init() {
	register("draft", "draft --rel on two CSV files of 2 million doubles that differ in their last digits", draftRow)
}

func draftRow(b *bench) error {
	for _, table := range []struct {
		label   string
		columns int
		header  bool
	}{{"10 named columns", 10, true}, {"200 columns, no header", 200, false}} {
		dir := filepath.Join(b.dir, fmt.Sprint(table.columns))
		for side, noise := range map[string]float64{"a": 1, "b": 1 + 1e-13} {
			_, err := writeFile(filepath.Join(dir, side, "fit.csv"), 0, func(w *bufio.Writer) {
				endCell := func(i int) { w.WriteByte(",\n"[(i%table.columns+1)/table.columns]) }
				for i := 0; table.header && i < table.columns; i++ {
					fmt.Fprintf(w, "x%d", i)
					endCell(i)
				}
				for i := range 2_000_000 {
					fmt.Fprint(w, math.Sin(float64(i+1))*noise)
					endCell(i)
				}
			})
			if err != nil {
				return err
			}
		}
		c := command{dir: dir, args: []string{b.recheck, "draft", "a", "b", "--rel", "1e-9"}, output: `"every": "number"`}
		if _, err := b.alone().measure("recheck, "+table.label, c); err != nil {
			return err
		}
	}
	return nil
}
