package proxy

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"time"
)

// maxRecords bounds what a step that tries host after host can make us remember.
const maxRecords = 100

// Traffic is what one step did on the network.
type Traffic struct {
	// Reached lists each HOST:PORT that was connected to, sorted.
	Reached []string
	// Refused lists the connections that were not made, in order.
	Refused []Refusal
}

// A Server is an HTTP proxy for one step.
type Server struct {
	rules    Rules
	upstream Upstream
	ctx      context.Context
	cancel   context.CancelFunc

	mu      sync.Mutex
	traffic Traffic
	// waiting holds the endpoints that are still being dialled.
	waiting []Endpoint
}

// NewServer returns a proxy that follows the rules. It serves nothing until it is given a listener.
func NewServer(rules Rules, upstream Upstream) *Server {
	ctx, cancel := context.WithCancel(context.Background())
	return &Server{rules: rules, upstream: upstream, ctx: ctx, cancel: cancel}
}

// Serve answers proxy requests on l, in the background, until Close.
func (s *Server) Serve(l net.Listener) {
	server := &http.Server{Handler: http.HandlerFunc(s.handle), ReadHeaderTimeout: time.Minute, ErrorLog: discardingLogger()}
	context.AfterFunc(s.ctx, func() { _ = server.Close() })
	go server.Serve(l) //nolint:errcheck // it returns only when closed
}

// Forward joins each connection on l to one endpoint, in the background, until Close.
func (s *Server) Forward(l net.Listener, to Endpoint) {
	context.AfterFunc(s.ctx, func() { _ = l.Close() })
	go func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				remote, err := s.rules.dial(s.ctx, "tcp", to.String())
				if err != nil {
					s.Refuse(unreachable(to, err))
					return
				}
				s.reach(to)
				s.join(client, client, remote)
			}()
		}
	}()
}

// Close ends every connection, and returns what the step did.
func (s *Server) Close() Traffic {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel()
	traffic := Traffic{slices.Sorted(slices.Values(s.traffic.Reached)), slices.Clone(s.traffic.Refused)}
	// The step may have given up sooner than we would.
	for _, to := range s.waiting {
		traffic.refuse(Refusal{Host: to.String(), Reason: Unreachable, Detail: "it had not answered when the step ended"})
	}
	return traffic
}

// await notes that a connection is being made, until its result is called.
func (s *Server) await(to Endpoint) (done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, to)
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		i := slices.Index(s.waiting, to)
		s.waiting = slices.Delete(s.waiting, i, i+1)
	})
}

// Refuse records a connection that was stopped before it came to the proxy.
func (s *Server) Refuse(r Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.traffic.refuse(r)
}

func (t *Traffic) refuse(r Refusal) {
	if i := slices.IndexFunc(t.Refused, func(other Refusal) bool { return other.Host == r.Host }); i >= 0 {
		t.Refused[i].Times++
	} else if len(t.Refused) < maxRecords {
		r.Times = 1
		t.Refused = append(t.Refused, r)
	}
}

// Forget withdraws the refusal of a host that turned out to be the step's own server.
func (s *Server) Forget(host string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.traffic.Refused = slices.DeleteFunc(s.traffic.Refused, func(r Refusal) bool { return r.Host == host })
}

func (s *Server) reach(to Endpoint) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.traffic.Reached, to.String()) && len(s.traffic.Reached) < maxRecords {
		s.traffic.Reached = append(s.traffic.Reached, to.String())
	}
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	to, err := ParseEndpoint(dialAddress(r.URL))
	switch {
	case err != nil:
		s.Refuse(Refusal{Host: r.URL.Host, Reason: Unreachable, Detail: "it is no valid host and port"})
		http.Error(w, "recheck: "+err.Error(), http.StatusBadRequest)
	case r.Method == http.MethodConnect:
		s.tunnel(w, to)
	default:
		s.relay(w, r, to)
	}
}

// dialAddress returns the HOST:PORT of an http or https URL.
func dialAddress(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Host
	case u.Scheme == "http":
		return net.JoinHostPort(u.Hostname(), "80")
	}
	return net.JoinHostPort(u.Hostname(), "443")
}

func (s *Server) deny(w http.ResponseWriter, to Endpoint, err error) {
	refusal := unreachable(to, err)
	s.Refuse(refusal)
	status := http.StatusForbidden
	if refusal.Reason == Unreachable {
		status = http.StatusBadGateway
	}
	http.Error(w, "recheck: "+refusal.Error(), status)
}

func (s *Server) tunnel(w http.ResponseWriter, to Endpoint) {
	done := s.await(to)
	remote, err := s.rules.tunnel(s.ctx, s.upstream, to)
	done()
	if err != nil {
		s.deny(w, to, err)
		return
	}
	defer remote.Close()
	s.reach(to)
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		s.join(client, buffered.Reader, remote)
	}
}

func (s *Server) relay(w http.ResponseWriter, r *http.Request, to Endpoint) {
	done := s.await(to)
	via, err := s.rules.route(s.ctx, s.upstream, r.URL.Scheme, to)
	if err != nil {
		done()
		s.deny(w, to, err)
		return
	}
	transport := &http.Transport{DisableCompression: true, DisableKeepAlives: true, DialContext: s.rules.dial}
	if via != nil {
		transport.Proxy, transport.DialContext = http.ProxyURL(via), nil
	}
	relay := httputil.ReverseProxy{
		Rewrite:       func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      discardingLogger(),
		ModifyResponse: func(*http.Response) error {
			s.reach(to)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			if r.Context().Err() == nil {
				done()
				s.deny(w, to, err)
			}
		},
	}
	connected := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { done() }}
	relay.ServeHTTP(w, r.WithContext(httptrace.WithClientTrace(r.Context(), connected)))
}

// join copies both ways until both sides have finished, or the step has.
func (s *Server) join(client net.Conn, fromClient io.Reader, remote net.Conn) {
	defer remote.Close()
	defer context.AfterFunc(s.ctx, func() {
		client.Close()
		remote.Close()
	})()
	var both sync.WaitGroup
	both.Go(func() { copyThenClose(remote, fromClient) })
	copyThenClose(client, remote)
	both.Wait()
}

func copyThenClose(to net.Conn, from io.Reader) {
	_, err := io.Copy(to, from)
	if half, ok := to.(interface{ CloseWrite() error }); !ok || err != nil || half.CloseWrite() != nil {
		to.Close()
	}
}

func discardingLogger() *log.Logger { return log.New(io.Discard, "", 0) }
