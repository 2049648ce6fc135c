package slurm

import (
	"fmt"
	"slices"
	"strings"
)

// option is one of the user's options for sbatch.
type option struct {
	// name is the long name or, as sbatch allows, its start. It is empty for a letter of no concern here.
	name  string
	value string
	// arg is the option with its value, as one argument.
	arg string
}

func (o option) is(names ...string) bool {
	return o.name != "" && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, o.name) })
}

// reserved lists the options that would lose a job or its result, or bend its verdict.
var reserved = []struct {
	names []string
	why   string
}{
	{[]string{"array", "wrap"}, "each claim is one job, with recheck's own script"},
	{[]string{"wait"}, "recheck follows all of the jobs itself"},
	{[]string{"test-only", "help", "usage", "version"}, "no job would be submitted"},
	{[]string{"output", "error", "input", "open-mode"}, "recheck reads the job's log itself; --json and --keep save a claim's output"},
	{[]string{"chdir"}, "recheck knows its jobs by their folder"},
	{[]string{"requeue"}, "a job that is started again gives no result"},
	{[]string{"signal", "no-kill"}, "a command that it disturbs could be taken for a claim that drifted"},
	{[]string{"export", "export-file", "get-user-env"}, "the job needs the environment of a local run"},
}

// reservedVariables are the same options as sbatch reads them from the environment.
var reservedVariables = []string{
	"SBATCH_ARRAY_INX", "SBATCH_WAIT", "SBATCH_OUTPUT", "SBATCH_ERROR", "SBATCH_INPUT", "SBATCH_OPEN_MODE",
	"SBATCH_REQUEUE", "SBATCH_SIGNAL", "SBATCH_NO_KILL", "SBATCH_EXPORT", "SBATCH_GET_USER_ENV", "SBATCH_CLUSTERS",
}

var longNames = map[byte]string{
	'a': "array", 'D': "chdir", 'e': "error", 'G': "gpus", 'h': "help", 'i': "input", 'k': "no-kill",
	'M': "clusters", 'o': "output", 'V': "version", 'W': "wait",
}

// harmlessSwitches are the letters that take no value, so that another letter may follow.
const harmlessSwitches = "HOQsv"

// parseOptions reads the values of --sbatch. A value that stands apart is joined to its option,
// since sbatch would take a stray word for the script to run.
func parseOptions(args []string) ([]option, error) {
	var joined []string
	for _, arg := range args {
		last := len(joined) - 1
		switch name, value, apart := strings.Cut(arg, " "); {
		case strings.Trim(arg, "- ") == "":
			return nil, fmt.Errorf("--sbatch %q is not an option; write one such as --sbatch=--partition=gpu", arg)
		case arg[0] == '-' && apart && lacksValue(name):
			joined = append(joined, withValue(name, strings.TrimSpace(value)))
		case arg[0] == '-':
			joined = append(joined, arg)
		case last >= 0 && lacksValue(joined[last]):
			joined[last] = withValue(joined[last], arg)
		default:
			return nil, fmt.Errorf("--sbatch %q is not an option; write one such as --sbatch=--partition=gpu", arg)
		}
	}
	options := make([]option, len(joined))
	for i, arg := range joined {
		options[i] = parseOption(arg)
		for _, group := range reserved {
			if options[i].is(group.names...) && arg != "--export=ALL" {
				return nil, fmt.Errorf("--sbatch %q cannot be used: %s", arg, group.why)
			}
		}
	}
	return options, nil
}

func lacksValue(arg string) bool {
	return len(arg) == 2 || strings.HasPrefix(arg, "--") && !strings.Contains(arg, "=")
}

func withValue(name, value string) string {
	if strings.HasPrefix(name, "--") {
		return name + "=" + value
	}
	return name + value
}

func parseOption(arg string) option {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		name, value, _ := strings.Cut(long, "=")
		return option{name: name, value: value, arg: arg}
	}
	letters := strings.TrimLeft(arg[1:], harmlessSwitches)
	if letters == "" {
		return option{arg: arg}
	}
	return option{name: longNames[letters[0]], value: letters[1:], arg: arg}
}

// newCommands gives Slurm's commands their environment, and so a job its own. It is the user's, less what
// would hide a job from a poll or change how it runs, and it names the one cluster that all use.
func newCommands(env []string, options []option) (commands, error) {
	values := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	cluster := values["SLURM_CLUSTERS"]
	if values["SBATCH_CLUSTERS"] != "" {
		cluster = values["SBATCH_CLUSTERS"]
	}
	for _, o := range options {
		if o.is("clusters") {
			cluster = o.value
		}
	}
	if cluster == "all" || strings.Contains(cluster, ",") {
		return commands{}, fmt.Errorf("jobs cannot be followed on several clusters (%s); name one with --sbatch=--clusters=NAME", cluster)
	}

	inAllocation := values["SLURM_JOB_ID"] != ""
	env = slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		switch program, _, _ := strings.Cut(name, "_"); program {
		case "SQUEUE", "SCANCEL", "SACCT", "SINFO":
			return true
		case "SLURM":
			// What describes the allocation that recheck itself runs in would bind a job's srun.
			findsController := strings.HasPrefix(name, "SLURM_CONF") || name == "SLURM_JWT"
			return name == "SLURM_CLUSTERS" || inAllocation && !findsController
		}
		return slices.Contains(reservedVariables, name)
	})
	if cluster != "" {
		env = append(env, "SLURM_CLUSTERS="+cluster)
	}
	return commands{env: env, cluster: cluster}, nil
}
