// Package lazyregexp compiles a pattern on first use, so that commands which never use it start sooner.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New is regexp.MustCompile, put off until the result is first called.
func New(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
