package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// hostRoot is where the machine's own files are while the view is built. It is gone afterwards.
const hostRoot = "/.host"

// enterView replaces the root of this mount namespace with one that holds only what the rules
// name. The rules are settled.
func enterView(rules []rule) error {
	defer unix.Umask(unix.Umask(0o022))
	if err := pivotToEmptyRoot(); err != nil {
		return err
	}
	if err := mountProc(); err != nil {
		return err
	}
	if err := mountDev(); err != nil {
		return err
	}
	sealed := []string{"/", "/dev"}
	for _, r := range rules {
		scaffold, err := r.mount()
		if err != nil {
			return err
		}
		if scaffold {
			sealed = append(sealed, r.Path)
		}
	}
	if err := unix.Unmount(hostRoot, unix.MNT_DETACH); err != nil {
		return fmt.Errorf("unmount: %w", err)
	}
	if err := os.Remove(hostRoot); err != nil {
		return err
	}
	for _, path := range sealed {
		if err := remount(path, unix.MS_RDONLY); err != nil {
			return err
		}
	}
	return nil
}

func pivotToEmptyRoot() error {
	// Any folder serves as the stage, since the pivot uncovers it again.
	const stage = "/etc"
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := mount("tmpfs", stage, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return err
	}
	if err := os.Mkdir(stage+hostRoot, 0o700); err != nil {
		return err
	}
	if err := unix.PivotRoot(stage, stage+hostRoot); err != nil {
		return fmt.Errorf("pivot_root: %w", err)
	}
	return os.Chdir("/")
}

// mount reports whether it made an empty folder, which stays writable for the mounts below it.
func (r rule) mount() (scaffold bool, err error) {
	// Device files work only where the user or the sandbox put them.
	var limits uintptr = unix.MS_NOSUID | unix.MS_NODEV
	if within(r.Path, "/dev") {
		limits = unix.MS_NOSUID
	}
	switch r.Access {
	case linked:
		if err := makeMountPoint(filepath.Dir(r.Path), true); err != nil {
			return false, err
		}
		if err := os.Symlink(r.Source, r.Path); !errors.Is(err, fs.ErrExist) {
			return false, err
		}
		return false, nil
	case readable, granted:
		return false, bind(hostRoot+r.Path, r.Path, limits|unix.MS_RDONLY)
	case writable:
		return false, bind(hostRoot+r.Path, r.Path, limits)
	case private:
		return false, bind(hostRoot+r.Source, r.Path, limits)
	case grafted:
		return false, bind(hostRoot+r.Source, r.Path, limits|unix.MS_RDONLY)
	case layered:
		return false, mountNew("overlay", r.Path, limits, r.Source)
	}
	if info, err := os.Lstat(r.Path); err == nil && !info.IsDir() {
		return false, bind("/dev/null", r.Path, unix.MS_RDONLY|unix.MS_NODEV)
	}
	return true, mountNew("tmpfs", r.Path, limits, "mode=755")
}

func mountProc() error {
	if err := mountNew("proc", "/proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	// A further user namespace would bring back the right to mount, and much of the kernel with it.
	if err := os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0); err != nil {
		return err
	}
	if os.Geteuid() != 0 {
		return nil
	}
	// Root owns the kernel's files here, and could write or chmod them with no capability.
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if _, notPid := strconv.Atoi(entry.Name()); notPid == nil || entry.Type()&fs.ModeSymlink != 0 {
			continue
		}
		path := "/proc/" + entry.Name()
		source := path
		if info, err := entry.Info(); err == nil && !entry.IsDir() && info.Mode()&0o004 == 0 {
			source = hostRoot + "/dev/null"
		}
		if err := bindOnto(source, path, unix.MS_RDONLY|unix.MS_NODEV); err != nil {
			return err
		}
	}
	return err
}

var plainDevices = []string{"null", "zero", "full", "random", "urandom", "tty"}

func mountDev() error {
	if err := mountNew("tmpfs", "/dev", unix.MS_NOSUID|unix.MS_NOEXEC, "mode=755"); err != nil {
		return err
	}
	for _, name := range append(gpuDevices(hostRoot+"/dev"), plainDevices...) {
		// A read-only mount still lets a device be written, but not its mode or owner be changed.
		if err := bind(hostRoot+"/dev/"+name, "/dev/"+name, unix.MS_RDONLY); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(
		mountNew("tmpfs", "/dev/shm", unix.MS_NOSUID|unix.MS_NODEV, "mode=1777"),
		mountNew("devpts", "/dev/pts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620"),
		os.Symlink("pts/ptmx", "/dev/ptmx"),
		os.Symlink("/proc/self/fd", "/dev/fd"),
		os.Symlink("/proc/self/fd/0", "/dev/stdin"),
		os.Symlink("/proc/self/fd/1", "/dev/stdout"),
		os.Symlink("/proc/self/fd/2", "/dev/stderr"),
	)
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}

func mountNew(kind, target string, flags uintptr, options string) error {
	if err := makeMountPoint(target, true); err != nil {
		return err
	}
	return mount(kind, target, kind, flags, options)
}

func bind(source, target string, limits uintptr) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return fmt.Errorf("%s has become a symlink", target)
	}
	if err := makeMountPoint(target, info.IsDir()); err != nil {
		return err
	}
	return bindOnto(source, target, limits)
}

func bindOnto(source, target string, limits uintptr) error {
	if err := mount(source, target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	// The attributes that we set have the same bits as the older flags.
	if unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: uint64(limits)}) == nil {
		return nil
	}
	return remountTree(target, limits)
}

// remountTree does the work of mount_setattr before Linux 5.12.
func remountTree(top string, limits uintptr) error {
	table, err := os.ReadFile("/proc/self/mountinfo")
	if err != nil {
		return err
	}
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		path := unescape.Replace(strings.Fields(line)[4])
		if !within(path, top) {
			continue
		}
		// What the supervisor cannot reach, the command cannot either.
		if err := remount(path, limits); err != nil && (path == top || !errors.Is(err, unix.EACCES) && !errors.Is(err, unix.ENOENT)) {
			return err
		}
	}
	return nil
}

// remount repeats the mount's present limits, which a user namespace may not lift.
func remount(path string, limits uintptr) error {
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return fmt.Errorf("statfs %s: %w", path, err)
	}
	present := uintptr(stat.Flags) & (unix.MS_RDONLY | unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	return mount("", path, "", unix.MS_REMOUNT|unix.MS_BIND|present|limits, "")
}

// makeMountPoint follows no symlink, since an earlier step may have left one to lead it astray.
func makeMountPoint(path string, folder bool) error {
	if path == "/" {
		return nil
	}
	if err := makeMountPoint(filepath.Dir(path), true); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	switch {
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%s has become a symlink", path)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case folder:
		return os.Mkdir(path, 0o755)
	}
	return os.WriteFile(path, nil, 0o644)
}
