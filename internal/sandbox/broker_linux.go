package sandbox

import (
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/proxy"
)

// A broker makes, for a command under Landlock, the calls that Landlock cannot judge. It works on
// its own copy of the arguments and its own handle of the file, so that nothing can be swapped
// between the check and the call.
type broker struct {
	proxy    netip.AddrPort
	allowed  proxy.Rules
	writable []string
	metadata map[uint32]metadataCall
	// names starts the server that notes the names looked up.
	names func() (netip.AddrPort, error)
	// own holds the inodes of the step's TCP listeners and the names of its abstract ones.
	own sync.Map
}

func newBroker(c stepPlan, grants []grant) *broker {
	b := &broker{
		proxy:    netip.AddrPortFrom(localhost, c.ProxyPort),
		allowed:  proxy.Rules{Allowed: c.Allowed},
		metadata: metadataCalls(),
		names:    sync.OnceValues(serveNames),
	}
	for _, g := range grants {
		if g.rights == rightsWrite {
			b.writable = append(b.writable, g.path)
		}
	}
	return b
}

func (b *broker) answer(c call) error {
	if m, ok := b.metadata[c.number]; ok {
		return b.changeMetadata(c, m)
	}
	if c.number == unix.SYS_IOCTL {
		return openTerminal(c)
	}
	socket, err := c.take(c.args[0])
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if c.number == unix.SYS_LISTEN {
		return b.listen(socket, int(int32(c.args[1])))
	}
	address, name, err := c.destination()
	switch {
	case err != nil:
		return err
	case address.IsValid():
		return b.connectTCP(socket, address)
	case name[0] == 0:
		if _, own := b.own.Load(abstractName(socket, name)); !own {
			return unix.ECONNREFUSED
		}
		return unix.Connect(socket, &unix.SockaddrUnix{Name: name})
	}
	return b.withOwnFile(c, unix.AT_FDCWD, name, true, func(handle string) error {
		return unix.Connect(socket, &unix.SockaddrUnix{Name: handle})
	})
}

// listen keeps a step's servers on the loopback, and remembers them as its own.
func (b *broker) listen(socket, backlog int) error {
	// unix.Getsockname would spell a path that starts with @ like an abstract name.
	var local struct {
		family uint16
		name   [126]byte
	}
	size := uint32(unsafe.Sizeof(local))
	if _, _, errno := unix.Syscall(unix.SYS_GETSOCKNAME, uintptr(socket), uintptr(unsafe.Pointer(&local)), uintptr(unsafe.Pointer(&size))); errno != 0 {
		return errno
	}
	if local.family == unix.AF_UNIX {
		b.own.Store(abstractName(socket, string(local.name[:size-2])), true)
		return unix.Listen(socket, backlog)
	}
	if device, _ := unix.GetsockoptString(socket, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != "lo" {
		if err := unix.BindToDevice(socket, "lo"); err != nil {
			return err
		}
	}
	var stat unix.Stat_t
	if err := unix.Fstat(socket, &stat); err != nil {
		return err
	}
	b.own.Store(uint32(stat.Ino), true)
	return unix.Listen(socket, backlog)
}

// abstractName includes the socket's type, since each type has names of its own.
func abstractName(socket int, name string) string {
	kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE)
	return strconv.Itoa(kind) + name
}

func (b *broker) connectTCP(socket int, asked netip.AddrPort) error {
	address := canonicalAddress(asked)
	switch {
	case address == b.proxy || b.allowed.Allows(proxy.At(address)):
	case address.Port() == dnsPort:
		names, err := b.names()
		if err != nil {
			return err
		}
		asked = names
	case address.Addr().IsLoopback() && b.servedByStep(address.Port()):
		ownServer.send(address.String())
	default:
		refused.send(address.String())
		return unix.ECONNREFUSED
	}
	return unix.Connect(socket, socketAddress(asked))
}

func (b *broker) servedByStep(port uint16) bool {
	listeners := listenersOn(port)
	return len(listeners) > 0 && !slices.ContainsFunc(listeners, func(inode uint32) bool {
		_, own := b.own.Load(inode)
		return !own
	})
}

// withOwnFile calls use with a path that stays bound to the file, if the step may write that file.
func (b *broker) withOwnFile(c call, dir int32, path string, follow bool, use func(handle string) error) error {
	fd, err := c.open(dir, path, follow)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	handle := "/proc/self/fd/" + strconv.Itoa(fd)
	place, err := os.Readlink(handle)
	if err != nil {
		return err
	}
	nameless := !strings.HasPrefix(place, "/") || strings.HasPrefix(place, "/memfd:")
	if !nameless && !slices.ContainsFunc(b.writable, func(dir string) bool { return within(place, dir) }) {
		return unix.EACCES
	}
	return use(handle)
}

func serveNames() (netip.AddrPort, error) {
	listener, err := net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(netip.AddrPortFrom(localhost, 0)))
	if err != nil {
		return netip.AddrPort{}, err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go answerStream(conn)
		}
	}()
	return canonicalAddress(listener.Addr().(*net.TCPAddr).AddrPort()), nil
}
