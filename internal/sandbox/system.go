package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/sandbox/process"
)

// systemFolders hold programs, libraries and their settings. The rest of /var, /run, /srv, /mnt
// and the like hold people's data and services' sockets.
var systemFolders = []string{
	"/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/usr", "/etc", "/opt", "/sys",
	"/nix/store", "/gnu/store", "/snap", "/run/current-system", "/run/opengl-driver",
	"/var/cache/fontconfig", "/var/lib/ca-certificates", "/var/lib/dpkg", "/var/lib/ghc",
	"/var/lib/gems", "/var/lib/rpm", "/var/lib/texmf",
}

func systemView() view {
	var v view
	v.add(readable, systemFolders...)
	v.add(hidden, privateSettings()...)
	return v
}

// InSystem reports whether a resolved path lies in one of the folders that every step can read.
func InSystem(path string) bool {
	return slices.ContainsFunc(systemFolders, func(dir string) bool { return within(path, dir) })
}

// privateSettings lists what root may read in /etc and others may not, such as host keys.
var privateSettings = sync.OnceValue(func() (paths []string) {
	if os.Geteuid() != 0 {
		return nil
	}
	_ = filepath.WalkDir("/etc", func(path string, entry fs.DirEntry, err error) error { // It returns no error.
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return nil // What we cannot read, the claim cannot either.
		}
		if info, err := entry.Info(); err == nil && info.Mode()&0o004 == 0 {
			paths = append(paths, path)
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
	return paths
})

// secrets lists what stays hidden even if it lies in a system folder, a toolchain or the clone.
func secrets(env []string) []string {
	paths := []string{"/sys/firmware", "/sys/kernel/debug", "/sys/kernel/tracing"}
	if home, _ := process.Getenv(env, "HOME"); home != "" {
		if resolved, _, ok := resolve(home); ok && InSystem(resolved) && !slices.Contains(systemFolders, resolved) && !IsBinFolder(resolved) {
			paths = append(paths, home)
		}
	}
	for _, name := range []string{"SSH_AUTH_SOCK", "GPG_AGENT_INFO", "DOCKER_HOST"} {
		value, _ := process.Getenv(env, name)
		socket, _, _ := strings.Cut(strings.TrimPrefix(value, "unix://"), ":")
		paths = append(paths, socket)
	}
	return paths
}

// gpuDevices lists the devices of NVIDIA, AMD and Intel accelerators, and of WSL's.
func gpuDevices(dev string) []string {
	entries, _ := os.ReadDir(dev)
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, "nvidia") || slices.Contains([]string{"accel", "dri", "dxg", "kfd"}, name) {
			names = append(names, name)
		}
	}
	return names
}

// IsBinFolder reports whether a folder has a name that is given to folders of programs.
func IsBinFolder(dir string) bool {
	return slices.Contains([]string{"bin", "sbin", "shims", "condabin"}, filepath.Base(dir))
}
