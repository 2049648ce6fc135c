package sandbox

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// directoryEntries has the lines for /etc/passwd and /etc/group that only a directory service such as LDAP knows.
// glibc asks that service through a socket, which steps cannot reach, and a static binary cannot ask it at all.
var directoryEntries = sync.OnceValue(func() map[string]string {
	entries := map[string]string{}
	for database, id := range map[string]int{"passwd": os.Geteuid(), "group": os.Getegid()} {
		listed, err := os.ReadFile("/etc/" + database)
		hasID := func(line string) bool {
			fields := strings.Split(line, ":")
			return len(fields) > 3 && fields[2] == strconv.Itoa(id)
		}
		if err != nil || slices.ContainsFunc(strings.Split(string(listed), "\n"), hasID) {
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		said, _ := exec.CommandContext(ctx, "getent", database, strconv.Itoa(id)).Output()
		cancel()
		if line, _, _ := strings.Cut(string(said), "\n"); hasID(line) {
			fields := strings.Split(line, ":")
			fields[1] = "x" // NIS gives the password's hash here.
			entries[database] = strings.Join(fields, ":")
		}
	}
	return entries
})

// placeAccount lets steps look up the user's own account, where the system's files do not list it.
func (s *Sandbox) placeAccount() error {
	if s.plan.Mechanism.Kind != Namespaces || s.plan.Tools.Root != "" || s.plan.Anonymous {
		return nil
	}
	for database, line := range directoryEntries() {
		listed, err := os.ReadFile("/etc/" + database)
		if err != nil {
			return err
		}
		if err := s.replaceSetting(database, line+"\n"+string(listed)); err != nil {
			return err
		}
	}
	return nil
}

// replaceSetting gives steps another text in the place of a file of /etc.
func (s *Sandbox) replaceSetting(name, text string) error {
	own := filepath.Join(s.plan.State, name)
	if err := os.WriteFile(own, []byte(text), 0o644); err != nil {
		return err
	}
	if place, _, ok := resolve("/etc/" + name); ok {
		s.view.addPrivate(place, own)
	}
	return nil
}
