// Package redact takes credentials and home folders out of text that will be published.
package redact

import (
	"strings"

	"github.com/recheck/recheck/internal/lazyregexp"
)

var (
	urlUser   = lazyregexp.New(`(://)[^/\s]*@`)
	urlSecret = lazyregexp.New(`(?i)([?&#][\w.-]*(?:token|key|sig|secret|passw|credential|auth)[\w.-]*=)[^&\s]+`)
	scpUser   = lazyregexp.New(`^[^/:@\s]+@([^/:\s]+:)`)
	tildeUser = lazyregexp.New(`([:/])~[^/]+/`)
	home      = lazyregexp.New(`(?i)(^|[^\w.-])(?:[a-z]:)?[/\\](?:home|users)[/\\]+[\pL\pN_][^/\\\s"',;:)]*`)
)

// Credentials drops the user and password of each URL in text, and the values of parameters named like secrets.
func Credentials(text string) string {
	return urlSecret().ReplaceAllString(urlUser().ReplaceAllString(text, "$1"), "${1}REDACTED")
}

// Text is Credentials, and also writes each home folder as ~.
func Text(text string) string { return home().ReplaceAllString(Credentials(text), "$1~") }

// Address is Text for one URL, Git address or path. It drops a URL's whole query,
// since a signed link is itself a credential.
func Address(address string) string {
	scheme, rest, isURL := strings.Cut(urlUser().ReplaceAllString(address, "$1"), "://")
	if !isURL {
		return gitPath(scpUser().ReplaceAllString(address, "$1"))
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	if host, path, ok := strings.Cut(rest, "/"); ok && scheme != "https" {
		rest = host + "/" + strings.TrimPrefix(gitPath("/"+path), "/")
	}
	return scheme + "://" + rest
}

// gitPath also knows ~user, which in prose could mean "about".
func gitPath(path string) string { return Text(tildeUser().ReplaceAllString(path, "$1~/")) }
