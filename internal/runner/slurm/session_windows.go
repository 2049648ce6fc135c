package slurm

import "syscall"

// ownSession keeps the console's Ctrl-C from a child.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
