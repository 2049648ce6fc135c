//go:build linux && !amd64 && !arm64

package trace

import "errors"

// On other processors a command cannot be given the filter, so it is not traced by process.

const sysFstatat = 0

var callInstruction []byte

func ownCalls() map[uint32]call { return nil }

type registers struct{}

func (*registers) get(int) error                 { return errors.ErrUnsupported }
func (*registers) set(int) error                 { return errors.ErrUnsupported }
func (*registers) PC() uint64                    { return 0 }
func (*registers) stack() uint64                 { return 0 }
func (*registers) result() int64                 { return 0 }
func (*registers) prepareCall(_, _, _, _ uint64) {}
