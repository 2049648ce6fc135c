//go:build unix

package process

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const (
	pathSeparators = "/"
	defaultPath    = "/usr/bin:/bin"
)

func executable(path string, _ []string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", errors.Unwrap(err)
	case info.IsDir():
		return "", errors.New("it is a folder")
	case unix.Access(path, unix.X_OK) != nil:
		return "", ErrNotExecutable
	}
	return path, nil
}
