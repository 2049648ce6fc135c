package solve

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/env/python"
)

// boundPython keeps the solver to the Pythons that can read the code. Code that shows no sign of Python 2
// gets Python 3, since under Python 2 it would fail or, worse, divide otherwise.
func (s *survey) boundPython() {
	w := s.find("python")
	if w == nil {
		return
	}
	namesTwo := strings.HasPrefix(strings.TrimLeft(w.version, "="), "2") || w.version == "<3"
	switch {
	case s.dialect.minor > 0:
		w.bound = fmt.Sprint(">=3.", s.dialect.minor)
		if w.hinted && !mayMeet(strings.TrimSuffix(w.version, ".*"), w.bound) {
			w.version = ""
		}
	case namesTwo, s.dialect.two && !python3().MatchString(w.version):
		w.bound = "<3"
	default:
		w.bound = ">=3"
	}
}

// A conditional requirement applies only to some versions of Python.
type conditional struct {
	want
	marker string
}

// settleMarkers adds the requirements whose markers hold. They can be judged only for one Python, so that one becomes the preferred.
func (s *survey) settleMarkers(day time.Time) {
	if len(s.conditionals) == 0 {
		return
	}
	s.guess(s.conditionals[0].origin, "python")
	s.boundPython()
	w := s.find("python")
	version := likelyPython(w.spec(), day)
	if series(w.version) == "" && !w.required {
		w.bound, w.version, w.hinted = w.spec(), series(version), true
	}
	for _, c := range s.conditionals {
		if holds, err := targetFor(version).Holds(c.marker); holds || err != nil {
			s.add(c.want)
		}
	}
}

// likelyPython is the version that meets a constraint and is nearest to the newest of a day.
func likelyPython(constraint string, day time.Time) string {
	if pin := pinned().FindStringSubmatch(constraint); pin != nil && strings.Contains(pin[1], ".") {
		return pin[1]
	}
	// Python 3.8 came out in October 2019, and there has been one a year since.
	newest := max(6, day.AddDate(0, -10, 0).Year()-2011)
	for distance := range 20 {
		for _, minor := range []int{newest - distance, newest + distance} {
			if version := fmt.Sprintf("3.%d.99", minor); minor >= 4 && mayMeet(version, constraint) {
				return version
			}
		}
	}
	return "2.7.18"
}

// targetFor describes this machine with a version of Python, as markers see it.
func targetFor(version string) *python.Target {
	machine := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	if runtime.GOOS == "darwin" && runtime.GOARCH == "arm64" {
		machine = "arm64"
	}
	return &python.Target{Markers: map[string]string{
		"sys_platform": runtime.GOOS, "platform_system": map[string]string{"linux": "Linux", "darwin": "Darwin"}[runtime.GOOS],
		"os_name": "posix", "platform_machine": machine, "implementation_name": "cpython", "platform_python_implementation": "CPython",
		"python_version": strings.TrimSuffix(series(version), ".*"), "python_full_version": version,
	}}
}

// jupyterBounds are the oldest parts of Jupyter that execute a notebook together. Older ones lack bounds on what they need.
var jupyterBounds = []struct{ name, bound string }{
	{"nbconvert", ">=5.4"}, {"jupyter_client", ">=5.3"}, {"jupyter_core", ">=4.6"}, {"ipykernel", ">=4.10"},
}

var isJupyter = matches(`^(?:jupyter.*|notebook|nb(?:convert|format|client|classic)|ipy(?:kernel|thon.*|widgets)|widgetsnbextension|qtconsole|` +
	`traitlets|tornado|pyzmq|terminado|mistune|prompt.toolkit|jedi|parso|bleach|pandocfilters|testpath|entrypoints)$`)

// fitJupyter sets aside the versions that are declared for Jupyter's own parts. They make no result, and a list
// that pins only some of them gives a stack that does not start.
func (s *survey) fitJupyter() {
	if w := s.find("nbconvert"); w == nil || !w.used && !w.required {
		return
	}
	s.guess("nbconvert runs the notebooks with it", "jupyter_client", "jupyter_core")
	if s.find("r-irkernel") == nil {
		s.guess("nbconvert runs the notebooks with it", "ipykernel")
	}
	for _, w := range s.wants {
		if isJupyter(w.names[0]) {
			w.isTool = true
			if !w.required {
				w.version = ""
			}
		}
	}
	for _, part := range jupyterBounds {
		if w := s.find(part.name); w != nil {
			w.bound = part.bound
		}
	}
}
