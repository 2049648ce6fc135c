package env

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/recheck/recheck/internal/store/inputs"
)

// Network is the way to the servers that hold packages and images.
type Network struct {
	// Offline forbids every connection.
	Offline bool
	// Dial, if not nil, makes every connection, and may refuse one.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client returns a client for what is not a plain download, such as a page of an index. It waits out a busy server.
func (n Network) Client() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = time.Minute
	if n.Dial != nil {
		transport.Proxy, transport.DialContext = nil, n.Dial // a proxy would hide the host from Dial
	}
	if n.Offline {
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			return nil, errors.New("--offline forbids it; run once without --offline")
		}
	}
	return &http.Client{Transport: inputs.Patient(transport)}
}
