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
	// Closing a file makes one event, which says whether it was open for writing. Opening does not
	// say that, and watching reads and writes would cost the command an event for each.
	watched = unix.IN_CLOSE | arrived | departed | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
)

// watchRoots watches each folder that there is now. One that a step makes needs no watch
// during that step, since all that it holds afterwards is the step's own work.
func (t *Tracer) watchRoots() error {
	before := t.folders
	t.folders, t.inOrder = make(map[int32]*folder, len(before)), nil
	for _, root := range t.roots {
		if err := t.watchRoot(root); err != nil {
			return err
		}
	}
	for watch := range before {
		if t.folders[watch] == nil {
			_, _ = unix.InotifyRmWatch(t.queue, uint32(watch)) // The watch of a removed folder is gone already.
		}
	}
	return nil
}

func (t *Tracer) watchRoot(root Root) error {
	if root.Folders == nil {
		return t.watchTree(&folder{dir: root.Dir, name: root.Name})
	}
	for _, name := range root.Folders {
		f := &folder{dir: path.Join(root.Dir, name), name: path.Join(root.Name, name), inGit: strings.Contains("/"+name+"/", "/"+gitFolder+"/")}
		if err := t.watch(f); err != nil {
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

func (t *Tracer) watchTree(top *folder) error {
	entries, err := top.list()
	if err == nil {
		err = t.watch(top)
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
		if err := t.watchTree(top.child(entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tracer) watch(f *folder) error {
	watch, err := unix.InotifyAddWatch(t.queue, f.dir, watched)
	if err == nil {
		t.folders[int32(watch)] = f
		t.inOrder = append(t.inOrder, f)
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
