package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/redact"
)

var credentials = lazyregexp.New(`(?i)(https?://)[^/\s]*@|(://[^/\s:@]*):[^/\s]*(@)`)

// identity is an address without what may change while the repository stays the same. It names the
// repository's mirror in the cache, so it must stay as it is. What is shown goes through package redact.
func identity(address string) string {
	if !strings.Contains(address, "@") {
		return address
	}
	return credentials().ReplaceAllString(address, "$1$2$3")
}

// isLocalPath follows Git: an address is a path unless it has a colon before any slash.
func isLocalPath(address string) bool {
	colon := strings.IndexByte(address, ':')
	return colon < 0 || strings.ContainsAny(address[:colon], `/\`) || filepath.VolumeName(address) != ""
}

// vetAddress refuses what git could take for an option or a program to run,
// and with remoteOnly all that is on this machine.
func vetAddress(address string, remoteOnly bool) error {
	scheme, rest, hasScheme := strings.Cut(address, "://")
	local := isLocalPath(address) || hasScheme && scheme == "file"
	if !hasScheme {
		rest = address
	}
	authority, _, _ := strings.Cut(rest, "/")
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	_, afterColon, _ := strings.Cut(address, ":")
	switch {
	case address == "" || strings.ContainsFunc(address, unicode.IsControl) || address[0] == '-',
		!local && (strings.HasPrefix(authority, "-") || strings.HasPrefix(host, "-")):
		return fmt.Errorf("%q is not the URL of a repository", redact.Links(address))
	case local && remoteOnly:
		return fmt.Errorf("%q is a path on this machine, which a stranger's manifest or submodule may not name; "+
			"for a review, give the repository's URL; to run a manifest that you trust, clone it and run it there", address)
	case local:
		return nil
	case strings.HasPrefix(afterColon, ":") && !strings.Contains(authority, "["),
		hasScheme && !slices.Contains([]string{"https", "http", "ssh", "git", "git+ssh", "ssh+git"}, scheme):
		return fmt.Errorf("%q uses a transport that is not allowed; use https or ssh", redact.Links(address))
	}
	return nil
}

func isRelativeAddress(address string) bool {
	return strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../")
}

// joinAddress resolves a submodule's relative URL, which may not leave the parent's host.
func joinAddress(parent, relative string) (string, error) {
	if isLocalPath(parent) {
		return filepath.Join(parent, relative), nil
	}
	host, path, _ := strings.Cut(parent, ":")
	host += ":"
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		authority, below, _ := strings.Cut(rest, "/")
		host, path = host+"//"+authority+"/", below
	}
	names := strings.Split(strings.TrimRight(path, "/"), "/")
	for name := range strings.SplitSeq(relative, "/") {
		switch {
		case name == ".." && len(names) == 0:
			return "", fmt.Errorf("its URL %q leads above the host of %s", relative, redact.Links(parent))
		case name == "..":
			names = names[:len(names)-1]
		case name != "." && name != "":
			names = append(names, name)
		}
	}
	return host + strings.Join(names, "/"), nil
}
