package snapshot

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

type folder struct{ path string }

// anywhere takes whole paths for names.
var anywhere = folder{}

func lstat(path string) (status, error) { return anywhere.lstat(path) }

func openFolder(path string) (folder, error) {
	_, err := os.Lstat(path)
	return folder{path}, err
}

func (folder) close() {}

func (f folder) pathOf(name string) string {
	if f.path == "" {
		return name
	}
	return join(f.path, name)
}

// names lists the folder, sorted.
func (f folder) names() ([]string, error) {
	entries, err := os.ReadDir(f.path)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// openEntry opens the entry itself, even a folder or a link, for its metadata.
func openEntry(path string, access uint32) (windows.Handle, error) {
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	wide, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	return windows.CreateFile(wide, access, shareAll, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
}

func (f folder) lstat(name string) (status, error) {
	path := f.pathOf(name)
	info, err := os.Lstat(path)
	if err != nil {
		return status{}, err
	}
	now := status{size: info.Size(), mtime: info.ModTime().UnixNano(), mode: info.Mode(), links: 1}
	if now.mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		// A junction is restored as a symlink to the same place, and never entered.
		if _, err := os.Readlink(path); err == nil {
			now.mode = fs.ModeSymlink | now.mode.Perm()
			return now, nil
		}
		now.mode &^= fs.ModeIrregular
	}
	handle, err := openEntry(path, 0)
	if err != nil {
		return status{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	defer windows.Close(handle)
	var identity windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &identity); err != nil {
		return status{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	now.inode = uint64(identity.FileIndexHigh)<<32 | uint64(identity.FileIndexLow)
	now.device, now.links = uint64(identity.VolumeSerialNumber), identity.NumberOfLinks
	return now, nil
}

func (f folder) setTime(name string, mtime int64) error {
	handle, err := openEntry(f.pathOf(name), windows.FILE_WRITE_ATTRIBUTES)
	if err == nil {
		defer windows.Close(handle)
		when := windows.NsecToFiletime(mtime)
		err = windows.SetFileTime(handle, nil, &when, &when)
	}
	if err != nil {
		return &fs.PathError{Op: "set the time of", Path: f.pathOf(name), Err: err}
	}
	return nil
}

func (f folder) create(name string, perm fs.FileMode) (io.WriteCloser, error) {
	return os.OpenFile(f.pathOf(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

func createSpecial(string, status) error { return errNotRecreated }

// Windows has no extended attributes that programs use.
func readAttributes(string) ([]attribute, error) { return nil, nil }

func writeAttributes(string, []attribute) error { return nil }
