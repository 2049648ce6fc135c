package proxy

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// An Endpoint is a host, by name or address, and a port. Port 0 stands for any.
type Endpoint struct {
	Host string
	Port uint16
}

// ParseEndpoint reads HOST:PORT.
func ParseEndpoint(text string) (Endpoint, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil || !validHost(normalHost(host)) {
		return Endpoint{}, fmt.Errorf("%q is not HOST:PORT, such as example.org:443 or [::1]:8080", text)
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return Endpoint{}, fmt.Errorf("%q has no port from 1 to 65535", text)
	}
	return Endpoint{normalHost(host), uint16(number)}, nil
}

// Declared reads the entries of needs.network, which may leave out the port.
func Declared(entries []string) []Endpoint {
	endpoints := make([]Endpoint, len(entries))
	for i, entry := range entries {
		var err error
		endpoints[i], err = ParseEndpoint(entry)
		if err != nil {
			endpoints[i] = Endpoint{Host: normalHost(strings.Trim(entry, "[]"))}
		}
	}
	return endpoints
}

// At returns the endpoint of an address.
func At(address netip.AddrPort) Endpoint {
	return Endpoint{address.Addr().Unmap().String(), address.Port()}
}

func (e Endpoint) String() string {
	if e.Port == 0 {
		return e.Host
	}
	return net.JoinHostPort(e.Host, strconv.Itoa(int(e.Port)))
}

// Loopback reports whether the endpoint plainly names this machine.
func (e Endpoint) Loopback() bool {
	address, err := netip.ParseAddr(e.Host)
	return e.Host == "localhost" || err == nil && address.IsLoopback()
}

// covers treats the three usual names of this machine as one, since clients pick among them.
func (e Endpoint) covers(other Endpoint) bool {
	local := []string{"localhost", "127.0.0.1", "::1"}
	sameHost := e.Host == other.Host || slices.Contains(local, e.Host) && slices.Contains(local, other.Host)
	return sameHost && (e.Port == 0 || e.Port == other.Port)
}

func normalHost(host string) string {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String()
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// validHost also refuses numbers such as 0x7f.1, which some resolvers read as an address.
func validHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Zone() == ""
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	numeric := strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
	return !numeric && len(host) <= 253 && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")

	// notPublic adds to what netip calls private, loopback, link-local or multicast.
	notPublic = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),        // this network
		netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT, and many VPNs
		netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
		netip.MustParsePrefix("192.0.0.0/24"),     // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),     // documentation
		netip.MustParsePrefix("198.18.0.0/15"),    // benchmarking
		netip.MustParsePrefix("198.51.100.0/24"),  // documentation
		netip.MustParsePrefix("203.0.113.0/24"),   // documentation
		netip.MustParsePrefix("240.0.0.0/4"),      // reserved
		netip.MustParsePrefix("2001::/23"),        // protocol assignments, Teredo among them
		netip.MustParsePrefix("2001:db8::/32"),    // documentation
		netip.MustParsePrefix("2002::/16"),        // 6to4, which wraps any IPv4 address
	}
)

// Public reports whether an address belongs to the public Internet.
func Public(address netip.Addr) bool {
	address = address.Unmap()
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	if !address.IsGlobalUnicast() || address.IsPrivate() || address.Is6() && !globalIPv6.Contains(address) {
		return false
	}
	return !slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(address) })
}

// ownAddress finds a public address of this machine, by which its services skip its firewall.
func ownAddress(address netip.Addr) bool {
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(address.AsSlice())
	})
}
