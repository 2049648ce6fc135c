package draft

import (
	"slices"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Most Go tests take 0.00s in most runs, and a few runs cannot show that this
// is chance. So the events of go test -json are known by their shape: all of
// their times vary, and so may the order of tests that run side by side.

const goTestTimes = `^(?:\s*--- (?:PASS|FAIL|SKIP): .* \(|(?:ok  |FAIL)\t\S+\t)(\d+\.\d+)s\b`

var goTestTime = lazyregexp.New(goTestTimes)

func isGoTest(m *member) bool {
	if !m.declaredFormat().Lines || len(m.values[0].children) == 0 {
		return false
	}
	first := m.values[0].children[0]
	return first.get("Action") != nil && (first.get("Package") != nil || first.get("ImportPath") != nil)
}

func goTestsInterleave(events *node) bool {
	text := func(event *node, key string) string {
		if value := event.get(key); value != nil {
			return value.text
		}
		return ""
	}
	return slices.ContainsFunc(events.children, func(event *node) bool {
		return text(event, "Action") == "pause" || text(event, "Package") != text(events.children[0], "Package")
	})
}

// isGoTestTime reports whether a duration is one that go test itself measured.
func (m *mark) isGoTestTime() bool {
	f := m.site.field
	if !isGoTest(f.member) {
		return false
	}
	return slices.Equal(f.name, name{"elapsed"}) || slices.Equal(f.name, name{"output"}) && goTestTime().MatchString(m.site.texts[0])
}
