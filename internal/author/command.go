package author

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A manifest has no working folder of its own, and its outputs must not exist before its
// command. A shell makes up for both; exec leaves the command's exit code and signals its own.
const (
	enterFolder = `cd "$0" && exec "$@"`
	makeFolder  = `mkdir -p "$0" && exec "$@"`
)

// portableCommand returns the command as it runs in any checkout, and the programs that it needs.
func (p *project) portableCommand() (command, tools []string) {
	for _, argument := range p.Command {
		command = append(command, p.inCheckout(argument))
	}
	switch program := command[0]; {
	case program == "python" || program == "python3":
		command[0] = claimpath.Python
	case !strings.ContainsAny(program, `/\{`):
		tools = []string{program}
	}
	if p.here != "." {
		return inShell(enterFolder, p.here, command, tools)
	}
	return command, tools
}

func inShell(script, folder string, command, tools []string) (wrapped, needed []string) {
	if !strings.HasPrefix(folder, "{") {
		folder = "./" + folder
	}
	if !slices.Contains(tools, "sh") {
		tools = append(slices.Clone(tools), "sh")
	}
	return append([]string{"sh", "-c", script, folder}, command...), tools
}

// inFolders wraps a command so that it finds the folders there. It makes only the deepest, which make the others.
func inFolders(folders, command, tools []string) (wrapped, needed []string) {
	for _, folder := range folders {
		if !slices.ContainsFunc(folders, func(other string) bool { return other != folder && claimpath.Within(other, folder) }) {
			command, tools = inShell(makeFolder, folder, command, tools)
		}
	}
	return command, tools
}

// words lists what may be paths in the command: arguments, values of flags, and the words of an inline script.
func (s surveyor) words() []string {
	var words []string
	for i, argument := range s.Command {
		if i == 0 && !strings.ContainsAny(argument, `/\`) {
			continue
		}
		words = append(append(words, argument), splitWords(argument)...)
		if i > 0 && s.Command[i-1] == "-m" {
			words = append(words, strings.ReplaceAll(argument, ".", "/")+".py")
		}
	}
	return slices.Compact(slices.DeleteFunc(words, func(word string) bool { return word == "" }))
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`=,;:<>|&()[]@‘’", r) })
}

// withName is a member's name that can also name a folder.
var withName = lazyregexp.New(`^\w[\w.-]*$`)

func (p *project) nameOutputs() (err error) {
	for _, typed := range p.Outputs {
		name, err := p.outputName(typed)
		if err != nil {
			return fmt.Errorf("--outputs: %w", err)
		}
		if name == claimpath.Work || claimpath.Within(p.here, name) || claimpath.Within(p.folderName(), name) {
			return fmt.Errorf("--outputs %s is not a place that the command makes; have it write to a folder of its own, such as out or {work}/out", typed)
		}
		if !p.outputs.holds(name) {
			p.outputs = append(slices.DeleteFunc(p.outputs, outputs{name}.holds), name)
		}
	}
	p.with = map[string]string{}
	for name, typed := range p.With {
		if !withName().MatchString(name) {
			return fmt.Errorf("--with: the name %q must be letters, digits and dashes", name)
		}
		p.with[name], err = p.outputName(typed)
		if err != nil {
			return fmt.Errorf("--with %s: %w", name, err)
		}
	}
	return nil
}

// isWith reports whether the replay compares the file itself.
func (p *project) isWith(file string) bool {
	return slices.Contains(slices.Collect(maps.Values(p.with)), file)
}
