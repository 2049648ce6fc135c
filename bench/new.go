package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

func init() {
	register("new", "new on the tutorial's example, in a repository of 5,000 files", newClaim)
}

const tutorialScript = `import csv
import statistics

with open("scores.csv", newline="") as file:
    scores = [float(row["score"]) for row in csv.DictReader(file)]
print(f"mean score {statistics.mean(scores):.2f}")
`

func newClaim(b *bench) error {
	repo := filepath.Join(b.dir, "repo")
	env := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	if err := errors.Join(
		os.MkdirAll(repo, 0o777),
		os.WriteFile(filepath.Join(repo, "scores.csv"), []byte("model,score\nsmall,0.81\nmedium,0.88\nlarge,0.92\n"), 0o666),
		os.WriteFile(filepath.Join(repo, "mean.py"), []byte(tutorialScript), 0o666),
	); err != nil {
		return err
	}
	if err := b.largeRepository(repo, env); err != nil {
		return err
	}
	for _, state := range []string{"empty", "warm"} {
		if err := b.timeNew(repo, env, state); err != nil {
			return err
		}
	}
	return nil
}

// timeNew lets the two builds take turns, each with a cache of its own.
func (b *bench) timeNew(repo string, env []string, state string) error {
	labels := []string{"recheck"}
	if b.beside != "" {
		labels = append(labels, "beside")
	}
	runs := map[string][]measurement{}
	for round := range b.runs {
		for _, label := range labels {
			cache := filepath.Join(b.dir, "cache-"+label)
			c := command{
				dir: repo, env: append([]string{"RECHECK_CACHE=" + cache}, env...), output: "WROTE",
				args: []string{b.recheck, "new", "mean-score", "--claim", "The mean score is 0.87.", "--", "python3", "mean.py"},
			}
			if label == "beside" {
				c.args[0] = b.beside
			}
			c.before = func() (err error) {
				if state == "empty" {
					err = os.RemoveAll(cache)
				}
				// new waits for the clock's next second, so both builds start at the same point within one.
				phase := time.Second * time.Duration(round) / time.Duration(b.runs)
				time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + phase)))
				return errors.Join(err, os.RemoveAll(filepath.Join(repo, "recheck", "mean-score.json")))
			}
			m, err := b.once(c)
			if err != nil {
				return fmt.Errorf("%s: %w", label, err)
			}
			runs[label] = append(runs[label], m)
		}
	}
	ours := summarise(fmt.Sprintf("recheck, %s cache", state), runs["recheck"])
	if b.beside != "" {
		ratio("beside / recheck", summarise(fmt.Sprintf("beside, %s cache", state), runs["beside"]), ours)
	}
	return nil
}
