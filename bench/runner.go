package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

func init() {
	register("runner", "a trivial claim with its control, in a repository of 5,000 files", runner)
}

const trivialClaim = `{
  "schema": "recheck.claim/v1", "id": %q, "claim": {"text": "The answer is 42.", "where": "answer.txt"},
  "level": "integrity", "repository": ".", "commit": %q,
  "command": ["grep", "-q", "42", "answer.txt"], "expect": {"exit_code": 0},
  "control": {"description": "Change the answer.", "mutate": {"file": "answer.txt", "find": "42", "replace": "41"}, "expect": {"exit_code": 1}},
  "needs": {"hardware": "cpu", "seconds": 1}, "covers": "One file.", "does_not_cover": "The others."
}`

func runner(b *bench) error {
	repo, cache := filepath.Join(b.dir, "repo"), filepath.Join(b.dir, "cache")
	env := []string{"RECHECK_CACHE=" + cache, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	if err := b.largeRepository(repo, env); err != nil {
		return err
	}
	claim := func(id string) command {
		return command{dir: repo, env: env, args: []string{b.recheck, "run", id}, output: "1 of 1 rechecks passed"}
	}
	cold := claim("pinned")
	cold.before = func() error { return os.RemoveAll(cache) }
	contestants := []contestant{
		{label: "git worktree add and remove", command: command{dir: repo, env: env,
			args: []string{"sh", "-c", "git worktree add --quiet --detach ../worktree HEAD && git worktree remove ../worktree"}}},
		{label: "recheck, empty cache", command: cold},
		{label: "recheck, warm cache", command: claim("pinned")},
		{label: "recheck, warm, commit HEAD", command: claim("head")}, // it also runs git status
	}
	if b.beside != "" {
		for _, ours := range contestants[1:] {
			contestants = append(contestants, contestant{label: strings.Replace(ours.label, "recheck", "beside", 1), command: b.besideOf(ours.command)})
		}
	}
	runs, err := b.inTurns(contestants...)
	if err != nil {
		return err
	}
	worktree := summarise(contestants[0].label, runs[0])
	for i, ours := range contestants[1:] {
		ratio("git / recheck", worktree, summarise(ours.label, runs[i+1]))
	}
	return nil
}

// largeRepository commits 5,000 files of 1 to 7 kB in 200 folders, and packs them as a clone has them.
func (b *bench) largeRepository(repo string, env []string) error {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("total count index value result sample weight offset limit error")
	word := func() string { return words[random.IntN(len(words))] }
	for i := range 4999 {
		name := filepath.Join(repo, fmt.Sprintf("part%d/package%d/module%d.py", i/500, i/25, i))
		if _, err := writeFile(name, 0, func(w *bufio.Writer) {
			for range 25 + random.IntN(150) {
				fmt.Fprintf(w, "    %s = compute_%s(%s, %d)\n", word(), word(), word(), random.IntN(1000))
			}
		}); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(repo, "answer.txt"), []byte("42\n"), 0o666); err != nil {
		return err
	}
	const script = `git init -q --template= && git add -A && git -c gc.auto=0 -c user.name=Author -c user.email=author@example.org commit -qm files &&
		git gc -q && mkdir recheck && git rev-parse HEAD > ../commit`
	if _, err := b.once(command{dir: repo, env: env, args: []string{"sh", "-c", script}}); err != nil {
		return err
	}
	sha, err := os.ReadFile(filepath.Join(b.dir, "commit"))
	if err != nil {
		return err
	}
	for id, commit := range map[string]string{"pinned": strings.TrimSpace(string(sha)), "head": "HEAD"} {
		if err := os.WriteFile(filepath.Join(repo, "recheck", id+".json"), fmt.Appendf(nil, trivialClaim, id, commit), 0o666); err != nil {
			return err
		}
	}
	return nil
}
