package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/knownfailure"
)

// Withheld is a path of this machine that a step said it could not use, and that the sandbox
// does keep from it.
type Withheld struct {
	Path  string
	Write bool
}

func (w Withheld) String() string {
	if w.Write {
		return fmt.Sprintf("the sandbox does not let it write in %s; --allow-write %[1]s allows it", w.Path)
	}
	return fmt.Sprintf("the sandbox does not let it read %s; --allow-read %[1]s allows it", w.Path)
}

// Withheld looks in what a failed step printed, from its end, for a path that the sandbox withheld.
func (s *Sandbox) Withheld(output string) (Withheld, bool) {
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		complaint, complains := knownfailure.ComplainsOfPath(line)
		if !complains {
			continue
		}
		for _, word := range wordsOf(line) {
			if withheld, found := s.withheldAt(word, complaint.Denied, complaint.ReadOnly); found {
				return withheld, true
			}
		}
	}
	return Withheld{}, false
}

// wordsOf lists what may be a path in a message. One with spaces is known by the quotes or colons around it.
func wordsOf(line string) []string {
	split := func(separators string) []string {
		return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(separators, r) })
	}
	var spaced []string
	for _, phrase := range split(":'\"`‘’") {
		phrase = strings.TrimSpace(phrase)
		if _, _, exists := resolve(phrase); exists && strings.Contains(phrase, " ") {
			spaced = append(spaced, phrase)
		}
	}
	return append(spaced, split(" \t\r:,'\"`‘’()")...)
}

func (s *Sandbox) withheldAt(word string, refused, writing bool) (Withheld, bool) {
	path, _, exists := resolve(word)
	if !exists {
		path, _, exists = resolve(filepath.Dir(word))
		if !exists || !refused {
			return Withheld{}, false
		}
		writing = true
	}
	inHidden := slices.ContainsFunc(s.plan.Hidden, func(dir string) bool { return within(path, dir) })
	if inHidden || path == "/" || within(path, "/proc") || within(path, "/dev") {
		return Withheld{}, false
	}
	switch cover := s.cover(path); {
	case cover.Access == writable, cover.Access == layered, cover.Access == private && cover.Path == path:
		return Withheld{}, false
	case cover.Access == readable, cover.Access == granted, s.inImage(path):
		// The line may also name the program that complains, or a file that is closed to the user anyway.
		info, err := os.Stat(path)
		return Withheld{path, true}, err == nil && (writing || refused && ownedByUser(path)) && (info.IsDir() || info.Mode()&0o111 == 0)
	}
	return Withheld{path, writing}, true
}

// cover returns the rule that decides about a resolved path.
func (s *Sandbox) cover(path string) rule {
	rules := slices.Clone(s.view.rules)
	for _, o := range s.overlays {
		rules = append(rules, rule{Access: layered, Path: o.dir})
	}
	found := rule{Access: hidden}
	for _, r := range settle(rules) {
		if within(path, r.Path) {
			found = r
		}
	}
	return found
}
