package sandbox

import (
	"net"
	"net/netip"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/proxy"
)

// An event is one packet from a supervisor to recheck: its kind, then an address or a name. The
// supervisor sends it before it answers the command, so none is in flight when a step ends.
type event byte

const (
	listening event = iota // a listener on the step's loopback, whose file comes with the packet
	refused                // a connection that went around the proxy
	ownServer              // a connection to a server of the step's own
	lookedUp               // a name that was looked up
)

func (e event) send(text string, files ...int) {
	var rights []byte
	if len(files) > 0 {
		rights = unix.UnixRights(files...)
	}
	// If recheck is gone, the supervisor is about to end the step.
	_ = unix.Sendmsg(process.FirstFile, append([]byte{byte(e)}, text...), rights, nil, unix.MSG_NOSIGNAL)
}

// A watcher turns a supervisor's events into the step's traffic.
type watcher struct {
	rules     proxy.Rules
	server    *proxy.Server
	proxyPort uint16
}

// watch reads events in the background. Its result waits for those that were sent.
func (w *watcher) watch(socket *os.File) (finish func(), err error) {
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	events := conn.(*net.UnixConn)
	done := make(chan struct{})
	go func() {
		defer close(done)
		packet, rights := make([]byte, 512), make([]byte, unix.CmsgSpace(4))
		for {
			n, rightsLen, _, _, err := events.ReadMsgUnix(packet, rights)
			if err != nil || n == 0 {
				return
			}
			w.handle(event(packet[0]), string(packet[1:n]), rights[:rightsLen])
		}
	}()
	return func() {
		_ = events.CloseRead() // What is queued can still be read.
		<-done
		events.Close()
	}, nil
}

func (w *watcher) handle(e event, text string, rights []byte) {
	address, _ := netip.ParseAddrPort(text)
	to := proxy.At(address)
	switch e {
	case listening:
		w.adopt(rights, to)
	case refused:
		// A step that waits for its own server to start finds the port closed, as it would outside.
		_, declared := w.rules.Declaration(to)
		if declared || !address.Addr().IsLoopback() || len(listenersOn(address.Port())) > 0 {
			w.server.Refuse(w.rules.Direct(to))
		}
	case ownServer:
		w.server.Forget(w.rules.Direct(to).Host)
	case lookedUp:
		// Programs ask for this machine's own name in passing, and do without an answer.
		host, _ := os.Hostname()
		if first, _, dotted := strings.Cut(text, "."); dotted && !strings.EqualFold(first, host) && !strings.EqualFold(text, host) {
			w.server.Refuse(w.rules.Direct(proxy.Endpoint{Host: text}))
		}
	}
}

func (w *watcher) adopt(rights []byte, at proxy.Endpoint) {
	messages, err := unix.ParseSocketControlMessage(rights)
	if err != nil || len(messages) != 1 {
		return
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != 1 {
		return
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	listener, err := net.FileListener(file)
	switch {
	case err != nil:
		w.server.Refuse(proxy.Refusal{Host: at.String(), Reason: proxy.Unreachable, Detail: err.Error()})
	case at.Port == w.proxyPort:
		w.server.Serve(listener)
	case at.Host == "127.0.0.1" || at.Host == "::1":
		w.server.Forward(listener, proxy.Endpoint{Host: "localhost", Port: at.Port})
	default:
		w.server.Forward(listener, at)
	}
}
