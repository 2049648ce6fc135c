package reflink

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func clone(dst, src string) error {
	if err := unix.Clonefile(src, dst, unix.CLONE_NOFOLLOW|unix.CLONE_NOOWNERCOPY); err != nil {
		return err
	}
	// A clone comes with the mode and times of its source.
	if err := errors.Join(os.Chmod(dst, 0o644), os.Chtimes(dst, time.Now(), time.Now())); err != nil {
		return errors.Join(err, os.Remove(dst))
	}
	return nil
}
