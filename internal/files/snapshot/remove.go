package snapshot

import (
	"os"
	"path/filepath"
)

// Remove deletes path and all below it, read-only folders included. It follows
// no symlink, and an absent path is no error.
func Remove(path string) error {
	err := os.RemoveAll(path)
	if err == nil {
		return nil
	}
	parent, openErr := os.OpenRoot(filepath.Dir(path))
	if openErr != nil {
		return err
	}
	unlockFolders(parent, filepath.Base(path))
	parent.Close()
	return os.RemoveAll(path)
}

// unlockFolders does what it can; what it cannot shows when removal fails.
// Files keep their modes, since one may be a hard link to a file elsewhere.
func unlockFolders(parent *os.Root, name string) {
	if info, err := parent.Lstat(name); err != nil || !info.IsDir() {
		return
	}
	// Root.Chmod cannot open a folder that has no permissions on every system.
	if parent.Chmod(name, 0o700) != nil {
		_ = os.Chmod(filepath.Join(parent.Name(), name), 0o700)
	}
	root, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer root.Close()
	dir, err := root.Open(".")
	if err != nil {
		return
	}
	names, _ := dir.Readdirnames(-1)
	dir.Close()
	for _, name := range names {
		unlockFolders(root, name)
	}
}
