//go:build unix

package snapshot

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// isState tells attributes that programs set from labels that the system
// manages, which can be neither removed nor copied.
func isState(name string) bool {
	if runtime.GOOS == "darwin" {
		return !strings.HasPrefix(name, "com.apple.")
	}
	return strings.HasPrefix(name, "user.") || strings.HasPrefix(name, "trusted.overlay.") ||
		strings.HasPrefix(name, "system.posix_acl_") || name == "security.capability"
}

// readAttributes returns an entry's extended attributes, sorted by name.
func readAttributes(path string) ([]attribute, error) {
	list, err := readSized(func(into []byte) (int, error) { return unix.Llistxattr(path, into) })
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EPERM) { // as macOS says of a pipe
		return nil, nil
	} else if err != nil || list == "" {
		return nil, anywhere.failure("list the attributes of", path, err)
	}
	var found []attribute
	for _, name := range slices.Sorted(strings.SplitSeq(list, "\x00")) {
		if name == "" || !isState(name) {
			continue
		}
		value, err := readSized(func(into []byte) (int, error) { return unix.Lgetxattr(path, name, into) })
		if err != nil {
			return nil, anywhere.failure("read an attribute of", path, err)
		}
		found = append(found, attribute{name, value})
	}
	return found, nil
}

func readSized(read func(into []byte) (int, error)) (string, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return "", err
	}
	buffer := make([]byte, size)
	size, err = read(buffer)
	if err != nil {
		return "", err
	}
	return string(buffer[:size]), nil
}

// writeAttributes leaves an entry with exactly these attributes, if its disk has any.
func writeAttributes(path string, want []attribute) error {
	have, err := readAttributes(path)
	if err != nil {
		return err
	}
	for _, a := range have {
		if slices.Contains(want, a) {
			continue
		}
		if err := unix.Lremovexattr(path, a.name); err != nil {
			return anywhere.failure("remove an attribute of", path, err)
		}
	}
	for _, a := range want {
		if slices.Contains(have, a) {
			continue
		}
		if err := unix.Lsetxattr(path, a.name, []byte(a.value), 0); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return anywhere.failure("set an attribute of", path, err)
		}
	}
	return nil
}
