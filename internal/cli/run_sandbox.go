package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/proxy"
)

const sandboxVariable = "RECHECK_SANDBOX"

// sandboxOptions choose and widen the confinement of claims' commands.
type sandboxOptions struct {
	mode                    string
	read, write, hosts, env []string
	// stranger is set for claims from a URL, which the user has had no chance to read.
	stranger bool
}

func (o *sandboxOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.mode, "sandbox", "", "confine commands: `mode` is auto, require or off (default $"+sandboxVariable+", else auto, or require for a URL)")
	flags.StringArrayVar(&o.read, "allow-read", nil, "let commands read `path`")
	flags.StringArrayVar(&o.write, "allow-write", nil, "let commands read and write `path`")
	flags.StringArrayVar(&o.hosts, "allow-host", nil, "let commands connect to `host:port`, even a private one")
	flags.StringArrayVar(&o.env, "pass-env", nil, "pass the variable `name` on to commands")
	modes := []string{string(sandbox.Auto), string(sandbox.Require), string(sandbox.Off)}
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("sandbox", cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp))
}

func (o sandboxOptions) choice() (to runner.Sandboxing, err error) {
	unset := sandbox.Auto
	if o.stranger {
		unset = sandbox.Require
	}
	to.Mode, err = sandbox.ParseMode(cmp.Or(o.mode, os.Getenv(sandboxVariable), string(unset)))
	if err != nil {
		if o.mode == "" {
			return to, fmt.Errorf("%s: %w", sandboxVariable, err)
		}
		return to, fmt.Errorf("--sandbox: %w", err)
	}
	to.Grants.Read, err = existingPaths("--allow-read", o.read)
	if err != nil {
		return to, err
	}
	to.Grants.Write, err = existingPaths("--allow-write", o.write)
	if err != nil {
		return to, err
	}
	for _, text := range o.hosts {
		host, err := proxy.ParseEndpoint(text)
		if err != nil {
			return to, fmt.Errorf("--allow-host: %w", err)
		}
		to.Grants.Hosts = append(to.Grants.Hosts, host)
	}
	for _, list := range o.env {
		if name, _, hasValue := strings.Cut(list, "="); hasValue || name == "" {
			return to, fmt.Errorf("--pass-env %q: give only a variable's name, and set its value in your environment", name)
		}
		to.Grants.Env = append(to.Grants.Env, strings.Split(list, ",")...)
	}
	return to, nil
}

func existingPaths(flag string, paths []string) ([]string, error) {
	var absolute []string
	for _, path := range paths {
		_, err := os.Stat(path)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w; it must name a file or folder that exists", flag, err)
		}
		absolute = append(absolute, path)
	}
	return absolute, nil
}

// announceSandbox has the runner say, before any command runs, if the confinement is less than the user may expect.
func announceSandbox(console *report.Console, claimRunner *runner.Runner) {
	claimRunner.Announce = func(mechanism sandbox.Mechanism) {
		if notice := report.SandboxNotice(claimRunner.Sandbox.Mode, mechanism); notice != "" {
			console.Warn(notice)
		}
	}
}
