// Package proxy decides which hosts a claim may reach, and carries its connections to them.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Rules say where connections may go.
type Rules struct {
	// Declared hosts come from the manifest, and are reached only at public addresses.
	Declared []Endpoint
	// Allowed endpoints come from the user, and are reached wherever they are.
	Allowed []Endpoint
	// AnyPublic opens every public host.
	AnyPublic bool
	// Resolve looks a name up; nil means the system's resolver.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
}

// A Reason says why a connection was not made.
type Reason string

// The reasons for a Refusal.
const (
	Undeclared  Reason = "undeclared"  // not in needs.network
	Private     Reason = "private"     // a loopback, link-local or private address
	Unproxied   Reason = "unproxied"   // allowed, but the program went around the proxy
	Unreachable Reason = "unreachable" // allowed, but it could not be reached from here
)

// A Refusal is a connection that was not made. It is also an error.
type Refusal struct {
	// Host is HOST:PORT, or only the name if the program got no further than looking it up.
	Host   string `json:"host"`
	Reason Reason `json:"reason"`
	Detail string `json:"detail,omitempty"`
	// Times counts the attempts of one step.
	Times int `json:"times"`
}

func (r Refusal) Error() string {
	flag := "--allow-host " + r.Host
	if _, err := ParseEndpoint(r.Host); err != nil {
		flag += ":PORT"
	}
	switch r.Reason {
	case Undeclared:
		return fmt.Sprintf("the connection to %s was refused, as needs.network does not declare it; %s allows it", r.Host, flag)
	case Private:
		return fmt.Sprintf("the connection to %s was refused, as it is a loopback, link-local or private address; %s allows it", r.Host, flag)
	case Unproxied:
		return fmt.Sprintf("the connection to %s was refused, as the program did not use the proxy in HTTPS_PROXY, "+
			"which needs.network and --allow-host open; --sandbox=off lets it connect directly", r.Host)
	}
	return fmt.Sprintf("%s could not be reached: %s", r.Host, r.Detail)
}

// Allows reports whether the user allowed the endpoint.
func (r Rules) Allows(to Endpoint) bool {
	return slices.ContainsFunc(r.Allowed, func(e Endpoint) bool { return e.covers(to) })
}

// Declaration returns the endpoint under the name that the manifest has for it, if it has one.
func (r Rules) Declaration(to Endpoint) (Endpoint, bool) {
	if slices.ContainsFunc(r.Declared, func(e Endpoint) bool { return e.Host == to.Host && e.covers(to) }) {
		return to, true
	}
	for _, e := range r.Declared {
		if e.covers(to) {
			return Endpoint{e.Host, to.Port}, true
		}
	}
	return to, false
}

// Direct explains the refusal of a connection or look-up that did not come through the proxy.
func (r Rules) Direct(to Endpoint) Refusal {
	named, declared := r.Declaration(to)
	address, err := netip.ParseAddr(to.Host)
	sameHost := func(e Endpoint) bool { return e.Host == to.Host }
	switch {
	case r.Allows(to), to.Port == 0 && slices.ContainsFunc(slices.Concat(r.Allowed, r.Declared), sameHost):
		return Refusal{Host: to.String(), Reason: Unproxied}
	case err == nil && !Public(address):
		return Refusal{Host: named.String(), Reason: Private}
	case declared || r.AnyPublic:
		return Refusal{Host: to.String(), Reason: Unproxied}
	}
	return Refusal{Host: to.String(), Reason: Undeclared}
}

// Check returns the addresses at which an endpoint may be reached, or a Refusal. Callers connect
// to those addresses and never look the name up again, when it might mean another machine. A name
// that is not open is not even looked up, since a look-up can carry data out.
func (r Rules) Check(ctx context.Context, to Endpoint) ([]netip.Addr, error) {
	_, declared := r.Declaration(to)
	if !declared && !r.AnyPublic && !r.Allows(to) {
		if address, err := netip.ParseAddr(to.Host); to.Loopback() || err == nil && !Public(address) {
			return nil, Refusal{Host: to.String(), Reason: Private}
		}
		return nil, Refusal{Host: to.String(), Reason: Undeclared}
	}
	addresses, err := r.resolve(ctx, to.Host)
	if err != nil {
		return nil, unreachable(to, err)
	}
	if r.Allows(to) {
		return addresses, nil
	}
	addresses = slices.DeleteFunc(addresses, func(a netip.Addr) bool {
		return (!Public(a) || ownAddress(a)) && !r.Allows(At(netip.AddrPortFrom(a, to.Port)))
	})
	if len(addresses) == 0 {
		return nil, Refusal{Host: to.String(), Reason: Private}
	}
	return addresses, nil
}

// checkForUpstream is Check for a connection that the user's own proxy will make. On networks that
// have one, public names often do not resolve, so a full name that does not is left to that proxy.
func (r Rules) checkForUpstream(ctx context.Context, to Endpoint) error {
	_, err := r.Check(ctx, to)
	if refusal, ok := errors.AsType[Refusal](err); !ok || refusal.Reason != Unreachable {
		return err
	}
	internal := slices.ContainsFunc([]string{".localhost", ".local", ".internal", ".home.arpa"}, func(suffix string) bool {
		return strings.HasSuffix(to.Host, suffix)
	})
	if (internal || !strings.Contains(to.Host, ".")) && !r.Allows(to) {
		return Refusal{Host: to.String(), Reason: Private}
	}
	return nil
}

func (r Rules) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	if host == "localhost" {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	if r.Resolve != nil {
		return r.Resolve(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

// dialTimeout is for each address, so that a dead one leaves time for the next.
const dialTimeout = 10 * time.Second

// dial connects to HOST:PORT if the rules allow it. It fits http.Transport.DialContext.
func (r Rules) dial(ctx context.Context, _, hostPort string) (net.Conn, error) {
	to, err := ParseEndpoint(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := r.Check(ctx, to)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	var first error
	for _, address := range addresses {
		conn, err := dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(address.Unmap(), to.Port).String())
		if err == nil {
			return conn, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, unreachable(to, first)
}

func unreachable(to Endpoint, err error) Refusal {
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return refusal
	}
	detail := fmt.Sprint(err)
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		detail = "its name does not resolve (" + lookup.Err + ")"
	}
	return Refusal{Host: to.String(), Reason: Unreachable, Detail: detail}
}
