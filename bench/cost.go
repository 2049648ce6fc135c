package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func init() {
	register("cost", "a review of three steps of two seconds each, against one run of them", costRow)
}

func costRow(b *bench) error {
	paper := filepath.Join(b.dir, "paper")
	err := errors.Join(os.MkdirAll(paper, 0o777), os.WriteFile(filepath.Join(paper, "0.csv"), []byte("1.5\n2.75\n"), 0o666))
	for step := 1; step <= 3; step++ {
		script := fmt.Sprintf("sleep 2\nawk '{ print $1 * 3 }' %d.csv > %d.csv\n", step-1, step)
		err = errors.Join(err, os.WriteFile(filepath.Join(paper, fmt.Sprintf("step%d.sh", step)), []byte(script), 0o666))
	}
	if err != nil {
		return err
	}
	once, err := b.measure("one run of the code", command{dir: paper, args: []string{"sh", "-c", "sh step1.sh && sh step2.sh && sh step3.sh"}})
	if err != nil {
		return err
	}
	review := command{
		args: []string{b.recheck, "review", "paper", "-o", "dossier", "--sandbox", "auto"},
		env:  []string{"RECHECK_CACHE=" + filepath.Join(b.dir, "cache")}, output: "MATCH",
	}
	honest, err := b.measure("a review, all honest", review)
	if err != nil {
		return err
	}
	ratio("review / one run", honest, once)
	review.exit, review.output = 1, "DRIFT"
	review.before = func() error { return os.WriteFile(filepath.Join(paper, "3.csv"), []byte("1.5\n9.5\n"), 0o666) }
	wrong, err := b.measure("a review, with a wrong table", review)
	if err == nil {
		ratio("review / one run", wrong, once)
	}
	return err
}
