package sandbox

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
)

// This file keeps the user's name out of what steps write, as an anonymous reviewer needs.
// Only namespaces can change a path, the host or the account. Under Landlock the variables alone are neutral.

const (
	// NeutralUser is the name that anonymous steps run under.
	NeutralUser = "reviewer"
	neutralTop  = "/recheck"
)

func (s *Sandbox) hideIdentity() error {
	if !s.plan.Anonymous {
		return nil
	}
	home := s.Alias(s.home())
	s.env = append(s.env, "USER="+NeutralUser, "LOGNAME="+NeutralUser, "HOME="+home)
	if s.plan.Mechanism.Kind != Namespaces || s.plan.Tools.Root != "" { // An image has accounts of its own.
		return nil
	}
	for name, text := range map[string]string{
		"passwd": fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n", NeutralUser, os.Geteuid(), os.Getegid(), home),
		"group":  fmt.Sprintf("%s:x:%d:\nnogroup:x:65534:\n", NeutralUser, os.Getegid()),
	} {
		if err := s.replaceSetting(name, text); err != nil {
			return err
		}
	}
	return nil
}

// Alias returns the path by which steps are to know one of the claim's folders. For anonymous steps it is a neutral one.
func (s *Sandbox) Alias(dir string) string {
	if !s.plan.Anonymous || s.plan.Mechanism.Kind != Namespaces {
		return dir
	}
	alias := path.Join(neutralTop, filepath.Base(dir))
	s.view.addPrivate(alias, dir)
	return alias
}
