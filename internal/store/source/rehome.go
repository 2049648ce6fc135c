package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// Rehome gives a copy of the working tree a .git of its own, if the clone keeps that elsewhere, as a
// submodule and a linked working tree do. The copied link would lead to nothing, or to the user's index.
func (c *Clone) Rehome(copied string) error {
	own := filepath.Join(copied, ".git")
	if info, err := os.Lstat(own); err != nil || info.IsDir() {
		return err
	}
	original, err := filepath.EvalSymlinks(c.gitDir)
	if err != nil {
		return err
	}
	if err := errors.Join(os.Remove(own), snapshot.Copy(own, original)); err != nil {
		return err
	}
	if c.common != c.gitDir {
		err = replaceFile(filepath.Join(own, "commondir"), c.common+"\n")
	} else {
		err = setWorkTree(own, copied)
	}
	if err != nil {
		return err
	}
	return filepath.WalkDir(copied, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.Name() != ".git":
			return err
		case entry.IsDir():
			return filepath.SkipDir
		}
		return c.rehomeSubmodule(copied, filepath.Dir(path), original)
	})
}

// rehomeSubmodule points a folder of the copy at the history that came along with the parent's.
func (c *Clone) rehomeSubmodule(copied, folder, parentGit string) error {
	name, err := filepath.Rel(copied, folder)
	sub := cloneAt(filepath.Join(c.Top, name))
	if err != nil || sub == nil {
		return err
	}
	gitDir, err := filepath.EvalSymlinks(sub.gitDir)
	if err != nil {
		return err
	}
	if below, err := filepath.Rel(parentGit, gitDir); err == nil && filepath.IsLocal(below) && sub.common == sub.gitDir {
		gitDir = filepath.Join(copied, ".git", below)
		return errors.Join(replaceFile(filepath.Join(folder, ".git"), "gitdir: "+gitDir+"\n"), setWorkTree(gitDir, folder))
	}
	return nil
}

// setWorkTree adds a setting, since the last one counts.
func setWorkTree(gitDir, top string) error {
	path := filepath.Join(gitDir, "config")
	config, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return replaceFile(path, fmt.Sprintf("%s\n[core]\n\tworktree = %s\n", config, quote(filepath.ToSlash(top))))
}

// replaceFile never writes through a symlink, which may lead back to the user's files.
func replaceFile(path, text string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}
