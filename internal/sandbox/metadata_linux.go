package sandbox

import (
	"encoding/binary"
	"maps"

	"golang.org/x/sys/unix"
)

// A metadataCall describes a system call that changes a file's mode, owner or times, which
// Landlock allows everywhere. Its numbers are positions among the arguments.
type metadataCall struct {
	change                  change
	dir, path, value, flags int
	noFollow                bool
}

// unused marks an argument that a call does not have.
const unused = -1

// A change applies the arguments from value on to the file that handle is bound to.
type change func(c call, value []uint64, handle string) error

func metadataCalls() map[uint32]metadataCall {
	calls := map[uint32]metadataCall{
		unix.SYS_FCHMOD:    {change: changeMode, dir: 0, path: unused, value: 1, flags: unused},
		unix.SYS_FCHMODAT:  {change: changeMode, dir: 0, path: 1, value: 2, flags: unused},
		unix.SYS_FCHMODAT2: {change: changeMode, dir: 0, path: 1, value: 2, flags: 3},
		unix.SYS_FCHOWN:    {change: changeOwner, dir: 0, path: unused, value: 1, flags: unused},
		unix.SYS_FCHOWNAT:  {change: changeOwner, dir: 0, path: 1, value: 2, flags: 4},
		unix.SYS_UTIMENSAT: {change: changeTimes(1), dir: 0, path: 1, value: 2, flags: 3},
	}
	maps.Copy(calls, olderMetadataCalls())
	return calls
}

func (b *broker) changeMetadata(c call, m metadataCall) error {
	dir, path, flags := int32(unix.AT_FDCWD), "", uint64(0)
	if m.dir != unused {
		dir = int32(c.args[m.dir])
	}
	if m.flags != unused {
		flags = c.args[m.flags]
	}
	if m.path != unused && c.args[m.path] != 0 {
		var err error
		path, err = c.readPath(c.args[m.path])
		if err != nil {
			return err
		}
		if path == "" && flags&unix.AT_EMPTY_PATH == 0 {
			return unix.ENOENT
		}
	}
	follow := !m.noFollow && flags&unix.AT_SYMLINK_NOFOLLOW == 0
	return b.withOwnFile(c, dir, path, follow, func(handle string) error {
		return m.change(c, c.args[m.value:], handle)
	})
}

func changeMode(_ call, value []uint64, handle string) error {
	return unix.Chmod(handle, uint32(value[0]))
}

func changeOwner(_ call, value []uint64, handle string) error {
	return unix.Chown(handle, int(int32(value[0])), int(int32(value[1])))
}

// changeTimes reads two times, each seconds and then a fraction in units of so many nanoseconds.
// With unit 0 they are seconds alone.
func changeTimes(unit int64) change {
	return func(c call, value []uint64, handle string) error {
		if value[0] == 0 {
			return unix.UtimesNano(handle, nil)
		}
		size := 16
		if unit == 0 {
			size = 8
		}
		raw, err := c.read(value[0], 2*size)
		if err != nil {
			return err
		}
		var words [4]int64
		for i := range 2 {
			words[2*i] = int64(binary.NativeEndian.Uint64(raw[i*size:]))
			words[2*i+1] = int64(binary.NativeEndian.Uint64(raw[i*size+size-8:])) * unit
		}
		times := make([]unix.Timespec, 2)
		spelled, _ := binary.Append(nil, binary.NativeEndian, words) // Fixed sizes cannot fail.
		if _, err := binary.Decode(spelled, binary.NativeEndian, times); err != nil {
			return err
		}
		return unix.UtimesNano(handle, times)
	}
}
