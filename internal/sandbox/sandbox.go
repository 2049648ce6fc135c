package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/proxy"
)

// Grants are the ways in which the user widened the sandbox. A manifest has none.
type Grants struct {
	// Read and Write hold absolute paths.
	Read, Write []string
	// Env holds the names of variables.
	Env   []string
	Hosts []proxy.Endpoint
}

// Tools are what an environment adds to the system's own programs.
type Tools struct {
	// Root, if not empty, is a resolved folder that takes the place of the system's. It needs Namespaces.
	Root string
	// Read lists the files and folders that the programs need.
	Read []string
	// Built lists folders that recheck made for the programs. They are readable even in a hidden folder.
	Built []string
	// Secrets lie inside visible folders and stay hidden, as credentials do.
	Secrets []string
	// Env tells programs where they are installed, now that HOME is another folder.
	Env []string
	// InHome lists what programs look for below HOME, and take from no variable.
	InHome []HomeLink
}

// A HomeLink is a symlink in the private home folder. Its Name is relative to that.
type HomeLink struct{ Name, Target string }

// A Plan describes the sandbox of one claim. Its paths are absolute.
type Plan struct {
	Mechanism Mechanism
	Grants    Grants
	// Env is the user's own environment. Only a few of its variables reach a step.
	Env   []string
	Tools Tools
	// Read and Write are the claim's own folders.
	Read, Write []string
	// Hidden folders stay hidden inside whatever else is visible, but for the claim's own folders.
	Hidden []string
	// Hosts are the entries of needs.network.
	Hosts []string

	// State is a folder for the private home, the temporary folder and the record of overlays.
	// Restoring its content restores what the claim sees of them.
	State string
	// Scratch is a folder for what is never restored.
	Scratch string

	// Reserve, if not nil, has the steps' supervisors ready. Its owner closes it.
	Reserve *Reserve

	// Anonymous gives steps a neutral user, host and home folder, so that what they write does not name the user.
	Anonymous bool

	// Go says that the claim runs Go, and may start from the user's caches of modules and builds.
	Go bool
}

// A Sandbox confines the steps of one claim, one at a time.
type Sandbox struct {
	plan      Plan
	view      view
	env       []string
	overlays  []overlay
	shortTemp string
	upstream  proxy.Upstream
}

// New prepares a sandbox. The mechanism must be one that confines.
func New(ctx context.Context, plan Plan) (*Sandbox, error) {
	if !plan.Mechanism.Confines() {
		return nil, errors.New("there is no sandbox here: " + plan.Mechanism.Reason)
	}
	s := &Sandbox{plan: plan, upstream: http.ProxyFromEnvironment}
	for _, dir := range []string{s.home(), s.temp(), plan.Scratch} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, fmt.Errorf("cannot make the sandbox's folders: %w", err)
		}
	}
	switch {
	case plan.Tools.Root == "":
		s.view = systemView()
	case plan.Mechanism.Kind == Namespaces:
		s.view = imageView()
	default:
		return nil, errors.New("only a sandbox of namespaces can have another root")
	}
	s.view.addTools(plan.Tools, plan.Hidden)
	s.view.add(hidden, plan.Hidden...)
	s.view.add(hidden, secrets(plan.Env)...)
	s.view.add(readable, slices.Concat(plan.Read, plan.Tools.Built)...)
	s.view.add(writable, append([]string{s.home(), s.temp()}, plan.Write...)...)
	s.view.grant(plan.Grants)

	s.env = slices.Concat(allowedVariables(plan.Env), plan.Tools.Env, []string{"HOME=" + s.home(), "TMPDIR=" + s.placeTemp()})
	s.env = append(s.env, quietTools...)
	if err := errors.Join(s.linkInHome(), s.placeAccount(), s.placeAccountHome(), s.hideIdentity(), s.shareGoCaches(ctx)); err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot make the sandbox's folders: %w", err)
	}
	s.env = append(s.env, passedVariables(plan.Env, plan.Grants.Env)...)
	return s, nil
}

// Close removes what the sandbox made outside the plan's folders.
func (s *Sandbox) Close() {
	if s.shortTemp != "" {
		_ = os.Remove(s.shortTemp) // At worst a dangling link stays in the system's temporary folder.
	}
}

// Env returns the environment that steps start from.
func (s *Sandbox) Env() []string { return slices.Clone(s.env) }

// Writable adds one of the claim's own folders.
func (s *Sandbox) Writable(dir string) { s.view.add(writable, dir) }

// Readable adds a folder of recheck's own, which steps may read.
func (s *Sandbox) Readable(dir string) { s.view.add(readable, dir) }

// CanRead reports whether steps see the machine's file at a resolved path.
func (s *Sandbox) CanRead(path string) bool {
	access := s.cover(path).Access
	return access != hidden && access != private
}

// CanWrite reports whether steps may write at a resolved path as it is.
func (s *Sandbox) CanWrite(path string) bool { return s.cover(path).Access == writable }

// Run runs one step, as process.Run does, and also says what it did on the network. A setup step
// may reach any public host if the claim declares one, since package indexes redirect.
func (s *Sandbox) Run(ctx context.Context, c process.Command, setup bool) (process.Outcome, proxy.Traffic, error) {
	rules := proxy.Rules{
		Declared:  proxy.Declared(s.plan.Hosts),
		Allowed:   s.plan.Grants.Hosts,
		AnyPublic: setup && len(s.plan.Hosts) > 0,
	}
	if c.Env == nil {
		c.Env = s.Env()
	}
	server := proxy.NewServer(rules, s.upstream)
	outcome, err := s.launch(ctx, c, rules, server)
	return outcome, server.Close(), err
}

func (s *Sandbox) home() string { return filepath.Join(s.plan.State, "home") }
func (s *Sandbox) temp() string { return filepath.Join(s.plan.State, "tmp") }

func (s *Sandbox) linkInHome() error {
	home, err := os.OpenRoot(s.home())
	if err != nil {
		return err
	}
	defer home.Close()
	for _, link := range s.plan.Tools.InHome {
		if err := errors.Join(home.MkdirAll(filepath.Dir(link.Name), 0o700), home.Symlink(link.Target, link.Name)); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return nil
}

// placeAccountHome serves programs that take the home folder from the account and not from HOME, as Java does.
// The folder is not the private home itself, since it also holds the places where toolchains are mounted.
func (s *Sandbox) placeAccountHome() error {
	if s.plan.Mechanism.Kind != Namespaces || s.plan.Tools.Root != "" { // An image may keep its tools in /root.
		return nil
	}
	path, _, ok := resolve(accountHome())
	if !ok || path == "/" || s.view.has(path) || s.cover(path).Access != hidden {
		return nil
	}
	folder := filepath.Join(s.plan.State, "account")
	err := os.Mkdir(folder, 0o700)
	s.view.addPrivate(path, folder)
	return err
}

var accountHome = sync.OnceValue(func() string {
	if fields := strings.Split(directoryEntries()["passwd"], ":"); len(fields) > 5 {
		return fields[5]
	}
	if account, err := user.LookupId(strconv.Itoa(os.Geteuid())); err == nil {
		return account.HomeDir
	}
	return ""
})

// maxTempPath leaves room for the names of Unix sockets, whose whole path has 107 bytes.
const maxTempPath = 64

// placeTemp returns the path by which steps know their temporary folder.
func (s *Sandbox) placeTemp() string {
	if s.plan.Mechanism.Kind == Namespaces && !s.view.has("/tmp") {
		s.view.addPrivate("/tmp", s.temp())
		if !s.view.has("/var/tmp") {
			s.view.addPrivate("/var/tmp", s.temp())
		}
		return "/tmp"
	}
	if link := "/tmp/recheck-" + rand.Text()[:12]; len(s.temp()) > maxTempPath && os.Symlink(s.temp(), link) == nil {
		s.shortTemp = link
		return link
	}
	return s.temp()
}
