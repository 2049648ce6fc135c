package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	arrived  = unix.IN_CREATE | unix.IN_MOVED_TO
	departed = unix.IN_DELETE | unix.IN_MOVED_FROM
	// Closing a file makes one event, which says whether it was open for writing. Only IN_MODIFY says that it
	// was written, and the kernel folds a run of those into one. Watching reads would cost an event for each.
	watched = unix.IN_CLOSE | unix.IN_MODIFY | arrived | departed | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
)

// watchRoots watches each folder that there is now. One that a step makes needs no watch
// during that step, since all that it holds afterwards is the step's own work.
func (w *Watcher) watchRoots() error {
	before := w.folders
	w.folders, w.inOrder = make(map[int32]*folder, len(before)), nil
	for _, root := range w.roots {
		if err := w.watchRoot(root); err != nil {
			return err
		}
	}
	for watch := range before {
		if w.folders[watch] == nil {
			_, _ = unix.InotifyRmWatch(w.queue, uint32(watch)) // The watch of a removed folder is gone already.
		}
	}
	return nil
}

func (w *Watcher) watchRoot(root Root) error {
	if root.Folders == nil {
		return w.watchTree(&folder{dir: root.Dir, name: root.Name})
	}
	for _, name := range root.Folders {
		f := &folder{dir: path.Join(root.Dir, name), name: path.Join(root.Name, name), inGit: strings.Contains("/"+name+"/", "/"+gitFolder+"/")}
		if err := w.watch(f); err != nil {
			return f.explain(err)
		}
	}
	return nil
}

func (f *folder) explain(err error) error {
	if errors.Is(err, unix.ENOSPC) {
		return errors.New("there are more folders than this user may watch (fs.inotify.max_user_watches)")
	}
	return fmt.Errorf("the folder %s cannot be watched: %w", f.name, withoutPath(err))
}

func (w *Watcher) watchTree(top *folder) error {
	entries, err := top.list()
	if err == nil {
		err = w.watch(top)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil
	} else if err != nil {
		return top.explain(err)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if err := w.watchTree(top.child(entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (w *Watcher) watch(f *folder) error {
	watch, err := unix.InotifyAddWatch(w.queue, f.dir, watched)
	if err == nil {
		w.folders[int32(watch)] = f
		w.inOrder = append(w.inOrder, f)
	}
	return err
}

func (f *folder) child(name string) *folder {
	return &folder{dir: f.dir + "/" + name, name: path.Join(f.name, name), inGit: f.inGit || name == gitFolder}
}

// withoutPath keeps the run's own place on disk out of a message.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
