package python

import (
	"cmp"
	"context"
	_ "embed" // for the script
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

//go:embed target.py
var targetScript string

// A Target is an interpreter, as far as it decides which packages and files to install.
type Target struct {
	// Markers holds the variables of environment markers, such as python_version.
	Markers map[string]string `json:"markers"`
	// Build tells this interpreter from another of the same version.
	Build string `json:"build"`
	// Base is the program that virtual environments link to, and Stdlib its library.
	Base   string `json:"base"`
	Stdlib string `json:"stdlib"`
	// Sites are the folders of its installed packages.
	Sites    []string `json:"sites"`
	ABIFlags string   `json:"abi_flags"`
	// Glibc and MacOS are versions, or empty on another system.
	Glibc string `json:"glibc"`
	MacOS string `json:"macos"`
	// Pip is a path by which any interpreter can run pip, or is empty.
	Pip string `json:"pip"`
}

// AskTarget asks one of the user's own interpreters what it is.
func AskTarget(ctx context.Context, interpreter string) (*Target, error) {
	target := &Target{}
	return target, ask(ctx, &env.Shell{}, target, interpreter, "-I", "-B", "-c", targetScript)
}

// String names the target for a user.
func (t *Target) String() string {
	return fmt.Sprintf("Python %s on %s %s", t.Markers["python_full_version"], t.Markers["sys_platform"], t.Markers["platform_machine"])
}

// IsWheel tells a wheel from a source archive by its file name.
func IsWheel(file string) bool { return strings.HasSuffix(file, ".whl") }

// Rank says how well a package's file suits the target, by its name. It is zero for a wheel
// that cannot be installed, and lowest for a source archive.
func (t *Target) Rank(file string) int {
	if !IsWheel(file) {
		if slices.ContainsFunc([]string{".tar.gz", ".zip", ".tar.bz2", ".tgz"}, func(suffix string) bool { return strings.HasSuffix(file, suffix) }) {
			return 1
		}
		return 0
	}
	parts := strings.Split(strings.TrimSuffix(file, ".whl"), "-")
	if len(parts) < 5 {
		return 0
	}
	tags := parts[len(parts)-3:]
	interpreter, platform := 0, 0
	for version := range strings.SplitSeq(tags[0], ".") {
		for abi := range strings.SplitSeq(tags[1], ".") {
			interpreter = max(interpreter, t.rankInterpreter(version, abi))
		}
	}
	for tag := range strings.SplitSeq(tags[2], ".") {
		platform = max(platform, t.rankPlatform(tag))
	}
	if interpreter == 0 || platform == 0 {
		return 0
	}
	return interpreter*100_000 + platform
}

func (t *Target) rankInterpreter(tag, abi string) int {
	_, ourMinor, _ := strings.Cut(t.Markers["python_version"], ".")
	own := map[string]string{"cpython": "cp3", "pypy": "pp3"}[t.Markers["implementation_name"]]
	if len(tag) < len("py3") {
		return 0
	}
	family, minor := tag[:3], number(tag[3:])
	switch {
	case minor > number(ourMinor):
		return 0
	case tag == own+ourMinor && (abi == tag+t.ABIFlags || own == "pp3" && strings.HasPrefix(abi, "pypy")):
		return 400
	case family == "cp3" && own == "cp3" && abi == "abi3" && !strings.Contains(t.ABIFlags, "t"):
		return 300 + minor
	case tag == own+ourMinor && abi == "none":
		return 200
	case family == "py3" && abi == "none":
		return 100 + minor
	}
	return 0
}

var platformTag = lazyregexp.New(`^(manylinux|musllinux|macosx)_(\d+)_(\d+)_(\w+)$`)

func (t *Target) rankPlatform(tag string) int {
	machine, linux := t.Markers["platform_machine"], t.Markers["sys_platform"] == "linux"
	tag = strings.NewReplacer("manylinux1_", "manylinux_2_5_", "manylinux2010_", "manylinux_2_12_", "manylinux2014_", "manylinux_2_17_").Replace(tag)
	parts := platformTag().FindStringSubmatch(tag)
	switch {
	case tag == "any":
		return 1
	case linux && tag == "linux_"+machine:
		return 2
	case parts == nil:
		return 0
	}
	system, oldest, architecture := parts[1], parts[2]+"."+parts[3], parts[4]
	var fits bool
	switch system {
	case "manylinux":
		fits = architecture == machine && t.Glibc != "" && compareVersions(oldest, t.Glibc) <= 0
	case "musllinux":
		fits = architecture == machine && linux && t.Glibc == ""
	case "macosx":
		fat := architecture == "universal2" || machine == "x86_64" && (architecture == "intel" || architecture == "universal")
		fits = (architecture == machine || fat) && t.MacOS != "" && compareVersions(oldest, t.MacOS) <= 0
	}
	if !fits {
		return 0
	}
	return 3 + number(parts[2])*100 + number(parts[3])
}

// number reads the digits at the start of a text, and is zero if there are none.
func number(text string) int {
	n, _ := strconv.Atoi(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))])
	return n
}

// compareVersions orders two versions by their release numbers.
func compareVersions(a, b string) int {
	for a != "" || b != "" {
		if order := cmp.Compare(number(a), number(b)); order != 0 {
			return order
		}
		_, a, _ = strings.Cut(a, ".")
		_, b, _ = strings.Cut(b, ".")
	}
	return 0
}
