// Package machine provides the tools that are installed on this machine, as the user's environment finds them.
package machine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/store/source"
)

// Provider is an env.Provider for one run of one claim.
type Provider struct {
	Claim *claim.Manifest
	// Clone holds the manifest, or is nil.
	Clone *source.Clone
	// Python is the user's choice of interpreter, if any.
	Python string
	// UsesPython says that the manifest has {python} in it.
	UsesPython bool
	// InstallInPlace lets setup install in the chosen interpreter, and not in a throwaway environment over it.
	InstallInPlace bool

	// interpreter is the Python that Missing found, and libraries are where it finds code.
	interpreter string
	libraries   []string
	// version is the interpreter's, and packages has those of the needed packages.
	version  string
	packages map[string]string
}

// Missing names the Python, packages and tools that the machine lacks. It installs nothing.
func (p *Provider) Missing(ctx context.Context) []string {
	missing := p.choosePython(ctx)
	for _, tool := range p.Claim.Needs.Tools {
		if _, err := process.LookPath(tool, "", os.Environ()); err != nil {
			missing = append(missing, fmt.Sprintf("tool %s (not on PATH)", tool))
		}
	}
	return missing
}

// Fetch has nothing to download.
func (p *Provider) Fetch(context.Context, env.Site) error { return nil }

// ToolsFor lists what the sandbox must show for some of the user's programs to run, and for no others.
func ToolsFor(programs ...string) sandbox.Tools {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(sandbox.CertificateVariables, name)
	})
	t := toolchains{userEnv: variables, seen: map[string]bool{}}
	t.home, _, _ = sandbox.Resolve(os.Getenv("HOME"))
	for _, program := range programs {
		t.addProgram(program)
	}
	t.addListedIn(sandbox.CertificateVariables...)
	return t.Tools
}

// Provide has the commands find the machine's tools, and the commit's code where they would have found the working tree's.
func (p *Provider) Provide(ctx context.Context, site env.Site) (*env.Environment, error) {
	tree := workingTree{claim: p.Claim, clone: p.Clone, site: site}
	code := tree.findSearched(ctx, p.interpreter)
	e := &env.Environment{
		Python:           p.interpreter,
		Record:           env.Record{Kind: env.KindMachine, Python: p.version, Packages: p.packages},
		Activate:         code.redirect,
		PythonPath:       code.editableFolders(),
		ReplacesEditable: len(code.editable) > 0 && site.Repo == "",
	}
	if names := code.names(); len(names) > 0 && site.Repo == "" {
		e.Notes = append(e.Notes, "your environment looks for code in the clone, so the run looked in "+strings.Join(names, ", ")+" instead")
	}
	if len(p.Claim.Setup) > 0 && p.UsesPython && !p.InstallInPlace {
		if err := p.addThrowawayPython(ctx, site, e); err != nil {
			return e, err
		}
	}
	if site.Mechanism.Confines() {
		e.Tools = p.tools(ctx, tree)
	}
	return e, nil
}

// tools lists what the sandbox must show. That leaves out the working tree's files, unless the claim asked for {repo}.
func (p *Provider) tools(ctx context.Context, tree workingTree) sandbox.Tools {
	found := findToolchains(os.Environ(), []string{p.interpreter})
	found.add(p.libraries...)
	if tree.site.Repo == "" {
		found.Read = slices.DeleteFunc(found.Read, func(path string) bool {
			_, committed := tree.committedName(ctx, path)
			return committed && path != p.interpreter
		})
		found.addListedIn(sandbox.CertificateVariables...) // They are no code, wherever they lie.
	}
	return found.Tools
}

func exists(parts ...string) bool {
	_, err := os.Lstat(filepath.Join(parts...))
	return err == nil
}

func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
