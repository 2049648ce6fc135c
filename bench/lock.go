package main

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/store/inputs"
)

func init() {
	register("lock-cold", "building Python, NumPy, pandas and matplotlib from a channel on loopback", lockRow(coldLock))
	register("lock-warm", "a trivial claim with its control in that environment, once it is built", lockRow(warmLock))
	register("lock-again", "choosing the packages of Python, NumPy, pandas and matplotlib a second time", solveAgain)
}

// solveAgain times a lock whose solution is in the cache. The first needs pixi, and conda-forge.
func solveAgain(b *bench) error {
	if _, err := exec.LookPath("pixi"); err != nil {
		fmt.Println("  not run: it needs pixi")
		return nil //nolint:nilerr // the row says why it is empty
	}
	repo := filepath.Join(b.dir, "repo")
	if err := errors.Join(os.MkdirAll(repo, 0o777), os.WriteFile(filepath.Join(repo, "fit.py"), []byte("import numpy, pandas, matplotlib\n"), 0o666)); err != nil {
		return err
	}
	lock := command{
		dir: repo, env: []string{"RECHECK_CACHE=" + filepath.Join(b.dir, "cache")}, output: "LOCKED",
		args: []string{b.recheck, "lock", "--as-of", "2025-06-01", "-o", filepath.Join(b.dir, "pixi.lock")},
	}
	if _, err := b.once(lock); err != nil {
		return err
	}
	_, err := b.measure("recheck lock, solved before", lock)
	return err
}

// A lockedRepository has the claims "locked" and "machine", which differ only in their environment.
type lockedRepository struct {
	*bench
	repo string
	env  []string
}

func (r lockedRepository) claim(id string) command {
	return command{dir: r.repo, env: r.env, args: []string{r.recheck, "run", id}, output: "1 of 1 rechecks passed"}
}

func coldLock(r lockedRepository) error {
	cold := r.claim("locked")
	cold.before = func() error {
		_, err := r.once(command{env: r.env, args: []string{r.recheck, "cache", "clear"}})
		return err
	}
	root := filepath.Join(r.dir, "mamba")
	ours, peer := contestant{"recheck, empty cache", cold}, contestant{"micromamba create", command{
		dir: r.repo, env: r.env, before: func() error { return os.RemoveAll(root) },
		args: []string{"micromamba", "create", "--yes", "--quiet", "--no-rc", "--root-prefix", root, "--name", "peer", "--file", "packages.txt"},
	}}
	runs, err := r.inTurns(ours, peer)
	if err == nil {
		ratio("recheck / micromamba", summarise(ours.label, runs[0]), summarise(peer.label, runs[1]))
	}
	return err
}

func warmLock(r lockedRepository) error {
	if _, err := r.once(r.claim("locked")); err != nil {
		return err
	}
	without, err := r.measure("recheck, the machine's tools", r.claim("machine"))
	if err != nil {
		return err
	}
	with, err := r.measure("recheck, the lock's tools", r.claim("locked"))
	if err == nil {
		fmt.Printf("  %-34s %8.3f s\n", "the lock adds", (with.wall - without.wall).Seconds())
	}
	return err
}

// lockRow serves the packages on loopback for a row. Getting them needs pixi, and conda-forge.
func lockRow(measure func(lockedRepository) error) func(*bench) error {
	return func(b *bench) error {
		for _, program := range []string{"pixi", "micromamba"} {
			if _, err := exec.LookPath(program); err != nil {
				fmt.Printf("  not run: it needs %s\n", program)
				return nil
			}
		}
		channel := filepath.Join(b.shared, "channel")
		packages, err := b.mirrorPackages(channel)
		if err != nil {
			return err
		}
		server := httptest.NewTLSServer(http.FileServer(http.Dir(channel)))
		defer server.Close()
		list := "@EXPLICIT\n"
		for _, p := range packages {
			list += fmt.Sprintf("%s/%s/%s#%s\n", server.URL, p.Subdir(), p.Name, p.SHA256)
		}
		certificate := filepath.Join(b.dir, "server.pem")
		r := lockedRepository{bench: b.alone(), repo: filepath.Join(b.dir, "repo"), env: []string{
			"RECHECK_CACHE=" + filepath.Join(b.dir, "cache"), "SSL_CERT_FILE=" + certificate, "MAMBA_SSL_VERIFY=" + certificate,
			"HOME=" + b.dir, "GIT_CONFIG_NOSYSTEM=1",
		}}
		err = errors.Join(r.commit(list), os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o666))
		if err == nil {
			err = measure(r)
		}
		// An environment is read-only, so the row's folder could not be removed with it.
		_, clearErr := b.once(command{env: r.env, args: []string{b.recheck, "cache", "clear"}})
		return errors.Join(err, clearErr)
	}
}

// mirrorPackages solves the environment and downloads it into a folder, unless an earlier row has.
func (b *bench) mirrorPackages(channel string) ([]lockfile.File, error) {
	file, downloads := filepath.Join(channel, "pixi.lock"), filepath.Join(b.shared, "downloads")
	_, absent := os.Stat(file)
	if absent != nil {
		solve := []string{b.recheck, "lock", "--as-of", "2025-06-01", "-o", file, "--add=python=3.12", "--add=numpy", "--add=pandas", "--add=matplotlib-base"}
		if _, err := b.once(command{args: solve, env: []string{"RECHECK_CACHE=" + downloads}}); err != nil {
			return nil, err
		}
	}
	saved, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	lock, err := lockfile.Read(saved, lockfile.Choice{Platform: lockfile.Platform()})
	if err != nil {
		return nil, err
	}
	if absent == nil {
		return lock.Conda, nil
	}
	store, err := cache.Open(downloads)
	if err != nil {
		return nil, err
	}
	for _, p := range lock.Conda {
		if err := inputs.Place(context.Background(), store, inputs.Request{URL: p.URL, SHA256: p.SHA256}, filepath.Join(channel, p.Subdir(), p.Name)); err != nil {
			return nil, err
		}
	}
	return lock.Conda, nil
}

func (r lockedRepository) commit(list string) error {
	const environment = `{"environment": {"lock": "packages.txt"},`
	if err := os.MkdirAll(filepath.Join(r.repo, "recheck"), 0o777); err != nil {
		return err
	}
	for name, text := range map[string]string{
		"answer.txt": "42\n", "packages.txt": list,
		"recheck/machine.json": fmt.Sprintf(trivialClaim, "machine", "HEAD"),
		"recheck/locked.json":  strings.Replace(fmt.Sprintf(trivialClaim, "locked", "HEAD"), "{", environment, 1),
	} {
		if err := os.WriteFile(filepath.Join(r.repo, name), []byte(text), 0o666); err != nil {
			return err
		}
	}
	const script = `git init -q --template= && git add -A && git -c user.name=Author -c user.email=author@example.org commit -qm files`
	_, err := r.once(command{dir: r.repo, env: r.env, args: []string{"sh", "-c", script}})
	return err
}
