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

// A saver writes a project's claim into the clone, and overwrites nothing.
type saver struct{ *project }

// portableID is a file's name on every system, and one word in a shell.
var portableID = lazyregexp.New(`^[\pL\pN_](?:[\pL\pN_.+-]{0,98}[\pL\pN_+-])?$`)

func (s saver) checkID() error {
	if !portableID().MatchString(s.ID) || filepath.Ext(s.ID) == ".json" {
		return fmt.Errorf("the id %q cannot name a manifest; use up to 100 letters, digits and dashes, as in table-2", s.ID)
	}
	return nil
}

// newNames lists what is written in the clone, the manifest first.
func (s saver) newNames() []string {
	if len(s.outputs) == 0 {
		return []string{s.manifestName()}
	}
	return []string{s.manifestName(), s.folderName()}
}

func (s saver) refuseToOverwrite() error {
	for _, name := range s.newNames() {
		if exists(s.inClone(name)) {
			return fmt.Errorf("%s already exists, and is never overwritten; choose another id, remove it, or refresh the claim with 'recheck pin %s'", s.typed(name), s.ID)
		}
	}
	folder := filepath.Dir(s.inClone(s.manifestName()))
	if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder, and claims are kept in one of that name; move it away", folder)
	}
	return nil
}

// stageManifest writes the manifest outside the clone. A claim that follows HEAD will run beside it.
func (s saver) stageManifest() error {
	text, err := s.manifest.Bytes()
	if err != nil {
		return err
	}
	if len(s.outputs) > 0 {
		s.pending[s.manifestName()] = s.stagedManifest()
	}
	return os.WriteFile(s.stagedManifest(), text, 0o666)
}

func (s saver) stagedManifest() string { return filepath.Join(s.scratch.Dir, "manifest.json") }

// save writes all or nothing, and the manifest last.
func (s saver) save(context.Context) (err error) {
	text, err := os.ReadFile(s.stagedManifest())
	if err != nil {
		return err
	}
	manifest := s.inClone(s.manifestName())
	if err := errors.Join(s.refuseToOverwrite(), os.MkdirAll(filepath.Dir(manifest), 0o777)); err != nil {
		return err
	}
	if len(s.outputs) > 0 {
		folder := s.inClone(s.folderName())
		if err := os.Mkdir(folder, 0o777); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, snapshot.Remove(folder))
			}
		}()
		if err := snapshot.Copy(folder, s.pending[s.folderName()]); err != nil {
			return err
		}
	}
	for _, name := range s.newNames() {
		s.result.Written = append(s.result.Written, s.typed(name))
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
