package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Sets of Landlock's rights over files.
const (
	rightsRead   = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	rightsDevice = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSIoctlDev
	rightsAll    = ll.AccessFSResolveUnix<<1 - 1
	rightsWrite  = rightsAll &^ (ll.AccessFSMakeChar | ll.AccessFSMakeBlock)
	// rightsShared is enough for semaphores and shared memory, without a listing of other people's.
	rightsShared = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSMakeReg | ll.AccessFSRemoveFile
	// rightsOfFile are those that apply to something other than a folder.
	rightsOfFile = rightsDevice | ll.AccessFSExecute | ll.AccessFSResolveUnix
)

// A grant gives rights at and below a path.
type grant struct {
	path   string
	rights uint64
}

func (c stepPlan) landlockGrants() []grant {
	grants := []grant{{"/proc", rightsRead}, {"/dev/shm", rightsShared}}
	gpus := gpuDevices("/dev")
	for _, name := range append(gpus, plainDevices...) {
		grants = append(grants, grant{"/dev/" + name, rightsDevice | ll.AccessFSReadDir})
	}
	if c.Features.Broker {
		grants = append(grants, grant{"/dev/ptmx", rightsDevice}) // The broker opens the other end.
	}
	if len(gpus) > 0 && os.Geteuid() != 0 {
		// CUDA names its threads through /proc, and fails if it cannot.
		grants = append(grants, grant{"/proc", ll.AccessFSWriteFile | ll.AccessFSTruncate})
	}
	var hiddenPaths []string
	for _, r := range c.Rules {
		if r.Access == hidden {
			hiddenPaths = append(hiddenPaths, r.Path)
		}
	}
	for _, r := range c.Rules {
		switch r.Access {
		case readable, granted:
			grants = append(grants, splitAround(grant{r.Path, rightsRead}, hiddenPaths)...)
		case writable:
			grants = append(grants, splitAround(grant{r.Path, rightsWrite}, hiddenPaths)...)
		}
	}
	return grants
}

// splitAround splits a grant so that it leaves out the hidden paths, since Landlock can only allow.
func splitAround(g grant, hiddenPaths []string) []grant {
	if !slices.ContainsFunc(hiddenPaths, func(path string) bool { return within(path, g.path) }) {
		return []grant{g}
	}
	if slices.Contains(hiddenPaths, g.path) {
		return nil
	}
	grants := []grant{{g.path, ll.AccessFSReadDir}}
	entries, _ := os.ReadDir(g.path)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			grants = append(grants, splitAround(grant{filepath.Join(g.path, entry.Name()), g.rights}, hiddenPaths)...)
		}
	}
	return grants
}

// restrict puts this thread alone under Landlock, so that the supervisor stays out of the
// command's reach. The library's own entry points restrict every thread.
func (c stepPlan) restrict(grants []grant) error {
	attr := ll.RulesetAttr{HandledAccessFS: knownRights(c.Features.ABI)}
	if c.Features.ABI >= abiTCP && !c.Features.Broker {
		attr.HandledAccessNet = ll.AccessNetBindTCP | ll.AccessNetConnectTCP
	}
	if c.Features.ABI >= abiScopes {
		attr.Scoped = ll.ScopeAbstractUnixSocket | ll.ScopeSignal
	}
	ruleset, err := ll.LandlockCreateRuleset(&attr, 0)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	for _, g := range grants {
		if err := addGrant(ruleset, g.path, g.rights&attr.HandledAccessFS); err != nil {
			return &os.PathError{Op: "allow", Path: g.path, Err: err}
		}
	}
	if attr.HandledAccessNet != 0 {
		if err := c.addPorts(ruleset); err != nil {
			return err
		}
	}
	return ll.LandlockRestrictSelf(ruleset, 0)
}

func (c stepPlan) addPorts(ruleset int) error {
	ports := []uint16{c.ProxyPort}
	for _, allowed := range c.Allowed {
		ports = append(ports, allowed.Port)
	}
	for _, port := range ports {
		if err := ll.LandlockAddNetPortRule(ruleset, &ll.NetPortAttr{AllowedAccess: ll.AccessNetConnectTCP, Port: uint64(port)}, 0); err != nil {
			return err
		}
	}
	return nil
}

func knownRights(abi int) uint64 {
	switch {
	case abi >= abiUnixSockets:
		return rightsAll
	case abi >= abiDeviceIoctl:
		return ll.AccessFSIoctlDev<<1 - 1
	case abi >= abiTruncate:
		return ll.AccessFSTruncate<<1 - 1
	}
	return ll.AccessFSRefer<<1 - 1
}

func addGrant(ruleset int, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= rightsOfFile
	}
	return ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
}
