package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const stateListen = 10

// listenersOn returns the inodes of the TCP sockets that listen on a port, in this network namespace.
func listenersOn(port uint16) []uint32 {
	v4, err4 := diagnoseListeners(unix.AF_INET, port)
	v6, err6 := diagnoseListeners(unix.AF_INET6, port)
	if err4 != nil || err6 != nil {
		return listListeners(port)
	}
	return append(v4, v6...)
}

// diagnoseListeners asks sock_diag, which not every kernel has.
func diagnoseListeners(family uint8, port uint16) (inodes []uint32, err error) {
	// Where the port and the inode lie in an inet_diag_msg.
	const portAt, inodeAt = 4, 68
	request := struct {
		unix.NlMsghdr
		Family, Protocol uint8
		_                uint16
		States           uint32
		_                [48]byte
	}{Family: family, Protocol: unix.IPPROTO_TCP, States: 1 << stateListen}
	request.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}

	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), "sock_diag")
	defer socket.Close()
	if err := binary.Write(socket, binary.NativeEndian, request); err != nil {
		return nil, err
	}
	for buffer := make([]byte, 8<<10); ; {
		n, err := socket.Read(buffer)
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			switch {
			case m.Header.Type == unix.NLMSG_DONE && strings.Trim(string(m.Data), "\x00") == "":
				return inodes, nil
			case m.Header.Type != unix.SOCK_DIAG_BY_FAMILY || len(m.Data) < inodeAt+4:
				return nil, errors.ErrUnsupported
			case binary.BigEndian.Uint16(m.Data[portAt:]) == port:
				inodes = append(inodes, binary.NativeEndian.Uint32(m.Data[inodeAt:]))
			}
		}
	}
}

// listListeners reads /proc, which takes milliseconds because it walks every connection's slot.
func listListeners(port uint16) (inodes []uint32) {
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			fields := strings.Fields(line)
			if len(fields) > 9 && fields[3] == fmt.Sprintf("%02X", stateListen) && strings.HasSuffix(fields[1], fmt.Sprintf(":%04X", port)) {
				inode, _ := strconv.ParseUint(fields[9], 10, 32) // Zero is nobody's.
				inodes = append(inodes, uint32(inode))
			}
		}
	}
	return inodes
}
