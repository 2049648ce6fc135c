package slurm

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/claim"
)

const (
	// ownTime is for recheck's work in a job: the checkout, the inputs and the saved states.
	ownTime = 5 * time.Minute
	// longestLimit keeps a limit within what Slurm can count.
	longestLimit = 365 * 24 * time.Hour
)

// resources is what a class of hardware asks of Slurm.
type resources struct {
	mebibytes int
	// promised says that the class names this memory. Other amounts yield to small nodes.
	promised bool
	// gpuGigabytes is the memory of the GPU, for which Slurm has no portable option.
	gpuGigabytes int
}

var classes = map[string]resources{
	"cpu":      {mebibytes: 4 << 10},
	"cpu-16gb": {mebibytes: 16 << 10, promised: true},
	"gpu-8gb":  {mebibytes: 16 << 10, gpuGigabytes: 8},
	"gpu-24gb": {mebibytes: 32 << 10, gpuGigabytes: 24},
	"cluster":  {mebibytes: 16 << 10},
}

// limitMinutes lets every step run to its timeout, so that Slurm ends no job that a local run would finish.
func limitMinutes(m *claim.Manifest) int {
	steps := len(m.Setup) + 1
	for _, control := range m.Controls {
		steps++
		if control.Mutate != nil {
			steps++ // its unchanged run
		}
	}
	if m.Replay != nil {
		steps++ // the comparison
	}
	minutes := float64(steps)*m.Timeout.Minutes() + ownTime.Minutes()
	return int(math.Ceil(min(minutes, longestLimit.Minutes())))
}

// sbatchArgs asks for a job. Of the manifest only numbers get in. largestNode is in MiB, or 0 if unknown.
func sbatchArgs(m *claim.Manifest, dir string, options []option, largestNode int) []string {
	given := func(names ...string) bool {
		return slices.ContainsFunc(options, func(o option) bool { return o.is(names...) })
	}
	args := []string{"--job-name=recheck", fmt.Sprintf("--time=%d", limitMinutes(m))}
	needs := classes[m.Needs.Hardware]
	if !needs.promised && largestNode > 0 {
		needs.mebibytes = min(needs.mebibytes, largestNode)
	}
	// Slurm refuses two ways of asking for one thing, so the user's replaces ours.
	if !given("mem", "mem-per-cpu", "mem-per-gpu") {
		args = append(args, fmt.Sprintf("--mem=%dM", needs.mebibytes))
	}
	if needs.gpuGigabytes > 0 && !given("gres", "gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task") {
		args = append(args, "--gres=gpu:1")
	}
	for _, o := range options {
		args = append(args, o.arg)
	}
	// The first of these is spare: an option of the user's that lacks its value swallows it.
	return append(args, "--parsable", "--parsable", "--no-requeue", "--export=ALL", "--open-mode=append",
		"--chdir="+dir, "--output="+literalPattern(filepath.Join(dir, logFile)), filepath.Join(dir, scriptFile))
}

// literalPattern makes a path stand for itself as a file name pattern.
// One backslash anywhere makes Slurm leave every percent sign alone.
func literalPattern(path string) string {
	if strings.Contains(path, `\`) {
		return strings.ReplaceAll(path, `\`, `\\`)
	}
	return strings.ReplaceAll(path, "%", "%%")
}

// noBinary is what a job's script prints if the node lacks recheck.
const noBinary = "recheck: the binary is missing on this node"

// script is a job's batch script. It holds two paths, and nothing of the manifest.
func script(binary, dir string) string {
	return fmt.Sprintf("#!/bin/sh\nbinary=%s\n[ -x \"$binary\" ] || { echo %s >&2; exit 127; }\nexec \"$binary\" %s %s\n",
		shellWord(binary), shellWord(noBinary), JobCommand, shellWord(dir))
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
