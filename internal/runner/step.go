package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/sandbox/process"
)

type stepKind int

const (
	setupStep stepKind = iota
	commandStep
	controlStep
)

// step runs one of the manifest's commands. An error is recheck's own trouble;
// whatever became of the command is in the attempt.
func (s *session) step(ctx context.Context, kind stepKind, command []string) (*attempt, error) {
	a := &attempt{Step: Step{Command: command}, search: newSearch(s.claim.sought()).withAnchored(s.claim.soughtAnchored())}
	stdout, stderr := &output{search: a.search}, &output{}
	closeCopies, err := s.copyOutput(kind, stdout, stderr)
	if err != nil {
		return nil, err
	}
	args := make([]string, len(command))
	for i, argument := range command {
		args[i] = s.fill(argument)
	}
	outcome, startErr := s.execute(ctx, kind, a, process.Command{
		Args:    args,
		Dir:     s.workingFolder(),
		Env:     s.environment(),
		Stdout:  stdout,
		Stderr:  stderr,
		Timeout: s.claim.Timeout,
	})
	if err := errors.Join(ctx.Err(), closeCopies(), stdout.copyErr, stderr.copyErr); err != nil {
		return nil, fmt.Errorf("cannot save the command's output: %w", err)
	}
	a.Stdout, a.Stderr, a.Seconds = stdout.String(), stderr.String(), roundedSeconds(outcome.Duration)
	a.broken = s.unfinished(outcome, startErr)
	if a.broken == nil {
		a.ExitCode = &outcome.ExitCode
		a.broken = s.hindered(kind, a)
	} else if len(a.Refused) > 0 {
		a.broken = refusedFailure(a.broken.Reason+", after ", a.Refused[0])
	}
	return a, nil
}

// execute runs the command in the sandbox, if there is one, and records its traffic.
func (s *session) execute(ctx context.Context, kind stepKind, a *attempt, c process.Command) (process.Outcome, error) {
	if !s.confined() {
		return process.Run(ctx, c)
	}
	outcome, traffic, err := s.sandbox.Run(ctx, c, kind == setupStep)
	a.Refused = traffic.Refused
	if reached := &s.result.Confinement.SetupReached; kind == setupStep {
		*reached = slices.Compact(slices.Sorted(slices.Values(append(*reached, traffic.Reached...))))
	}
	return outcome, err
}

func (s *session) workingFolder() string {
	if s.claim.Cwd == "repo" {
		return s.folders.repo
	}
	return s.folders.checkout
}

const killedAdvice = "see whether it crashed, or the machine ran out of memory"

// unfinished explains a command that did not exit by itself.
func (s *session) unfinished(outcome process.Outcome, startErr error) *Failure {
	switch {
	case startErr != nil:
		return &Failure{Unverifiable, fmt.Sprintf("could not start: %v", startErr), "install the program, or mend its path in the manifest"}
	case outcome.TimedOut:
		return &Failure{Unverifiable, fmt.Sprintf("timed out after %s", s.claim.Timeout),
			"use a faster machine, or raise needs.seconds or timeout_seconds in the manifest"}
	case outcome.Signal != "":
		return &Failure{Unverifiable, "was killed by " + outcome.Signal, killedAdvice}
	}
	return nil
}

// outputFile is where the last step's {stdout} or {stderr} is saved, if the replay or --keep wants it.
func (s *session) outputFile(placeholder string) string {
	return filepath.Join(s.folders.private, strings.Trim(placeholder, "{}"))
}

func (s *session) copyOutput(kind stepKind, stdout, stderr *output) (closeAll func() error, err error) {
	var files []*os.File
	closeAll = func() (err error) {
		for _, file := range files {
			err = errors.Join(err, file.Close())
		}
		return err
	}
	for placeholder, stream := range map[string]*output{claimpath.Stdout: stdout, claimpath.Stderr: stderr} {
		forKeep := s.runner.Keep != "" && kind != controlStep
		forReplay := kind != setupStep && slices.Contains(s.claim.paths(), placeholder)
		if !forKeep && !forReplay {
			continue
		}
		file, err := os.Create(s.outputFile(placeholder))
		if err != nil {
			return nil, errors.Join(err, closeAll())
		}
		files, stream.copy = append(files, file), file
	}
	return closeAll, nil
}
