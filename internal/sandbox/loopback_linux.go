package sandbox

import (
	"net"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/proxy"
)

const dnsPort = 53

var localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// openLoopback readies the network namespace. It has nothing but its own loopback, on which
// recheck serves the proxy and the ports of the machine's loopback that the user allowed.
func (c stepPlan) openLoopback() error {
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
