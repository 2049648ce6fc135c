// Package lockfile reads the lock files of conda, pixi, uv and pip into the packages to install.
// It knows a lock by its content, and refuses one that leaves any of those packages without a SHA-256.
package lockfile

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env/python"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/internal/text/redact"
)

// MaxSize bounds a lock file.
const MaxSize = 64 << 20

// A File is one package's archive.
type File struct {
	// Package is the package's name, and Name the file's.
	Package string `json:"package"`
	Name    string `json:"name"`
	URL     string `json:"url"`
	SHA256  string `json:"sha256"`
	// Path stands in for URL if the file lies beside the lock. It is relative to the lock.
	Path string `json:"-"`
}

// A Requirement is a Python package for which the lock has digests, and leaves the files to an index.
type Requirement struct {
	// Version is empty if the lock does not give an exact one.
	Package, Version string
	SHA256           []string
}

// A Lock is what to install on one machine.
type Lock struct {
	// Conda lists conda packages, each after those that it depends on.
	Conda []File
	// Python lists wheels and source archives.
	Python []File
	// R lists the sources of R packages, each after those that it needs.
	R []File
	// Requirements are to be looked up in Indexes, which are pages of the simple repository API with
	// {} for the package's name. An empty one stands for the installer's own index.
	Requirements []Requirement
	Indexes      []string
	// Groups spells the setting by which Choice.Settings chose other groups than dev, or is empty.
	Groups []string
	// Projects are Python projects that the lock names by a folder, relative to itself.
	Projects []string
}

// A Choice picks one environment out of a lock.
type Choice struct {
	// Platform is as conda names it, such as linux-64.
	Platform string
	// Name is a pixi environment, a category of conda-lock, or an extra or group of uv. It may be empty.
	Name string
	// Settings is the text of the pyproject.toml beside the lock, which names the groups that uv installs. It may be empty.
	Settings string
	// Target is asked for the user's Python, by a lock that brings none.
	Target func() (*python.Target, error)
}

// Platform is conda's name for this machine.
func Platform() string {
	system := map[string]string{"darwin": "osx", "windows": "win"}[runtime.GOOS]
	machine := map[string]string{"amd64": "64", "386": "32"}[runtime.GOARCH]
	if runtime.GOOS == "linux" && runtime.GOARCH == "arm64" {
		machine = "aarch64"
	}
	return cmp.Or(system, runtime.GOOS) + "-" + cmp.Or(machine, runtime.GOARCH)
}

// A kind is one sort of lock, known by a line that only it has.
type kind struct {
	mark func() *regexp.Regexp
	read func(text string, choice Choice) (*Lock, error)
}

var (
	explicitMark     = lazyregexp.New(`(?m)^\s*@EXPLICIT\s*$`)
	requirementsMark = lazyregexp.New(`(?m)^[^#\n]*--hash[= ]`)
	kinds            = []kind{
		{explicitMark, readExplicit},
		{lazyregexp.New(`(?m)^environments:`), readPixi},
		{lazyregexp.New(`(?m)^package:`), readCondaLock},
		{lazyregexp.New(`(?m)^requires-python\s*=`), readUV},
		{requirementsMark, readRequirements},
		// Requirements without hashes are read only to be refused by name.
		{lazyregexp.New(`\A(\s*[#-].*\n)*\s*\w[\w.-]*(\[.*\])?[ \t]*([<>=!~]=|[<>@;]|\n|\z)`), readRequirements},
	}
)

// Read reads a lock file's bytes. An error that is an *obstacle.Error says what to do.
func Read(saved []byte, choice Choice) (*Lock, error) {
	text, err := Text(saved)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, obstacle.New("it is empty", "write it again, or make one with 'recheck lock'")
	}
	for _, k := range kinds {
		if k.mark().MatchString(text) {
			return k.read(text, choice)
		}
	}
	return nil, obstacle.New("it is not a pixi.lock, a conda-lock.yml, an @EXPLICIT list, a uv.lock or requirements with --hash",
		"'recheck lock' makes a lock from what a repository declares or imports")
}

// Text decodes a lock or a list of requirements. As for pip and conda, a line ends in LF, CRLF or CR.
func Text(saved []byte) (string, error) {
	text, _, err := charset.Decode(saved)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}

var (
	sha256Digits = lazyregexp.New(`^[0-9a-f]{64}$`)
	plainName    = lazyregexp.New(`^\w[\w.+!=~-]*$`)
)

// NewFile vets a package's address and digest. rehash is the advice for a lock that has no digest.
// An empty name is taken from the file's.
func NewFile(name, address, digest, rehash string) (File, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return File{}, fmt.Errorf("%q is not the URL of a package", redact.Links(address))
	}
	parsed.Fragment = ""
	f := File{Name: path.Base(parsed.Path), URL: parsed.String(), SHA256: strings.ToLower(strings.TrimPrefix(digest, "sha256:"))}
	f.Package = cmp.Or(name, condaName(f.Name))
	switch {
	case !sha256Digits().MatchString(f.SHA256):
		return f, unhashed(f.Package, rehash)
	case parsed.Scheme != "https":
		return f, obstacle.New(fmt.Sprintf("package %s comes from %s, which is not an https URL", f.Package, redact.Links(f.URL)),
			"lock it from a channel or an index that others can reach")
	case !plainName().MatchString(f.Name):
		return f, fmt.Errorf("package %s has the file name %q, which no package has", f.Package, f.Name)
	}
	return f, nil
}

func unhashed(name, rehash string) error {
	return obstacle.New(fmt.Sprintf("package %s has no SHA-256, so the lock does not pin it", name), rehash)
}

func noSuchName(name, what string, known []string) error {
	if len(known) == 0 {
		return obstacle.New(fmt.Sprintf("it has no %s %q", what, name), "remove environment.name")
	}
	slices.Sort(known)
	return obstacle.New(fmt.Sprintf("it has no %s %q, only %s", what, name, strings.Join(slices.Compact(known), ", ")), "set environment.name to one of those")
}

// Find returns a repository's own locks, among the slash-separated names of its files. Only those
// nearest the top count. It calls read for the files whose names leave it open.
func Find(names []string, read func(name string) ([]byte, error)) []string {
	depth := func(name string) int { return strings.Count(name, "/") }
	var found []string
	for _, name := range slices.SortedFunc(slices.Values(names), func(a, b string) int { return cmp.Or(depth(a)-depth(b), cmp.Compare(a, b)) }) {
		const deepest = 2
		if depth(name) > deepest || len(found) > 0 && depth(name) > depth(found[0]) {
			break
		}
		if isLock(name, read) {
			found = append(found, name)
		}
	}
	return found
}

var (
	lockName      = lazyregexp.New(`(?i)^(pixi\.lock|uv\.lock|(.*[.-])?conda-lock\.ya?ml)$`)
	maybeLockName = lazyregexp.New(`(?i)\.lock$|(requirements|explicit|spec|conda|lock|env).*\.txt$`)
	foreignFolder = lazyregexp.New(`(^|/)(\.pixi|\.venv|node_modules|vendor|third_party|testdata|tests?|docs?|examples?)/`)
	explicitHash  = lazyregexp.New(`#(sha256:)?[0-9a-fA-F]{64}`)
	platformLine  = lazyregexp.New(`(?m)^#\s*platform:\s*(\S+)`)
)

func isLock(name string, read func(string) ([]byte, error)) bool {
	switch {
	case foreignFolder().MatchString(name):
		return false
	case lockName().MatchString(path.Base(name)):
		return true
	case !maybeLockName().MatchString(name):
		return false
	}
	saved, err := read(name)
	if err != nil {
		return false
	}
	text, _ := Text(saved)
	if !explicitMark().MatchString(text) {
		return requirementsMark().MatchString(text)
	}
	// A repository may have a list for each platform.
	platform := platformLine().FindStringSubmatch(text)
	return explicitHash().MatchString(text) && (platform == nil || platform[1] == Platform())
}
