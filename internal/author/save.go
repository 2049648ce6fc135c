package author

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// portableID is a file's name on every system, and one word in a shell.
var portableID = lazyregexp.New(`^[\pL\pN_](?:[\pL\pN_.+-]{0,98}[\pL\pN_+-])?$`)

func (a *author) checkID() error {
	if !portableID().MatchString(a.ID) || filepath.Ext(a.ID) == ".json" {
		return fmt.Errorf("the id %q cannot name a manifest; use up to 100 letters, digits and dashes, as in table-2", a.ID)
	}
	return nil
}

// newNames lists what is written in the clone, the manifest first.
func (a *author) newNames() []string {
	if len(a.outputs) == 0 {
		return []string{a.manifestName()}
	}
	return []string{a.manifestName(), a.folderName()}
}

func (a *author) refuseToOverwrite() error {
	for _, name := range a.newNames() {
		if exists(a.inClone(name)) {
			return fmt.Errorf("%s already exists, and is never overwritten; choose another id, remove it, or refresh the claim with 'recheck pin %s'", a.typed(name), a.ID)
		}
	}
	folder := filepath.Dir(a.inClone(a.manifestName()))
	if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder, and claims are kept in one of that name; move it away", folder)
	}
	return nil
}

// stageManifest writes the manifest outside the clone. A claim that follows HEAD will run beside it.
func (a *author) stageManifest() error {
	text, err := a.manifest.bytes()
	if err != nil {
		return err
	}
	if len(a.outputs) > 0 {
		a.pending[a.manifestName()] = a.stagedManifest()
	}
	return os.WriteFile(a.stagedManifest(), text, 0o666)
}

func (a *author) stagedManifest() string { return filepath.Join(a.scratch.Dir, "manifest.json") }

// save writes all or nothing, and the manifest last.
func (a *author) save(context.Context) (err error) {
	text, err := os.ReadFile(a.stagedManifest())
	if err != nil {
		return err
	}
	manifest := a.inClone(a.manifestName())
	if err := errors.Join(a.refuseToOverwrite(), os.MkdirAll(filepath.Dir(manifest), 0o777)); err != nil {
		return err
	}
	if len(a.outputs) > 0 {
		folder := a.inClone(a.folderName())
		if err := os.Mkdir(folder, 0o777); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, snapshot.Remove(folder))
			}
		}()
		if err := snapshot.Copy(folder, a.pending[a.folderName()]); err != nil {
			return err
		}
	}
	for _, name := range a.newNames() {
		a.result.Written = append(a.result.Written, a.typed(name))
	}
	return createFile(manifest, text)
}

func createFile(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	err = errors.Join(err, file.Close())
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
