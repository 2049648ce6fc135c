// Package image provides an OCI image as the root of the sandbox. It needs no daemon and no privilege.
package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/built"
	"github.com/recheck/recheck/internal/env/machine"
	"github.com/recheck/recheck/internal/env/python"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// layout is part of every unpacked image's identity. Change it with what one holds.
const layout = "image 1"

// Provider is an env.Provider for one run of one claim.
type Provider struct {
	Claim *claim.Manifest
	// UsesPython says that the manifest has {python} in it.
	UsesPython bool
}

// Missing knows nothing before the image is unpacked.
func (p *Provider) Missing(context.Context) []string { return nil }

func (p *Provider) digest() string {
	_, digest, _ := strings.Cut(p.Claim.Environment.Image, "@")
	return digest
}

func (p *Provider) identity() []string { return []string{layout, p.digest(), runtime.GOARCH} }

func (p *Provider) aboutImage(err error) error {
	if err == nil {
		return nil
	}
	name, _, _ := strings.Cut(p.Claim.Environment.Image, "@")
	return fmt.Errorf("image %s: %w", name, err)
}

// Fetch downloads the layers, unless the cache holds the image unpacked already.
func (p *Provider) Fetch(ctx context.Context, site env.Site) error {
	folder, err := built.Get(ctx, site.Cache, built.Recipe{Identity: p.identity()})
	if err == nil {
		folder.Close()
	} else if errors.Is(err, built.ErrAbsent) {
		var pulled *pulledImage
		pulled, err = pull(ctx, site, p.Claim.Environment.Image)
		pulled.close()
	}
	return p.aboutImage(err)
}

// Provide unpacks the image, or finds it unpacked, and checks the claim's needs inside it.
func (p *Provider) Provide(ctx context.Context, site env.Site) (*env.Environment, error) {
	e := &env.Environment{Record: env.Record{Kind: env.KindImage, Digest: p.digest(), Source: p.Claim.Environment.Image}}
	if site.Mechanism.Kind != sandbox.Namespaces {
		return e, obstacle.New("an image needs a sandbox of namespaces, and there is none: "+site.Mechanism.Reason,
			"run it on Linux with user namespaces, and without --sandbox=off")
	}
	site.Status("checking the image")
	folder, err := built.Get(ctx, site.Cache, built.Recipe{
		Identity: p.identity(), Status: site.Status,
		Build: func(dir string) error { return p.build(ctx, site, dir) },
	})
	if err != nil {
		return e, p.aboutImage(err)
	}
	e.Release = folder.Close
	if err := expose(e, folder.Dir); err != nil {
		return e, err
	}
	return e, p.checkInside(ctx, site, e)
}

// An unpacked image is a folder with these two in it.
const (
	rootFolder    = "root"
	variablesFile = "variables.json"
)

func (p *Provider) build(ctx context.Context, site env.Site, dir string) error {
	pulled, err := pull(ctx, site, p.Claim.Environment.Image)
	defer pulled.close()
	if err != nil {
		return err
	}
	u := &unpacker{root: root(filepath.Join(dir, rootFolder))}
	if err := os.Mkdir(string(u.root), 0o755); err != nil {
		return err
	}
	for i, layer := range pulled.layers {
		site.Status(fmt.Sprintf("unpacking layer %d of %d", i+1, len(pulled.layers)))
		if err := u.apply(ctx, layer); err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	text, err := json.Marshal(pulled.variables)
	return errors.Join(err, u.addNetworkFiles(), os.WriteFile(filepath.Join(dir, variablesFile), text, 0o644))
}

// expose makes the image the commands' root, with its ENV. HOME and TMPDIR stay the sandbox's, which are writable.
func expose(e *env.Environment, dir string) error {
	own := []string{}
	text, err := os.ReadFile(filepath.Join(dir, variablesFile))
	if err := cmp.Or(err, json.Unmarshal(text, &own)); err != nil {
		return err
	}
	files := root(filepath.Join(dir, rootFolder))
	defaults := []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
	// What "pip install --user" put in the image is found through its own home folder.
	home, _ := process.Getenv(own, "HOME")
	if local := path.Join(cmp.Or(home, "/root"), ".local"); files.stat(local) != nil {
		defaults = append(defaults, "PYTHONUSERBASE="+local)
	}
	e.Tools = sandbox.Tools{Root: string(files), Read: machine.ToolsFor().Read}
	e.Activate = func(variables []string) []string {
		// The user's locale may not be in the image.
		variables = slices.DeleteFunc(env.WithoutMachine(variables), func(v string) bool { return strings.HasPrefix(v, "LANG") || strings.HasPrefix(v, "LC_") })
		for _, variable := range slices.Concat(defaults, own) {
			if name, value, ok := strings.Cut(variable, "="); ok && name != "HOME" && name != "TMPDIR" {
				variables = process.Setenv(variables, name, value)
			}
		}
		return variables
	}
	return nil
}

func (p *Provider) checkInside(ctx context.Context, site env.Site, e *env.Environment) error {
	throwaway := filepath.Join(site.Scratch, "python")
	if err := os.Mkdir(throwaway, 0o755); err != nil {
		return err
	}
	shell, err := site.Confine(ctx, e.Tools, throwaway)
	if err != nil {
		return err
	}
	defer shell.Close()
	shell.Env = e.Activate(shell.Env)
	files := root(e.Tools.Root)
	search, _ := process.Getenv(shell.Env, "PATH")
	e.Python = files.find(search, "python3", "python")
	python.CheckInside(ctx, shell, p.Claim.Needs, p.UsesPython, e)
	for _, tool := range p.Claim.Needs.Tools {
		if files.find(search, tool) == "" {
			e.Missing = append(e.Missing, fmt.Sprintf("tool %s (not on the image's PATH)", tool))
		}
	}
	if len(p.Claim.Setup) > 0 && p.UsesPython {
		site.Status("making a Python environment")
		if _, err := python.AddThrowaway(ctx, shell, throwaway, e); err != nil {
			e.Notes = append(e.Notes, fmt.Sprintf("the image's Python made no throwaway environment (%v), so setup cannot install packages", err))
		}
	}
	return ctx.Err()
}
