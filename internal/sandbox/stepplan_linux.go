package sandbox

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/proxy"
)

const (
	supervisorName = "recheck-sandbox"
	buildFailure   = "cannot build the sandbox: "
)

// A stepPlan is the confinement of one step, as its supervisor is told it. The methods that build it
// run in the supervisor, on the thread that then starts the command.
type stepPlan struct {
	Kind      Kind
	Features  features
	Rules     []rule
	ProxyPort uint16
	Allowed   []proxy.Endpoint
	// Host, if set, replaces the machine's name.
	Host string
}

func init() {
	process.Serve(supervisorName, func(config []byte) error {
		var c stepPlan
		err := gob.NewDecoder(bytes.NewReader(config)).Decode(&c)
		if err == nil {
			err = c.build()
		}
		if err != nil {
			return fmt.Errorf("%s%w", buildFailure, err)
		}
		return nil
	})
}

func (c stepPlan) build() error {
	// The supervisor keeps its privileges, so the command must not be able to trace it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("prctl: %w", err)
	}
	if c.Kind == Namespaces {
		return c.buildInNamespaces()
	}
	return c.buildWithLandlock()
}

func (c stepPlan) buildInNamespaces() error {
	if err := enterView(c.Rules); err != nil {
		return err
	}
	if c.Host != "" {
		if err := unix.Sethostname([]byte(c.Host)); err != nil {
			return fmt.Errorf("sethostname: %w", err)
		}
	}
	if err := reopenStdin(); err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	if err := c.openLoopback(); err != nil {
		return fmt.Errorf("loopback: %w", err)
	}
	// As in a container, root keeps its powers over the files and processes that it can see.
	err := dropPrivileges(unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_KILL,
		unix.CAP_SETUID, unix.CAP_SETGID, unix.CAP_NET_BIND_SERVICE)
	if err != nil || !c.Features.Seccomp {
		return err
	}
	// Watching connections only improves the report, and is impossible under another watcher.
	if calls, err := namespaceFilter(true).InstallWithListener(); err == nil {
		go serveCalls(calls, observeConnect)
		return nil
	}
	return namespaceFilter(false).Install()
}

// reopenStdin drops the machine's own /dev/null, whose mode root could change through the open file.
func reopenStdin() error {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	return unix.Dup3(int(null.Fd()), 0, 0)
}

func (c stepPlan) buildWithLandlock() error {
	grants := c.landlockGrants()
	if err := dropPrivileges(unix.CAP_DAC_OVERRIDE); err != nil {
		return err
	}
	if err := c.restrict(grants); err != nil {
		return fmt.Errorf("landlock: %w", err)
	}
	filter := landlockFilter(c.Features, unix.Gettid())
	if !c.Features.Broker {
		return filter.Install()
	}
	calls, err := filter.InstallWithListener()
	if err != nil {
		return err
	}
	go serveCalls(calls, newBroker(c, grants).answer)
	return nil
}

// dropPrivileges leaves this thread, and whatever it starts, with no capability but those that
// root keeps, and with no way to gain one.
func dropPrivileges(rootKeeps ...int) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("prctl: %w", err)
	}
	header, sets, err := capabilities()
	if err != nil {
		return fmt.Errorf("capget: %w", err)
	}
	var keep uint32
	if os.Geteuid() == 0 {
		keep = mask(rootKeeps) & sets[0].Permitted
	}
	for capability := range 64 {
		if capability >= 32 || keep&(1<<capability) == 0 {
			// This needs a privilege. Without it, no_new_privs alone keeps exec from adding any.
			_ = unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(capability), 0, 0, 0)
		}
	}
	// An empty inheritable set empties the ambient one too.
	sets = [2]unix.CapUserData{{Effective: keep, Permitted: keep}}
	if err := unix.Capset(&header, &sets[0]); err != nil {
		return fmt.Errorf("capset: %w", err)
	}
	return nil
}

func capabilities() (header unix.CapUserHeader, sets [2]unix.CapUserData, err error) {
	header.Version = unix.LINUX_CAPABILITY_VERSION_3
	err = unix.Capget(&header, &sets[0])
	return header, sets, err
}

func hasCapabilities(wanted ...int) bool {
	_, sets, err := capabilities()
	return err == nil && sets[0].Effective&mask(wanted) == mask(wanted)
}

func mask(capabilities []int) (bits uint32) {
	for _, capability := range capabilities {
		bits |= 1 << capability
	}
	return bits
}
