package locked

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// matchSourceTime gives a Python source the time that its compiled file remembers. micromamba
// does not keep files' times, so Python would take what the packages compiled for stale. It cannot
// save a new one in a read-only environment, and would compile every module again in every run.
// A source of another size was rewritten by the installer, and stays as it is.
func matchSourceTime(compiled string) {
	folder, name := filepath.Split(compiled)
	parts := strings.Split(name, ".")
	if filepath.Base(folder) != "__pycache__" || len(parts) != 3 || parts[2] != "pyc" {
		return
	}
	file, err := os.Open(compiled)
	if err != nil {
		return
	}
	defer file.Close()
	var header [4]uint32
	if binary.Read(file, binary.LittleEndian, &header) != nil {
		return
	}
	// From Python 3.7 on, flags follow the magic number. Any flag means that a hash replaces the time.
	const firstWithFlags = 3392
	modified, size := header[1], header[2]
	if uint16(header[0]) >= firstWithFlags {
		if header[1] != 0 {
			return
		}
		modified, size = header[2], header[3]
	}
	source := filepath.Join(folder, "..", parts[0]+".py")
	if info, err := os.Lstat(source); err == nil && info.Mode().IsRegular() && info.Size() == int64(size) {
		_ = os.Chtimes(source, time.Time{}, time.Unix(int64(modified), 0)) // at worst the module is slow to load
	}
}
