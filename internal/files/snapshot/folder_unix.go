//go:build unix

package snapshot

import (
	"errors"
	"io"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"
)

// folder is an open folder. Calls relative to it skip the walk down its path,
// which is most of what an lstat costs.
type folder struct {
	fd   int
	path string
}

// anywhere takes whole paths for names.
var anywhere = folder{fd: unix.AT_FDCWD}

func lstat(path string) (status, error) { return anywhere.lstat(path) }

// retry repeats a call that a signal cut short, as network file systems allow.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func openFolder(path string) (folder, error) {
	f := folder{path: path}
	err := retry(func() (err error) {
		f.fd, err = unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		return err
	})
	return f, anywhere.failure("open", path, err)
}

func (f folder) close() { _ = unix.Close(f.fd) }

func (f folder) pathOf(name string) string {
	if f.path == "" {
		return name
	}
	return join(f.path, name)
}

func (f folder) failure(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: f.pathOf(name), Err: err}
}

// names lists the folder, sorted.
func (f folder) names() ([]string, error) {
	buffer := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	var names []string
	for {
		var n int
		err := retry(func() (err error) {
			n, err = unix.ReadDirent(f.fd, buffer[:])
			return err
		})
		if err != nil || n == 0 {
			slices.Sort(names)
			return names, f.failure("list", ".", err)
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}

var fileTypes = [16]fs.FileMode{
	unix.S_IFDIR >> 12:  fs.ModeDir,
	unix.S_IFLNK >> 12:  fs.ModeSymlink,
	unix.S_IFIFO >> 12:  fs.ModeNamedPipe,
	unix.S_IFSOCK >> 12: fs.ModeSocket,
	unix.S_IFBLK >> 12:  fs.ModeDevice,
	unix.S_IFCHR >> 12:  fs.ModeDevice | fs.ModeCharDevice,
}

//nolint:unconvert // the fields' types differ between systems
func (f folder) lstat(name string) (status, error) {
	var st unix.Stat_t
	if err := retry(func() error { return unix.Fstatat(f.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
		return status{}, f.failure("lstat", name, err)
	}
	now := status{
		size: st.Size, mtime: st.Mtim.Nano(), ctime: st.Ctim.Nano(),
		inode: st.Ino, device: uint64(st.Dev),
		mode:  fileTypes[st.Mode>>12&15] | fs.FileMode(st.Mode&0o777),
		links: uint32(st.Nlink), owner: st.Uid, group: st.Gid,
	}
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if st.Mode&(unix.S_ISVTX<<i) != 0 {
			now.mode |= bit
		}
	}
	if now.mode&fs.ModeDevice != 0 {
		now.rdev = uint64(st.Rdev)
	}
	return now, nil
}

func (f folder) setTime(name string, mtime int64) error {
	times := []unix.Timespec{unix.NsecToTimespec(mtime), unix.NsecToTimespec(mtime)}
	return f.failure("set the time of", name, retry(func() error {
		return unix.UtimesNanoAt(f.fd, name, times, unix.AT_SYMLINK_NOFOLLOW)
	}))
}

func (f folder) create(name string, perm fs.FileMode) (io.WriteCloser, error) {
	var fd int
	err := retry(func() (err error) {
		fd, err = unix.Openat(f.fd, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, uint32(perm))
		return err
	})
	return descriptor(fd), f.failure("create", name, err)
}

// descriptor is a file being written, without the system calls that an os.File
// spends on finding that it cannot be polled.
type descriptor int

func (d descriptor) Write(p []byte) (int, error) {
	done := 0
	for done < len(p) {
		n, err := unix.Write(int(d), p[done:])
		if err != nil && !errors.Is(err, unix.EINTR) {
			return done, err
		}
		done += max(n, 0)
	}
	return done, nil
}

func (d descriptor) Close() error { return unix.Close(int(d)) }

func createSpecial(path string, want status) error {
	if want.mode.Type() == fs.ModeNamedPipe {
		return anywhere.failure("mkfifo", path, unix.Mkfifo(path, 0o600))
	}
	kind := uint32(slices.Index(fileTypes[:], want.mode.Type())) << 12
	err := unix.Mknod(path, kind|0o600, int(want.rdev))
	if err != nil && want.mode.Type() == fs.ModeSocket {
		return errNotRecreated
	}
	return anywhere.failure("mknod", path, err)
}
