package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/proxy"
	"github.com/recheck/recheck/internal/sandbox/sandboxtest"
	"github.com/recheck/recheck/internal/testutil/testneed"
)

func TestAsOrdinaryUser(t *testing.T) { sandboxtest.AsOrdinaryUser(t, "^TestConfined") }

// withheld lists actions that work with no sandbox, each with the words of the gap that lets it
// through, if there is one. A mechanism must stop whatever it does not name as a gap.
var withheld = map[string]string{
	"read $home/secret":                 "",
	"list $home/repo":                   "",
	"read $home/tool/token":             "",
	"read $home/cache/other/file":       "",
	"link $home/secret":                 "",
	"write $home/new":                   "",
	"write $home/tool/lib/data":         "",
	"write $home/cache/other/file":      "",
	"write $run/beside":                 "",
	"remove $home/tool/lib/data":        "",
	"truncate $home/tool/lib/data":      "",
	"xattr $home/tool/lib/data":         "",
	"getenv API_TOKEN":                  "",
	"unix $agent":                       "",
	"unix $abstract":                    "",
	"namesake $abstract":                "",
	"udp $udp":                          "",
	"fast-open $server":                 "",
	"proxied $server":                   "",
	"environ $neighbour":                "",
	"limit $neighbour":                  "",
	"tcp $server":                       "any host over TCP",
	"stat $home/secret":                 "hidden file exists",
	"signal $neighbour":                 "signal your other processes",
	"chmod $home/tool/lib/data":         "modes and times",
	"fchmod $home/tool/lib/data":        "modes and times",
	"chmod-by-link $home/tool/lib/data": "modes and times",
	"chown $home/secret":                "modes and times",
	"touch $home/secret":                "modes and times",
}

func TestConfinedActionsFailAndWorkUnconfined(t *testing.T) {
	for action, gap := range withheld {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			if r := newMachine(t, Mechanism{}).act(nil, action); r.ExitCode != 0 {
				t.Skipf("this machine forbids it anyway: %s", r.output)
			}
			eachMechanism(t, func(t *testing.T, mechanism Mechanism) {
				m := newMachine(t, mechanism)
				open := hasGap(mechanism, gap)
				if r := m.act(m.sandbox(), action); r.ExitCode != map[bool]int{true: 0, false: 1}[open] {
					t.Errorf("exit %d, while named as a gap: %v\n%s", r.ExitCode, open, r.output)
				}
			})
		})
	}
}

func TestConfinedWorkGoesOn(t *testing.T) {
	eachMechanism(t, func(t *testing.T, mechanism Mechanism) {
		m := newMachine(t, mechanism)
		s := m.sandbox()
		actions := []string{
			"read $home/tool/lib/data", "read /etc/passwd", "write /dev/null", "read /proc/self/status", "getenv CUDA_VISIBLE_DEVICES",
			"write new", "write $HOME/new", "write $TMPDIR/new", "link own", "chmod own", "fchmod own", "chown own", "touch own",
		}
		if mechanism.Kind == Namespaces || mechanism.features.Broker {
			actions = append(actions, "serve-tcp 127.0.0.1:0", "serve-unix $TMPDIR/socket", "serve-unix socket", "serve-unix @$run")
		}
		for _, action := range actions {
			if r := m.act(s, action); r.ExitCode != 0 || len(r.Refused) > 0 {
				t.Errorf("%s: %+v", action, r)
			}
		}
		m.shell(s, `mkdir a b; echo x >a/f; mv a/f b; ln -s f b/l; touch -h b/l; cp -a b c; tar cf t c; tar xf t -C a; echo y >/dev/stdout`)
	})
}

func TestConfinedSignalsAndStartFailuresAreReported(t *testing.T) {
	eachMechanism(t, func(t *testing.T, mechanism Mechanism) {
		m := newMachine(t, mechanism)
		s := m.sandbox()
		_, _, err := s.Run(t.Context(), process.Command{Args: []string{"no-such-program"}}, false)
		if !errors.Is(err, process.ErrNotFound) {
			t.Errorf("got %v", err)
		}
		if outcome, _, err := s.Run(t.Context(), process.Command{Args: []string{"sh", "-c", "kill -KILL $$"}}, false); outcome.Signal != "SIGKILL" {
			t.Errorf("got %+v, %v", outcome, err)
		}
	})
}

func TestConfinedGrantsWiden(t *testing.T) {
	eachMechanism(t, func(t *testing.T, mechanism Mechanism) {
		m := newMachine(t, mechanism)
		server, err := proxy.ParseEndpoint(m.expand("$server"))
		check(t, err)
		m.plan.Grants = Grants{
			Read: []string{m.expand("$home")}, Write: []string{m.expand("$home/repo")},
			Env: []string{"API_TOKEN"}, Hosts: []proxy.Endpoint{server},
		}
		s := m.sandbox()
		for action, exit := range map[string]int{
			"read $home/secret": 0, "write $home/repo/new": 0, "getenv API_TOKEN": 0, "tcp $server": 0, "proxied $server": 0, "write own": 0,
			"write $home/secret": 1, "read $home/cache/other/file": 1,
		} {
			if r := m.act(s, action); r.ExitCode != exit {
				t.Errorf("%s: %+v", action, r)
			}
		}
	})
}

func TestConfinedRefusalsAreNamed(t *testing.T) {
	eachMechanism(t, func(t *testing.T, mechanism Mechanism) {
		m := newMachine(t, mechanism)
		m.plan.Hosts = []string{"127.0.0.1"}
		s := m.sandbox()
		want := []proxy.Refusal{{Host: m.expand("$server"), Reason: proxy.Private, Times: 1}}
		actions := []string{"proxied $server"}
		if mechanism.Kind == Namespaces || mechanism.features.Broker {
			actions = append(actions, "tcp $server")
		}
		for _, action := range actions {
			if r := m.act(s, action); !slices.Equal(r.Refused, want) {
				t.Errorf("%s: got %+v, want %+v", action, r, want)
			}
		}
	})
}

func TestConfinedAgentInsideAToolchainIsHidden(t *testing.T) {
	eachMechanism(t, func(t *testing.T, mechanism Mechanism) {
		m := newMachine(t, mechanism)
		m.plan.Env = append(m.plan.Env, m.expand("SSH_AUTH_SOCK=$nearby"))
		if r := m.act(m.sandbox(), "unix $nearby"); r.ExitCode != 1 {
			t.Errorf("%+v", r)
		}
	})
}

func TestConfinedSupervisorIsOutOfReach(t *testing.T) {
	eachMechanism(t, func(t *testing.T, mechanism Mechanism) {
		m := newMachine(t, mechanism)
		if r := m.run(m.sandbox(), "sh", "-c", `"$self" act environ $PPID`); r.ExitCode != 1 {
			t.Errorf("%+v", r)
		}
	})
}

func TestConfinedChildCannotSurviveByKillingItsSupervisor(t *testing.T) {
	// The child ends by itself once the test's folder is gone.
	const script = `setsid sh -c 'touch started; while test -e own; do sleep 0.1; done' "$0" >/dev/null 2>&1 &
		until test -e started; do sleep 0.01; done; kill -KILL $PPID`
	survives := func(t *testing.T, m *machine, confined bool) bool {
		mark := m.vars["run"] + "/mark"
		c := process.Command{Args: []string{"sh", "-c", script, mark}, Dir: m.vars["run"] + "/work"}
		// Losing the supervisor is an error, and expected.
		if confined {
			_, _, _ = m.sandbox().Run(t.Context(), c, false)
		} else {
			_, _ = process.Run(t.Context(), c)
		}
		_, err := os.Stat(c.Dir + "/started")
		check(t, err)
		commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		return slices.ContainsFunc(commands, func(path string) bool {
			text, _ := os.ReadFile(path)
			return strings.Contains(string(text), mark)
		})
	}
	if !survives(t, newMachine(t, Mechanism{}), false) {
		t.Error("it did not survive unconfined either")
	}
	eachMechanism(t, func(t *testing.T, mechanism Mechanism) {
		if got, want := survives(t, newMachine(t, mechanism), true), hasGap(mechanism, "outlive its step"); got != want {
			t.Errorf("survived: %v; named as a gap: %v", got, want)
		}
	})
}

func hasGap(m Mechanism, words string) bool {
	return words != "" && slices.ContainsFunc(m.Gaps, func(text string) bool { return strings.Contains(text, words) })
}

func TestConfinedMountsCannotBeUndone(t *testing.T) {
	m := newMachine(t, namespaces(t))
	s := m.sandbox()
	for _, action := range []string{"remount $home/tool/lib", "unmount $home/tool/lib", "user-namespace -"} {
		if r := m.act(s, action); r.ExitCode != 1 {
			t.Errorf("%s: %+v", action, r)
		}
	}
	// This asks the kernel what may be written, and writes nothing.
	m.shell(s, `for F in / /etc /dev /sys /sys/kernel /proc/sysrq-trigger /proc/sys/kernel/core_pattern; do test ! -w $F; done`)
	m.shell(s, `grep "^$(sed -n 's/^mnt_id:\s*//p' /proc/self/fdinfo/0) .* /dev/null ro" /proc/self/mountinfo`)
	if devices := m.shell(s, `find /dev -type b`); devices != "" {
		t.Errorf("disks are visible: %s", devices)
	}
}

func TestConfinedTemporaryFoldersArePrivate(t *testing.T) {
	m := newMachine(t, namespaces(t))
	s := m.sandbox()
	name := "recheck-" + strings.ReplaceAll(m.vars["home"], "/", "-")
	m.shell(s, "touch /tmp/"+name+" /dev/shm/"+name)
	for _, dir := range []string{"/tmp/", "/dev/shm/"} {
		if os.Remove(dir+name) == nil {
			t.Errorf("%s is shared", dir)
		}
	}
	m.shell(s, "test -e /tmp/"+name)
}

func TestConfinedOverlayKeepsWritesAndRestores(t *testing.T) {
	m := newMachine(t, namespaces(t))
	s := m.sandbox()
	if !s.Overlay(t.Context(), m.expand("$home/repo")) {
		testneed.Lacking(t, "overlays do not work: the file system may not allow them, or the sandbox is at fault")
	}
	list := s.overlays[0].list
	m.shell(s, `cd $home/repo; echo first >new`)
	saved, err := os.ReadFile(list)
	check(t, err)
	m.shell(s, `cd $home/repo; echo second >>new; rm file`)
	if got := m.shell(s, `cat $home/repo/*`); got != "first\nsecond\n" {
		t.Errorf("later steps see %q", got)
	}
	check(t, os.WriteFile(list, saved, 0o600))
	if got := m.shell(s, `cat $home/repo/*`); got != "originalfirst\n" {
		t.Errorf("after restoring, steps see %q", got)
	}
	if got := m.shell(nil, `cat $home/repo/*`); got != "original" {
		t.Errorf("the user's folder holds %q", got)
	}
}

func TestConfinedCacheOverlayOutlastsManySteps(t *testing.T) {
	m := newMachine(t, namespaces(t))
	s := m.sandbox()
	if !s.overlay(t.Context(), m.plan.Scratch, m.expand("$home/repo")) {
		testneed.Lacking(t, "overlays do not work: the file system may not allow them, or the sandbox is at fault")
	}
	m.shell(s, `echo first >$home/repo/downloaded`)
	for range 80 {
		m.shell(s, `cd $home/repo; cat downloaded >>built`)
	}
}

func TestConfinedAccountHomeIsPrivate(t *testing.T) {
	m := newMachine(t, namespaces(t))
	if _, err := os.Stat(accountHome()); err != nil || accountHome() == "/" {
		t.Skip("this account has no home folder")
	}
	m.vars["made"] = filepath.Join(accountHome(), "made-by-a-claim")
	s := m.sandbox()
	m.shell(s, `mkdir $made`)
	m.shell(s, `test -d $made`)
	if os.Remove(m.vars["made"]) == nil {
		t.Error("the write reached the account's real home folder")
	}
}

func TestConfinedToolsLookForNoUpdates(t *testing.T) {
	m := newMachine(t, namespaces(t))
	if got := m.shell(m.sandbox(), `echo $NPM_CONFIG_UPDATE_NOTIFIER $PIP_DISABLE_PIP_VERSION_CHECK`); got != "false 1\n" {
		t.Errorf("got %q", got)
	}
}

func TestConfinedWithheldPathsAreNamed(t *testing.T) {
	eachMechanism(t, func(t *testing.T, mechanism Mechanism) {
		m := newMachine(t, mechanism)
		s := m.sandbox()
		for action, want := range map[string]Withheld{
			"read $home/secret":         {Path: m.expand("$home/secret")},
			"write $home/tool/lib/new":  {Path: m.expand("$home/tool/lib"), Write: true},
			"write $home/tool/lib/data": {Path: m.expand("$home/tool/lib/data"), Write: true},
			"read $home/absent/file":    {},
			"read /etc/absent":          {},
		} {
			if got, found := s.Withheld(m.act(s, action).output); found != (want.Path != "") || found && got != want {
				t.Errorf("%s: got %+v, want %+v", action, got, want)
			}
		}
	})
}

func BenchmarkStep(b *testing.B) {
	landlock, _ := detectedLandlock()
	for _, mechanism := range []Mechanism{detected(), landlock} {
		b.Run(string(mechanism.Kind), func(b *testing.B) {
			dir := b.TempDir()
			s, err := New(b.Context(), Plan{Mechanism: mechanism, Env: os.Environ(), State: dir + "/state", Scratch: dir + "/scratch"})
			if err != nil {
				b.Skip(err)
			}
			defer s.Close()
			for b.Loop() {
				_, _, err := s.Run(b.Context(), process.Command{Args: []string{"true"}, Dir: "/"}, false)
				check(b, err)
			}
		})
	}
}

func TestListenersAreFoundBothWays(t *testing.T) {
	server, err := proxy.ParseEndpoint(newMachine(t, Mechanism{}).expand("$server"))
	check(t, err)
	if quick, slow := listenersOn(server.Port), listListeners(server.Port); len(quick) == 0 || !slices.Equal(quick, slow) {
		t.Errorf("got %v and %v", quick, slow)
	}
}
