package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/proxy"
	"github.com/recheck/recheck/internal/sandbox/sandboxtest"
	"github.com/recheck/recheck/internal/testutil/testneed"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "act" {
		sandboxtest.Act(os.Args[2:])
	}
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	detected         = sync.OnceValue(func() Mechanism { return detect(context.Background()) })
	detectedLandlock = sync.OnceValues(func() (Mechanism, error) { return detectLandlock(context.Background()) })
)

func namespaces(t *testing.T) Mechanism {
	t.Helper()
	if m := detected(); m.Kind != Namespaces {
		testneed.Lacking(t, m.Reason)
	}
	return detected()
}

// landlock uses no more of Landlock than an older kernel, or a container, would have.
func landlock(abi int, broker bool) func(*testing.T) Mechanism {
	return func(t *testing.T) Mechanism {
		t.Helper()
		m, err := detectedLandlock()
		if err != nil {
			testneed.Lacking(t, "no Landlock: "+err.Error())
		}
		return landlockWith(features{Seccomp: true, ABI: min(abi, m.features.ABI), Broker: broker && m.features.Broker})
	}
}

var mechanisms = map[string]func(*testing.T) Mechanism{
	"namespaces":           namespaces,
	"landlock":             landlock(99, true),
	"landlock-4":           landlock(4, true),
	"landlock-2":           landlock(2, true),
	"landlock-4-no-broker": landlock(4, false),
}

// A machine is a user's home folder, with a cache and a toolchain in it, and servers of the user's.
type machine struct {
	t    *testing.T
	vars map[string]string
	plan Plan
}

func newMachine(t *testing.T, m Mechanism) *machine {
	t.Helper()
	// The usual temporary folder's name is too long for a socket.
	top, err := os.MkdirTemp("", "s") //nolint:usetesting // as just said
	check(t, err)
	t.Cleanup(func() { check(t, snapshot.Remove(top)) })
	top, err = filepath.EvalSymlinks(top)
	check(t, err)
	home := top + "/home"
	run := home + "/cache/run"
	for _, file := range []string{"secret", "tool/bin/tool", "tool/lib/data", "tool/token", "cache/other/file", "cache/run/work/own", "repo/file"} {
		check(t, os.MkdirAll(filepath.Dir(home+"/"+file), 0o755))
		check(t, os.WriteFile(home+"/"+file, []byte("original"), 0o644))
	}
	self, err := os.Executable()
	check(t, err)
	return &machine{t: t, vars: map[string]string{"home": home, "run": run, "self": self}, plan: Plan{
		Mechanism: m,
		Env:       []string{"HOME=" + home, "PATH=/usr/bin:/bin:" + home + "/tool/bin", "API_TOKEN=secret", "CUDA_VISIBLE_DEVICES=1"},
		Tools:     Tools{Read: []string{self, home + "/tool/bin", home + "/tool/lib"}},
		Write:     []string{run + "/work"},
		Hidden:    []string{home + "/cache"},
		State:     run + "/state",
		Scratch:   run + "/scratch",
	}}
}

// expand fills in the machine's variables, starting a server or process when it is first named.
func (m *machine) expand(text string) string {
	return os.Expand(text, func(name string) string {
		if name != strings.ToLower(name) {
			return "$" + name
		}
		if m.vars[name] == "" {
			m.vars[name] = m.start(name)
		}
		return m.vars[name]
	})
}

func (m *machine) start(name string) string {
	switch name {
	case "neighbour":
		neighbour := exec.Command("sleep", "600")
		check(m.t, neighbour.Start())
		m.t.Cleanup(func() {
			check(m.t, neighbour.Process.Kill())
			_ = neighbour.Wait()
		})
		return strconv.Itoa(neighbour.Process.Pid)
	case "udp":
		conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
		check(m.t, err)
		m.t.Cleanup(func() { conn.Close() })
		go func() {
			if _, client, err := conn.ReadFrom(make([]byte, 64)); err == nil {
				_, _ = conn.WriteTo([]byte("answer"), client)
			}
		}()
		return conn.LocalAddr().String()
	}
	at := map[string][2]string{
		"server":   {"tcp4", "127.0.0.1:0"},
		"agent":    {"unix", m.vars["home"] + "/agent"},
		"nearby":   {"unix", m.vars["home"] + "/tool/lib/agent"},
		"abstract": {"unix", "@" + rand.Text()},
	}[name]
	listener, err := net.Listen(at[0], at[1])
	check(m.t, err)
	m.t.Cleanup(func() { listener.Close() })
	go sandboxtest.Answer(listener)
	return listener.Addr().String()
}

func (m *machine) sandbox() *Sandbox {
	m.t.Helper()
	s, err := New(m.t.Context(), m.plan)
	check(m.t, err)
	m.t.Cleanup(s.Close)
	return s
}

type result struct {
	process.Outcome
	proxy.Traffic
	output string
}

// run runs a command in the sandbox, or with none if that is nil.
func (m *machine) run(s *Sandbox, args ...string) (r result) {
	m.t.Helper()
	var output bytes.Buffer
	c := process.Command{Dir: m.vars["run"] + "/work", Stdout: &output, Stderr: &output}
	for _, arg := range args {
		c.Args = append(c.Args, m.expand(arg))
	}
	var err error
	if s == nil {
		c.Env = m.plan.Env
		r.Outcome, err = process.Run(m.t.Context(), c)
	} else {
		r.Outcome, r.Traffic, err = s.Run(m.t.Context(), c, false)
	}
	check(m.t, err)
	r.output = output.String()
	return r
}

func (m *machine) act(s *Sandbox, action string) result {
	m.t.Helper()
	return m.run(s, append([]string{"$self", "act"}, strings.Fields(action)...)...)
}

func (m *machine) shell(s *Sandbox, script string) string {
	m.t.Helper()
	r := m.run(s, "sh", "-ec", script)
	if r.ExitCode != 0 {
		m.t.Fatalf("%s: exit %d: %s", script, r.ExitCode, r.output)
	}
	return r.output
}

func eachMechanism(t *testing.T, test func(t *testing.T, m Mechanism)) {
	t.Helper()
	for name, mechanism := range mechanisms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, mechanism(t))
		})
	}
}
