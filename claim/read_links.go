package claim

import (
	"io/fs"
	"strings"

	"github.com/recheck/recheck/internal/text/document"
)

// links reads the paths that are to lead into the checkout.
func links(v document.Value) (found map[string]string) {
	for _, member := range v.Members() {
		name, target := member.Key(), member.NonEmpty()
		below := name
		for _, start := range []string{"/", "~/", "../"} {
			if rest, starts := strings.CutPrefix(name, start); starts {
				below = rest
			}
		}
		if !fs.ValidPath(below) || below == "." || strings.ContainsRune(name, 0) || strings.HasPrefix(strings.ToLower(name)+"/", ".git/") {
			member.Problemf("must be named by a path in the checkout, or by one that starts with /, ~/ or ../, with no other . or .. in it")
		}
		if target != "" && !fs.ValidPath(target) {
			member.Problemf("%q must be a relative path in the checkout, or . for its top", target)
		}
		if found == nil {
			found = map[string]string{}
		}
		found[name] = target
	}
	return found
}
