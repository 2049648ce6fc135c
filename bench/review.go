package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func init() {
	register("review", "recheck's own share of a review of 100 results, beyond the runs of the command", reviewRow)
}

// reviewScript writes 100 tables of 200 rows. Each is committed with other line endings, so that it has to be decoded.
const reviewScript = `awk -v end="$1" '{ for (t = 0; t < 100; t++) printf "%d,%.6f%s\n", NR, $1 * (t + 1) / 7, end > ("results/table" t ".csv") }' data.txt`

func reviewRow(b *bench) error {
	paper := filepath.Join(b.dir, "paper")
	var data strings.Builder
	for i := range 200 {
		fmt.Fprintf(&data, "%d.25\n", i+1)
	}
	if err := errors.Join(
		os.MkdirAll(filepath.Join(paper, "results"), 0o777),
		os.WriteFile(filepath.Join(paper, "data.txt"), []byte(data.String()), 0o666),
		os.WriteFile(filepath.Join(paper, "run.sh"), []byte(reviewScript), 0o666),
	); err != nil {
		return err
	}
	if _, err := b.once(command{dir: paper, args: []string{"sh", "run.sh", "\r"}}); err != nil {
		return err
	}
	review := command{
		args: []string{b.recheck, "review", "paper", "-o", "dossier", "--sandbox", "auto"},
		env:  []string{"RECHECK_CACHE=" + filepath.Join(b.dir, "cache")}, output: "100 of 100 results reproduced",
	}
	var whole, own []measurement
	for range b.runs {
		m, err := b.once(review)
		if err != nil {
			return err
		}
		commands, err := timeOfRuns(filepath.Join(b.dir, "dossier", "review.json"))
		if err != nil {
			return err
		}
		whole, own = append(whole, m), append(own, measurement{wall: m.wall - commands, cpu: m.cpu, peak: m.peak})
	}
	summarise("the whole review", whole)
	summarise("without the command's runs", own)
	return nil
}

func timeOfRuns(record string) (total time.Duration, err error) {
	text, err := os.ReadFile(record)
	if err != nil {
		return 0, err
	}
	var review struct{ Runs []struct{ Seconds float64 } }
	err = json.Unmarshal(text, &review)
	for _, run := range review.Runs {
		total += time.Duration(run.Seconds * float64(time.Second))
	}
	return total, err
}
