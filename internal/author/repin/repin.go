// Package repin adds and refreshes the pins and the commit of a manifest, in place.
package repin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/document"
)

// Request says what to pin.
type Request struct {
	Manifest string
	// Paths are files or folders to add, as typed in the working folder.
	Paths []string
	// Commit is a revision to move to. If it is empty, the clone's HEAD is taken where that makes sense.
	Commit string
	// Reads runs the claim, and refreshes its list of the files that it opens.
	Reads  bool
	DryRun bool
	Status func(string)
}

// Change is one value of the manifest that is new or different.
type Change struct {
	// Path is what is pinned, and is empty for the commit and for reads.
	Path string
	Key  string
	// Old is empty for a new pin. An entry of reads has only one of them.
	Old, New string
}

// Result says what changed.
type Result struct {
	ID      string
	Commit  string
	Changes []Change
	Notes   []string
	// Ran says that the claim was run.
	Ran bool
}

type pinner struct {
	Request
	runner *runner.Runner
	doc    *document.Document
	clone  *source.Clone
	// noClone says why clone is nil.
	noClone error
	// cloneHolds says that the clone is one of the manifest's repository.
	cloneHolds bool
	result     *Result
	// image is environment.image with a digest, if the manifest has only a tag.
	image string
}

// Pin rewrites a manifest, if the new one passes its checks. An error that is a *runner.PinsError
// means that the evidence does not fit the manifest.
func Pin(ctx context.Context, claimRunner *runner.Runner, request Request) (*Result, error) {
	original, err := document.ReadFile(request.Manifest)
	if err != nil {
		return nil, err
	}
	p := &pinner{Request: request, runner: claimRunner, result: &Result{}}
	p.doc, err = document.Parse(request.Manifest, original)
	if err != nil {
		return nil, err
	}
	p.clone, p.noClone = source.FindClone(ctx, filepath.Dir(request.Manifest))
	saved, err := p.rewrite(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.verify(ctx, saved); err != nil {
		return nil, err
	}
	if request.Reads {
		saved, err = p.refreshReads(ctx, saved)
		if err != nil {
			return nil, err
		}
	}
	if request.DryRun || bytes.Equal(saved, original) {
		return p.result, nil
	}
	return p.result, replaceFile(request.Manifest, original, saved)
}

func (p *pinner) notef(format string, args ...any) {
	p.result.Notes = append(p.result.Notes, fmt.Sprintf(format, args...))
}

func (p *pinner) claim(saved []byte) (*runner.Claim, error) {
	manifest, err := claim.Parse(p.Manifest, saved)
	return &runner.Claim{Manifest: manifest, Path: p.Manifest, Clone: p.clone, NoClone: p.noClone}, err
}

func (p *pinner) rewrite(ctx context.Context) ([]byte, error) {
	commit, err := p.chooseCommit(ctx)
	if err != nil {
		return nil, err
	}
	p.image, err = p.resolveImage(ctx)
	if err != nil {
		return nil, err
	}
	// The digests may be missing or stale, so the manifest is first read with stand-ins.
	standIns, _, _ := p.edit(commit, func(d digestField) (string, error) { return d.standIn(), nil })
	c, err := p.claim(standIns.saved())
	if err != nil {
		return nil, err
	}
	p.result.ID = c.ID
	if c.Schema == claim.SchemaFlywheel && len(p.Paths) > 0 {
		return nil, fmt.Errorf("%s has no pins, so only its commit can be refreshed; to add pins, change the schema to %s", c.Schema, claim.SchemaV1)
	}
	prepared, err := p.lay(ctx, c)
	if err != nil {
		return nil, asMismatch(err)
	}
	defer prepared.Close()
	p.result.Commit = prepared.Commit()

	files := &committed{pinner: p, prepared: prepared}
	e, changes, err := p.edit(commit, func(d digestField) (string, error) { return files.digest(ctx, d) })
	if err != nil {
		return nil, asMismatch(err)
	}
	added, err := files.newPins(ctx, c.Pins)
	if err != nil {
		return nil, err
	}
	e.addPins(added)
	for _, pin := range added {
		changes = append(changes, Change{Path: pin.Path, Key: "sha256", New: pin.SHA256})
	}
	p.result.Changes = changes
	files.noteUncommitted(ctx, slices.Concat(c.Pins, added))
	files.noteLostControls(c.Controls)
	return e.saved(), nil
}

func asMismatch(err error) error { return &runner.PinsError{Reason: err.Error()} }

// lay downloads inputs only if a pin reaches them.
func (p *pinner) lay(ctx context.Context, c *runner.Claim) (*runner.PreparedClaim, error) {
	inInputs := func(text string) bool { return strings.HasPrefix(text, claimpath.Inputs) }
	needsInputs := slices.ContainsFunc(p.Paths, inInputs) ||
		slices.ContainsFunc(c.Pins, func(pin claim.Pin) bool { return inInputs(pin.Path) })
	for i := range c.Inputs {
		if input := &c.Inputs[i]; input.URL == "" {
			input.SHA256, needsInputs = "", needsInputs || inInputs(input.Path)
		}
	}
	// The runner makes {repo} only for a claim that names it.
	laid, manifest := *c, *c.Manifest
	laid.Manifest = &manifest
	for _, typed := range p.Paths {
		if strings.HasPrefix(typed, claimpath.Repo) {
			manifest.Pins = append(slices.Clone(manifest.Pins), claim.Pin{Path: typed})
		}
	}
	return p.runner.Lay(ctx, &laid, needsInputs, p.Status)
}

// digestField is a place in the manifest that holds the digest of a path.
type digestField struct {
	object    document.Value
	key, path string
	// ofArchive says that the digest is of the whole archive that path may reach into.
	ofArchive bool
}

func (d digestField) standIn() string {
	if d.key == "git_blob" {
		return strings.Repeat("0", 40)
	}
	return strings.Repeat("0", 64)
}

func (p *pinner) digestFields() []digestField {
	root := p.doc.Root()
	if root.Get("schema").Text() != claim.SchemaV1 {
		return nil
	}
	var fields []digestField
	for _, input := range root.Get("inputs").List() {
		if input.Get("path").Exists() && input.Optional("sha256").Exists() {
			fields = append(fields, digestField{input, "sha256", input.Get("path").Text(), true})
		}
	}
	for _, pin := range root.Get("pins").List() {
		if pin.Get("same_as").Exists() || pin.Get("listed_in").Exists() {
			continue
		}
		fields = append(fields, digestField{pin, "sha256", pin.Get("path").Text(), false})
		if pin.Get("git_blob").Exists() {
			fields = append(fields, digestField{pin, "git_blob", pin.Get("path").Text(), false})
		}
	}
	return fields
}

// edit sets the commit and every digest. One that differs only in case is left alone.
func (p *pinner) edit(commit string, digest func(digestField) (string, error)) (*editor, []Change, error) {
	e := &editor{doc: p.doc}
	var changes []Change
	if old := p.doc.Root().Get("commit").Text(); !strings.EqualFold(old, commit) {
		e.set(p.doc.Root(), "commit", commit, "repository")
		changes = append(changes, Change{Key: "commit", Old: old, New: commit})
	}
	if p.image != "" {
		environment := p.doc.Root().Get("environment")
		e.set(environment, "image", p.image, "image")
		changes = append(changes, Change{Key: "image", Old: environment.Get("image").Text(), New: p.image})
	}
	var problems []error
	for _, field := range p.digestFields() {
		now, err := digest(field)
		problems = append(problems, err)
		if old := field.object.Get(field.key).Text(); !strings.EqualFold(old, now) {
			e.set(field.object, field.key, now, "path")
			changes = append(changes, Change{Path: field.path, Key: field.key, Old: old, New: now})
		}
	}
	return e, changes, errors.Join(problems...)
}

// chooseCommit moves the commit only within the manifest's own repository.
func (p *pinner) chooseCommit(ctx context.Context) (string, error) {
	root := p.doc.Root()
	repository, commit := root.Get("repository").Text(), root.Get("commit").Text()
	p.cloneHolds = p.clone != nil && (repository == "." || p.clone.HasRemote(ctx, repository) || p.cloneHas(ctx, commit))
	switch {
	case repository == "." && p.clone == nil:
		return "", fmt.Errorf("the claim needs the clone that holds its manifest: %w", p.noClone)
	case repository == "":
		return commit, nil // the manifest's reader says what is wrong
	case p.Commit != "" && !p.cloneHolds:
		request := source.Request{Repository: repository, Offline: p.runner.Offline, Progress: p.Status}
		return source.ResolveRemote(ctx, p.runner.Cache, request, p.Commit)
	case p.Commit != "":
		return p.clone.Resolve(ctx, p.Commit)
	case !p.cloneHolds:
		p.notef("the commit stays, since this is no clone of %s; --commit moves it", repository)
		return commit, nil
	case commit == "HEAD":
		p.notef("the commit stays HEAD, which follows the clone; --commit HEAD fixes it at today's")
		return commit, nil
	}
	head, err := p.clone.Resolve(ctx, "HEAD")
	if err == nil && repository != "." && !strings.EqualFold(head, commit) {
		p.notef("others can recheck it once %.12s is pushed to %s", head, repository)
	}
	return head, err
}

func (p *pinner) cloneHas(ctx context.Context, commit string) bool {
	found, err := p.clone.Resolve(ctx, commit)
	return err == nil && strings.EqualFold(found, commit)
}

// verify holds the new manifest to the checks of lint, which take in the pins that have no digest to refresh.
func (p *pinner) verify(ctx context.Context, saved []byte) error {
	c, err := p.claim(saved)
	if err != nil {
		return err
	}
	notes, err := runner.Lint(ctx, p.runner.Cache, c)
	if err != nil {
		return asMismatch(fmt.Errorf("at commit %.12s: %w", p.result.Commit, err))
	}
	p.result.Notes = append(p.result.Notes, notes...)
	return nil
}

// replaceFile swaps in the new bytes at once, through a symlink, and keeps the file's mode.
func replaceFile(path string, original, saved []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".recheck-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(saved)
	if err := errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err != nil {
		return err
	}
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, original) {
		return fmt.Errorf("%s was edited meanwhile; run the command again", path)
	}
	return os.Rename(file.Name(), path)
}
