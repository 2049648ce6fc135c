package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed figures.py
var figuresScript string

func init() {
	register("figures", "200 PNG figures of 1,000 × 800, written anew with the same pixels", figures)
}

func figures(b *bench) error {
	if exec.Command(*sciencePython, "-c", "import matplotlib, numpy, PIL").Run() != nil {
		fmt.Println("  not run: it needs matplotlib, NumPy and Pillow; see -python")
		return nil //nolint:nilerr // the other rows still count
	}
	if _, err := b.once(command{args: []string{*sciencePython, "-c", figuresScript, "make", "a", "b"}}); err != nil {
		return err
	}
	const policy = `{"schema": "recheck.policy/v1", "formats": {"*.png": "image"}}`
	if err := os.WriteFile(filepath.Join(b.dir, "policy.json"), []byte(policy), 0o666); err != nil {
		return err
	}
	ours, err := b.alone().measure("recheck", command{output: "200 layout", args: []string{b.recheck, "compare", "a", "b", "--policy", "policy.json"}})
	if err != nil {
		return err
	}
	return b.peer("Pillow and NumPy", command{output: "200 of 200", args: []string{*sciencePython, "-c", figuresScript, "compare", "a", "b"}}, ours)
}
