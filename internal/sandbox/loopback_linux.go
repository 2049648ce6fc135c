package sandbox

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/proxy"
)

const dnsPort = 53

var localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// openLoopback readies the network namespace. It has nothing but its own loopback, on which
// recheck serves the proxy and the ports of the machine's loopback that the user allowed.
func (c cell) openLoopback() error {
	if err := bringUp("lo"); err != nil {
		return err
	}
	if err := handOver(netip.AddrPortFrom(localhost, c.ProxyPort)); err != nil {
		return err
	}
	for _, allowed := range c.Allowed {
		for _, address := range loopbackAddresses(allowed) {
			// The port may have been named twice, and IPv6 may be off.
			_ = handOver(netip.AddrPortFrom(address, allowed.Port))
		}
	}
	names, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(localhost, dnsPort)))
	if err == nil {
		go answerDatagrams(names)
	}
	return err
}

func loopbackAddresses(e proxy.Endpoint) []netip.Addr {
	address, err := netip.ParseAddr(e.Host)
	switch {
	case !e.Loopback():
		return nil
	case err != nil || address == localhost || address.Is6():
		return []netip.Addr{localhost, netip.IPv6Loopback()}
	}
	return []netip.Addr{address}
}

func bringUp(device string) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq(device)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// handOver listens inside the namespace, and gives the listener to recheck outside.
func handOver(address netip.AddrPort) error {
	family := unix.AF_INET
	if address.Addr().Is6() {
		family = unix.AF_INET6
	}
	socket, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if err := unix.Bind(socket, socketAddress(address)); err != nil {
		return err
	}
	if err := unix.Listen(socket, unix.SOMAXCONN); err != nil {
		return err
	}
	listening.send(address.String(), socket)
	return nil
}

func socketAddress(address netip.AddrPort) unix.Sockaddr {
	if address.Addr().Is4() {
		return &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	return &unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())}
}

// listenersOn returns the inodes of the TCP sockets that listen on a port, in this network namespace.
func listenersOn(port uint16) []string {
	const stateListen = "0A"
	var inodes []string
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			fields := strings.Fields(line)
			if len(fields) > 9 && fields[3] == stateListen && strings.HasSuffix(fields[1], fmt.Sprintf(":%04X", port)) {
				inodes = append(inodes, fields[9])
			}
		}
	}
	return inodes
}

func answerDatagrams(conn *net.UDPConn) {
	query := make([]byte, 1500)
	for {
		n, client, err := conn.ReadFromUDPAddrPort(query)
		if err != nil {
			return
		}
		if answer := denyName(query[:n]); answer != nil {
			_, _ = conn.WriteToUDPAddrPort(answer, client) // The client may be gone.
		}
	}
}

func answerStream(conn net.Conn) {
	defer conn.Close()
	for {
		var size uint16
		if binary.Read(conn, binary.BigEndian, &size) != nil {
			return
		}
		query := make([]byte, size)
		if _, err := io.ReadFull(conn, query); err != nil {
			return
		}
		answer := denyName(query)
		if _, err := conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...)); err != nil {
			return
		}
	}
}

// denyName reports the host that a DNS query asks for, and answers that there is none. It is how
// a program that goes around the proxy comes to be reported by the name it wanted.
func denyName(query []byte) []byte {
	name, answer := readQuery(query)
	if name != "" {
		lookedUp.send(name)
	}
	return answer
}

// readQuery returns a name only if the query is for its address, and no answer if it is malformed.
func readQuery(query []byte) (name string, noSuchName []byte) {
	const headerSize, typeA, typeAAAA = 12, 1, 28
	var labels []string
	at := headerSize
	for at < len(query) && query[at] != 0 && at+1+int(query[at]) <= len(query) {
		labels = append(labels, string(query[at+1:at+1+int(query[at])]))
		at += 1 + int(query[at])
	}
	if at+5 > len(query) || query[at] != 0 {
		return "", nil
	}
	if kind := binary.BigEndian.Uint16(query[at+1:]); kind == typeA || kind == typeAAAA {
		name = strings.ToLower(strings.Join(labels, "."))
	}
	header := []byte{query[0], query[1], 0x81, 0x83, 0, 1, 0, 0, 0, 0, 0, 0}
	return name, append(header, query[headerSize:at+5]...)
}
