package trace

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Supported says whether this system can trace at all.
const Supported = true

// A Watcher traces the steps of one run, one at a time. Its watches last from step to step, since
// setting them takes a walk through every folder, and giving them back takes the kernel some milliseconds.
type Watcher struct {
	roots []Root
	// queue is the inotify descriptor, or -1 if there is none.
	queue int
	// folders holds the watched folders by their watch, and inOrder as a walk by name meets them.
	folders map[int32]*folder
	inOrder []*folder
	// current says that folders holds every folder that there is, by its present name.
	current bool
	// lost says why the trace of this step is incomplete.
	lost   string
	buffer []byte
}

// NewWatcher returns a watcher that watches the roots.
func NewWatcher(roots ...Root) *Watcher {
	w := &Watcher{roots: slices.Clone(roots), queue: -1}
	_ = w.prepare() // Each step tries again, and reports the error.
	for i := range w.roots {
		w.roots[i].Folders = nil
	}
	return w
}

// Close gives back the watches. It waits some milliseconds for the kernel, so it is best run beside other work.
func (w *Watcher) Close() {
	if w.queue >= 0 {
		_ = unix.Close(w.queue)
		w.queue, w.current = -1, false
	}
}

// Start begins the trace of a step. Its end returns what was done in the roots meanwhile, by any
// process. A file counts when it is closed, so the step must have left no process behind by then.
func (w *Watcher) Start() (end func() *Files) {
	if err := w.prepare(); err != nil {
		return func() *Files { return &Files{Incomplete: err.Error()} }
	}
	began := time.Now().UnixNano()
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		w.follow(stop)
	}()
	return func() *Files {
		close(stop)
		<-stopped
		w.drain(true)
		return w.summarise(began)
	}
}

// prepare watches every folder, and discards the events of what recheck itself did since the last step.
func (w *Watcher) prepare() error {
	if w.queue < 0 {
		queue, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
		if errors.Is(err, unix.EMFILE) {
			return errors.New("this user has no inotify instance left (fs.inotify.max_user_instances)")
		} else if err != nil {
			return fmt.Errorf("inotify does not work here: %w", err)
		}
		w.queue, w.buffer = queue, make([]byte, 64<<10)
	}
	w.drain(false)
	if !w.current {
		if err := w.watchRoots(); err != nil {
			return err
		}
		w.drain(false)
		w.current = true
	}
	w.lost = ""
	return nil
}

// The queue is emptied at intervals, because a reader that waited on it would have to be woken
// for each event, at the command's cost. It holds 16,384 events unless the machine says otherwise.
const (
	shortestPause = 250 * time.Microsecond
	longestPause  = 4 * time.Millisecond
	manyEvents    = 1024
)

func (w *Watcher) follow(stop <-chan struct{}) {
	pause := longestPause
	timer := time.NewTimer(pause)
	defer timer.Stop()
	for {
		select {
		case <-stop:
			return
		case <-timer.C:
		}
		if w.drain(true) > manyEvents {
			pause = max(pause/4, shortestPause)
		} else {
			pause = min(pause*2, longestPause)
		}
		timer.Reset(pause)
	}
}

// drain empties the queue, and returns how many events it held.
func (w *Watcher) drain(record bool) (events int) {
	const longestEvent = unix.SizeofInotifyEvent + unix.NAME_MAX + 1
	for {
		n, err := unix.Read(w.queue, w.buffer)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case errors.Is(err, unix.EAGAIN):
			return events
		case err != nil:
			w.lose(os.NewSyscallError("reading inotify's queue", err).Error())
			return events
		}
		for rest := w.buffer[:n]; len(rest) > 0; events++ {
			watch, mask := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(rest[12:]))
			name, _, _ := bytes.Cut(rest[unix.SizeofInotifyEvent:end], []byte{0})
			w.handle(watch, mask, name, record)
			rest = rest[end:]
		}
		if n <= len(w.buffer)-longestEvent {
			return events
		}
	}
}

func (w *Watcher) handle(watch int32, mask uint32, name []byte, record bool) {
	switch {
	case mask&unix.IN_Q_OVERFLOW != 0:
		w.lose("files were opened faster than recheck could note them (fs.inotify.max_queued_events)")
	case mask&(unix.IN_IGNORED|unix.IN_MOVE_SELF) != 0, mask&unix.IN_ISDIR != 0 && mask&(arrived|departed) != 0:
		w.current = false
	}
	if in := w.folders[watch]; record && in != nil {
		in.note(mask, name)
	}
}

func (w *Watcher) lose(why string) { w.lost, w.current = cmp.Or(w.lost, why), false }
