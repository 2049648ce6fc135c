package proxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const maxAnswer = 16 << 10

// Upstream returns the user's own proxy for a request, as http.ProxyFromEnvironment does.
type Upstream func(*http.Request) (*url.URL, error)

// Dialer returns a function that connects for HTTPS where the rules allow it, by way
// of the user's own proxy where one applies.
func (r Rules) Dialer(upstream Upstream) func(ctx context.Context, network, hostPort string) (net.Conn, error) {
	return func(ctx context.Context, _, hostPort string) (net.Conn, error) {
		to, err := ParseEndpoint(hostPort)
		if err != nil {
			return nil, err
		}
		return r.tunnel(ctx, upstream, to)
	}
}

func (r Rules) tunnel(ctx context.Context, upstream Upstream, to Endpoint) (net.Conn, error) {
	via, err := r.route(ctx, upstream, "https", to)
	if err != nil {
		return nil, err
	}
	if via != nil {
		return dialThrough(ctx, via, to)
	}
	return r.dial(ctx, "tcp", to.String())
}

// route returns the user's proxy, if one applies and the rules let the endpoint through to it.
func (r Rules) route(ctx context.Context, upstream Upstream, scheme string, to Endpoint) (*url.URL, error) {
	via, err := upstream(&http.Request{URL: &url.URL{Scheme: scheme, Host: to.String()}})
	if err != nil {
		// The error would quote the setting, which may hold a password.
		return nil, Refusal{Host: to.String(), Reason: Unreachable, Detail: "your own proxy setting is not a valid URL"}
	}
	if via != nil {
		err = r.checkForUpstream(ctx, to)
	}
	return via, err
}

// dialThrough asks the user's own proxy for a tunnel. Its password never enters the sandbox.
func dialThrough(ctx context.Context, via *url.URL, to Endpoint) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	dial := dialer.DialContext
	switch via.Scheme {
	case "http":
	case "https":
		dial = (&tls.Dialer{NetDialer: dialer}).DialContext
	default:
		return nil, fmt.Errorf("your own proxy is of the kind %s, and the sandbox can use only http and https", via.Scheme)
	}
	conn, err := dial(ctx, "tcp", dialAddress(via))
	if err != nil {
		return nil, fmt.Errorf("your own proxy does not answer: %w", err)
	}
	_ = conn.SetDeadline(time.Now().Add(time.Minute)) // A broken connection fails just below.
	if err := requestTunnel(conn, via.User, to); err != nil {
		conn.Close()
		return nil, fmt.Errorf("your own proxy made no tunnel: %w", err)
	}
	return conn, conn.SetDeadline(time.Time{})
}

func requestTunnel(conn net.Conn, user *url.Userinfo, to Endpoint) error {
	request := fmt.Sprintf("CONNECT %[1]s HTTP/1.1\r\nHost: %[1]s\r\n", to)
	if user != nil {
		password, _ := user.Password()
		request += "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)) + "\r\n"
	}
	if _, err := io.WriteString(conn, request+"\r\n"); err != nil {
		return err
	}
	// A byte at a time, since what follows the header belongs to the tunnel.
	var answer []byte
	for next := make([]byte, 1); !bytes.HasSuffix(answer, []byte("\r\n\r\n")); answer = append(answer, next[0]) {
		if len(answer) == maxAnswer {
			return errors.New("its answer does not end")
		}
		if _, err := io.ReadFull(conn, next); err != nil {
			return err
		}
	}
	status, _, _ := strings.Cut(string(answer), "\r\n")
	if _, code, _ := strings.Cut(status, " "); !strings.HasPrefix(code, "2") {
		return fmt.Errorf("it answered %q", status)
	}
	return nil
}
