package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/proxy"
)

// innerProxyPort lies above the ports that the kernel hands out.
const innerProxyPort = 61080

func (s *Sandbox) launch(ctx context.Context, c process.Command, rules proxy.Rules, server *proxy.Server) (process.Outcome, error) {
	layers, keepLayers, err := s.openLayers(hostRoot)
	if err != nil {
		return process.Outcome{}, fmt.Errorf("%s%w", buildFailure, err)
	}
	inside := stepPlan{Kind: s.plan.Mechanism.Kind, Features: s.plan.Mechanism.features, Allowed: rules.Allowed}
	if s.plan.Anonymous {
		inside.Host = "localhost" // It is the one name that resolves everywhere.
	}
	var perKind view
	if inside.Kind == Namespaces {
		inside.ProxyPort = innerProxyPort
		for slices.ContainsFunc(rules.Allowed, func(e proxy.Endpoint) bool { return e.Port == inside.ProxyPort }) {
			inside.ProxyPort++
		}
		// With no settings, resolvers ask the loopback, where the supervisor notes the name.
		perKind.add(hidden, "/etc/resolv.conf")
	} else {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return process.Outcome{}, fmt.Errorf("%s%w", buildFailure, err)
		}
		server.Serve(listener)
		inside.ProxyPort = listener.Addr().(*net.TCPAddr).AddrPort().Port()
		// UDP is closed. Over TCP, the supervisor can note the name that is looked up.
		c.Env = append(slices.Clip(c.Env), "RES_OPTIONS=use-vc")
		perKind.add(readable, "/etc/resolv.conf")
	}
	inside.Rules = settle(slices.Concat(s.view.rules, layers, perKind.rules))
	if image := s.plan.Tools.Root; image != "" {
		grafts, err := graft(image, inside.Rules)
		if err != nil {
			return process.Outcome{}, fmt.Errorf("%s%w", buildFailure, err)
		}
		inside.Rules = append(grafts, inside.Rules...)
	}
	c.Env = slices.Concat(c.Env, proxyVariables(inside.ProxyPort))

	outcome, err := inside.run(ctx, c, &watcher{rules: rules, server: server, proxyPort: inside.ProxyPort}, s.plan.Reserve)
	return outcome, errors.Join(err, keepLayers())
}

// run starts a supervisor that builds the stepPlan around c. The watcher may be nil if c is empty.
func (inside stepPlan) run(ctx context.Context, c process.Command, w *watcher, reserve *Reserve) (process.Outcome, error) {
	var config bytes.Buffer
	if err := gob.NewEncoder(&config).Encode(inside); err != nil {
		return process.Outcome{}, err
	}
	ours, theirs, err := process.SocketPair(syscall.SOCK_SEQPACKET)
	if err != nil {
		return process.Outcome{}, err
	}
	defer ours.Close()
	defer theirs.Close()
	if w != nil {
		finish, err := w.watch(ours)
		if err != nil {
			return process.Outcome{}, err
		}
		defer finish()
	}
	supervisor := supervisorFor(inside.Kind, theirs)
	supervisor.Config = config.Bytes()
	if inside.Kind == Namespaces {
		supervisor.Standby = reserve.take()
	}
	return supervisor.Run(ctx, c)
}

func namespaceAttr() syscall.SysProcAttr {
	attr := syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		// The user keeps their own id inside, so the supervisor needs these to survive its exec.
		AmbientCaps: []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_SETPCAP, unix.CAP_SYS_RESOURCE,
			unix.CAP_SYS_PTRACE, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN,
		},
	}
	// Root may be running other people's files, and programs that it runs expect chown to work.
	if os.Geteuid() == 0 && hasCapabilities(unix.CAP_SETUID, unix.CAP_SETGID) {
		attr.UidMappings, attr.GidMappings = everyID("uid_map"), everyID("gid_map")
		setgroups, _ := os.ReadFile("/proc/self/setgroups")
		attr.GidMappingsEnableSetgroups = bytes.HasPrefix(setgroups, []byte("allow"))
	}
	return attr
}

// everyID maps each id that exists here to itself.
func everyID(mapFile string) []syscall.SysProcIDMap {
	text, _ := os.ReadFile("/proc/self/" + mapFile)
	var ids []syscall.SysProcIDMap
	for line := range strings.Lines(string(text)) {
		var first, outside, count int64
		if _, err := fmt.Sscan(line, &first, &outside, &count); err == nil {
			ids = append(ids, syscall.SysProcIDMap{ContainerID: int(first), HostID: int(first), Size: int(min(count, 1<<31-1))})
		}
	}
	return ids
}
