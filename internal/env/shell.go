package env

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/process"
)

// A Shell runs the programs that make or inspect an environment. One that is not from
// Site.Confine runs them with all the user's rights, so it is only for the user's own programs.
type Shell struct {
	// Env is the whole environment, and Dir the working folder.
	Env []string
	Dir string
	// Timeout limits each program. Zero means one minute.
	Timeout time.Duration

	box *sandbox.Sandbox
}

// Confine returns a shell for programs that came with a claim, and are no more trusted than it is.
// They have no network, and may write only in the shell's own folder and in those given.
func (s Site) Confine(ctx context.Context, tools sandbox.Tools, write ...string) (*Shell, error) {
	top, err := os.MkdirTemp(s.Private, "shell")
	if err != nil {
		return nil, err
	}
	shell := &Shell{Dir: filepath.Join(top, "work")}
	if err := os.Mkdir(shell.Dir, 0o700); err != nil {
		return nil, err
	}
	if !s.Mechanism.Confines() {
		shell.Env = append(sandbox.Passed(os.Environ(), sandbox.Grants{}), "HOME="+shell.Dir)
		return shell, nil
	}
	shell.box, err = sandbox.New(ctx, sandbox.Plan{
		Mechanism: s.Mechanism,
		Grants:    sandbox.Grants{Read: s.Grants.Read},
		Env:       os.Environ(),
		Tools:     tools,
		Write:     append([]string{shell.Dir}, write...),
		Hidden:    []string{s.Cache.Root()},
		State:     filepath.Join(top, "user"),
		Scratch:   filepath.Join(top, "sandbox"),
	})
	if err != nil {
		return nil, err
	}
	shell.Env = shell.box.Env()
	return shell, nil
}

// Close ends a shell from Site.Confine. Its folder goes with the run's.
func (s *Shell) Close() {
	if s.box != nil {
		s.box.Close()
	}
}

// A Failure is a program that started and did not succeed.
type Failure struct {
	Program string
	// Ending is as in "exited 1". Output is what it printed, with the standard error last.
	Ending, Output string
}

func (f *Failure) Error() string {
	const mostLines, mostBytes = 12, 2000
	lines := strings.FieldsFunc(f.Output, func(r rune) bool { return r == '\n' || r == '\r' })
	said := strings.Join(strings.Fields(strings.Join(lines[max(0, len(lines)-mostLines):], " ")), " ")
	said = strings.ToValidUTF8(said[max(0, len(said)-mostBytes):], "")
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", f.Program, f.Ending, said), ": ")
}

// Output runs a program and returns its standard output. If the program fails, the error is a *Failure.
func (s *Shell) Output(ctx context.Context, args ...string) (_ []byte, err error) {
	var stdout, stderr tail
	c := process.Command{Args: args, Dir: s.Dir, Env: s.Env, Stdout: &stdout, Stderr: &stderr, Timeout: cmp.Or(s.Timeout, time.Minute)}
	var outcome process.Outcome
	if s.box != nil {
		outcome, _, err = s.box.Run(ctx, c, false)
	} else {
		outcome, err = process.Run(ctx, c)
	}
	if err != nil || outcome.ExitCode == 0 {
		return stdout, err
	}
	failure := &Failure{Program: filepath.Base(args[0]), Ending: fmt.Sprint("exited ", outcome.ExitCode), Output: string(stdout) + "\n" + string(stderr)}
	if outcome.TimedOut {
		failure.Ending = fmt.Sprint("did not end in ", c.Timeout)
	} else if outcome.Signal != "" {
		failure.Ending = "was killed by " + outcome.Signal
	}
	return stdout, failure
}

// tail keeps at least the last mebibyte of a stream.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 1 << 20
	*t = append(*t, p...)
	if len(*t) > 2*kept {
		*t = bytes.Clone((*t)[len(*t)-kept:])
	}
	return len(p), nil
}

// PrependPath puts folders at the front of PATH.
func PrependPath(variables []string, folders ...string) []string {
	search, _ := process.Getenv(variables, "PATH")
	return process.Setenv(variables, "PATH", strings.Join(slices.Concat(folders, filepath.SplitList(search)), string(os.PathListSeparator)))
}

// machineVariables lead programs to the libraries and toolchains of the user's machine.
var machineVariables = []string{
	"PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONSTARTUP", "VIRTUAL_ENV", "PYENV_ROOT", "PYENV_VERSION",
	"CONDA_PREFIX", "CONDA_DEFAULT_ENV", "JUPYTER_PATH", "R_HOME", "R_LIBS", "R_LIBS_SITE", "R_LIBS_USER",
	"LD_LIBRARY_PATH", "GOROOT", "JAVA_HOME", "CUDA_HOME", "ROCM_PATH", "RUSTUP_TOOLCHAIN",
}

// WithoutMachine removes the variables that would mix the machine's tools into a lock's or an image's.
func WithoutMachine(variables []string) []string {
	for _, name := range machineVariables {
		variables = process.Unsetenv(variables, name)
	}
	return variables
}
