package sandbox

import "golang.org/x/sys/unix"

func olderMetadataCalls() map[uint32]metadataCall {
	return map[uint32]metadataCall{
		unix.SYS_CHMOD:     {change: changeMode, dir: unused, path: 0, value: 1, flags: unused},
		unix.SYS_CHOWN:     {change: changeOwner, dir: unused, path: 0, value: 1, flags: unused},
		unix.SYS_LCHOWN:    {change: changeOwner, dir: unused, path: 0, value: 1, flags: unused, noFollow: true},
		unix.SYS_UTIME:     {change: changeTimes(0), dir: unused, path: 0, value: 1, flags: unused},
		unix.SYS_UTIMES:    {change: changeTimes(1000), dir: unused, path: 0, value: 1, flags: unused},
		unix.SYS_FUTIMESAT: {change: changeTimes(1000), dir: 0, path: 1, value: 2, flags: unused},
	}
}
