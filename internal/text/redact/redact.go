// Package redact takes credentials and home folders out of text. It is the only package that does.
package redact

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

const wordStart = "^|[\\s\"'`(=]|file://"

var (
	urlUser   = lazyregexp.New(`(://)[^/\s]*@`)
	urlSecret = lazyregexp.New(`(?i)([?&#][\w.-]*(?:token|key|sig|secret|passw|credential|auth)[\w.-]*=)[^&\s]+`)
	withQuery = lazyregexp.New(`(?:\?|://)\S*`)
	urlQuery  = lazyregexp.New(`(://[^\s?#]*)[?#][^\s'"]*[^\s'":;,]`)
	scpUser   = lazyregexp.New(`^[^/:@\s]+@([^/:\s]+:)`)
	tildeUser = lazyregexp.New(`([:/])~[^/]+/`)
	home      = lazyregexp.New(`(?i)(^|[^\w.-])(?:[a-z]:)?[/\\](?:home|users)[/\\]+[\pL\pN_][^/\\\s"',;:)]*`)
	// mountedHome must start a word, so that it is no part of a URL or of a relative path.
	mountedHome = lazyregexp.New(`(?i)(` + wordStart + `)(?:/[\w.-]+)+?/(?:home|users)\d*/[\pL\pN_][^/\\\s"',;:)]*`)
	// knownHome finds root's and this user's, which may lie anywhere.
	knownHome = sync.OnceValue(knownHomePattern)
)

func knownHomePattern() *regexp.Regexp {
	folders := "/root"
	if own, err := os.UserHomeDir(); err == nil && utf8.ValidString(own) && filepath.IsAbs(own) && filepath.Dir(own) != filepath.Clean(own) {
		folders = regexp.QuoteMeta(filepath.Clean(own)) + "|" + folders
	}
	return regexp.MustCompile(`(` + wordStart + `)(?:` + folders + `)($|[^\w.-]|\.(?:\s|$))`)
}

// Credentials drops the user and password of each URL in text, and the values of parameters named like secrets.
// Package report puts all that leaves the program through it.
func Credentials(text string) string {
	if !MayHoldCredentials(text) {
		return text
	}
	return withQuery().ReplaceAllStringFunc(urlUser().ReplaceAllString(text, "$1"), func(word string) string {
		return urlSecret().ReplaceAllString(word, "${1}REDACTED")
	})
}

// Part is text[start:end] with a star for each byte of a credential, even where the cut runs through its address.
func Part(text string, start, end int) string {
	const longestAddress = 8 << 10
	from := max(0, start-longestAddress)
	near := text[from:min(len(text), end+longestAddress)]
	if !MayHoldCredentials(near) {
		return text[start:end]
	}
	hidden := []byte(near)
	hide := func(secret []byte) { copy(secret, strings.Repeat("*", len(secret))) }
	for _, at := range urlUser().FindAllStringSubmatchIndex(near, -1) {
		hide(hidden[at[3] : at[1]-len("@")])
	}
	for _, word := range withQuery().FindAll(hidden, -1) {
		for _, at := range urlSecret().FindAllSubmatchIndex(word, -1) {
			hide(word[at[3]:at[1]])
		}
	}
	return string(hidden[start-from : end-from])
}

// MayHoldCredentials is a quick test. Credentials changes no text that fails it.
func MayHoldCredentials(text string) bool {
	return strings.Contains(text, "://") || strings.Contains(text, "?") && strings.Contains(text, "=")
}

// Links is for text that names what recheck fetches. Each URL in it loses its user, its
// password and its whole query, since a parameter of any name may be a credential.
func Links(text string) string {
	if !MayHoldCredentials(text) {
		return text
	}
	return urlQuery().ReplaceAllString(urlUser().ReplaceAllString(text, "$1"), "$1?...")
}

// Text is Credentials, and also writes each home folder as ~.
func Text(text string) string {
	text = knownHome().ReplaceAllString(Credentials(text), "$1~$2")
	return home().ReplaceAllString(mountedHome().ReplaceAllString(text, "$1~"), "$1~")
}

// Own returns what takes this user's home folder out of a text, or of JSON, wherever it stands. Each of more is a folder of
// theirs too, and becomes its name for it. Unlike Text, it leaves other people's folders as they are.
func Own(more map[string]string) func(string) string {
	names := map[string]string{}
	maps.Copy(names, more)
	if own, err := os.UserHomeDir(); err == nil {
		names[own] = "~"
		if resolved, err := filepath.EvalSymlinks(own); err == nil {
			names[resolved] = "~"
		}
	}
	// The longer of two folders may lie in the other.
	folders := slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return func(text string) string {
		for _, folder := range folders {
			if clean := filepath.Clean(folder); utf8.ValidString(clean) && filepath.IsAbs(clean) && filepath.Dir(clean) != clean && strings.Contains(text, clean) {
				whole := regexp.MustCompile(`(^|[^\w.-]|\\[nrt])` + regexp.QuoteMeta(clean) + `($|[^\w-])`)
				for range 2 { // Two in a row share the character between them.
					text = whole.ReplaceAllString(text, "${1}"+names[folder]+"${2}")
				}
			}
		}
		return text
	}
}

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
