package sandbox

import (
	"errors"
	"os"
	"path"
	"strings"
)

// Link makes a path that steps do not otherwise have lead to one that they do. It is absolute, or starts with "~/".
// It gives a step nothing that it could not reach before.
func (s *Sandbox) Link(name, target string) error {
	if below, inHome := strings.CutPrefix(name, "~/"); inHome {
		home, err := os.OpenRoot(s.home())
		if err != nil {
			return err
		}
		defer home.Close()
		return errors.Join(home.MkdirAll(path.Dir(below), 0o700), home.Symlink(target, below))
	}
	if err := s.CanLink(name); err != nil {
		return err
	}
	s.view.rules = append(s.view.rules, rule{linked, name, target})
	return nil
}

// CanLink says why an absolute path cannot be made to lead somewhere, or returns nil.
func (s *Sandbox) CanLink(name string) error {
	switch top, _, _ := strings.Cut(name[1:], "/"); {
	case s.plan.Mechanism.Kind != Namespaces:
		return errors.New("only a sandbox of namespaces can make a path outside the run's folders")
	case top == "proc" || top == "dev" || top == "sys" || s.CanRead(name) || s.leadsToRule(name):
		return errors.New("it lies among the system's own files")
	}
	return nil
}

// leadsToRule reports whether anything that steps see lies at or below a path.
func (s *Sandbox) leadsToRule(name string) bool {
	for _, r := range s.view.rules {
		if within(r.Path, name) {
			return true
		}
	}
	return false
}
