package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

func init() {
	register("sandbox", "what confinement adds to a run of 2 steps, and to each step of 22", sandboxRow)
}

func sandboxRow(b *bench) error {
	if runtime.GOOS != "linux" {
		fmt.Println("  not run: only Linux has a sandbox")
		return nil
	}
	setups := map[string]int{"short": 0, "long": 20}
	if err := b.commitSandboxClaims(setups); err != nil {
		return err
	}
	for _, id := range []string{"short", "long"} {
		steps := setups[id] + 2
		var took [2]measurement
		for i, mode := range []string{"off", "require"} {
			c := command{
				args: []string{b.recheck, "run", id, "--sandbox", mode}, dir: filepath.Join(b.dir, "clone"),
				env: []string{"RECHECK_CACHE=" + filepath.Join(b.dir, "cache")}, output: "PASS",
			}
			_, err := b.once(c)
			if err == nil {
				took[i], err = b.measure(fmt.Sprintf("%d steps, --sandbox=%s", steps, mode), c)
			}
			if err != nil {
				return err
			}
		}
		fmt.Printf("  %-34s %8.1f ms\n", "added to each step", (took[1].wall-took[0].wall).Seconds()*1000/float64(steps))
	}
	return nil
}

const sandboxManifest = `{
	"schema": "recheck.claim/v1", "id": %q, "claim": {"text": "The file holds 2.", "where": "data.txt"},
	"level": "integrity", "repository": ".", "commit": "HEAD", "needs": {"hardware": "cpu", "seconds": 1},
	%s "command": ["grep", "2", "data.txt"], "expect": {"exit_code": 0},
	"control": {"description": "Change it.", "mutate": {"file": "data.txt", "find": "2", "replace": "5"}, "expect": {"exit_code": 1}},
	"covers": "The file.", "does_not_cover": "Anything else."
}`

func (b *bench) commitSandboxClaims(setups map[string]int) error {
	clone := filepath.Join(b.dir, "clone")
	files := map[string]string{"data.txt": "2\n"}
	for id, count := range setups {
		setup := ""
		if count > 0 {
			setup = `"setup": [["true"]` + strings.Repeat(`, ["true"]`, count-1) + "],"
		}
		files["recheck/"+id+".json"] = fmt.Sprintf(sandboxManifest, id, setup)
	}
	if err := os.MkdirAll(filepath.Join(clone, "recheck"), 0o755); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(clone, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	git := []string{"git", "-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "commit.gpgSign=false"}
	for _, args := range []string{"init --quiet", "add --all", "commit --quiet --message=claims"} {
		if _, err := b.once(command{args: append(git, strings.Fields(args)...), dir: clone}); err != nil {
			return err
		}
	}
	return nil
}
