package python

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

var (
	markerToken = lazyregexp.New(`'[^']*'|"[^"]*"|[<>=!~]+|not\s+in\b|[\w.]+|\S`)
	versionLike = lazyregexp.New(`^\d+(\.\d+)*(\.\*|[a-z.+]\S*)?$`)
	clause      = lazyregexp.New(`^\s*([<>=!~]+)\s*(\S+)\s*$`)
)

// Holds evaluates an environment marker, such as "sys_platform == 'linux'". The empty one holds.
// The marker's variable "extra" equals each of extras.
func (t *Target) Holds(marker string, extras ...string) (bool, error) {
	m := markerReader{tokens: markerToken().FindAllString(marker, -1), variables: t.Markers, extras: extras}
	if len(m.tokens) == 0 {
		return true, nil
	}
	const mostTokens = 100_000
	holds := len(m.tokens) < mostTokens && m.either()
	if m.failed || len(m.tokens) > 0 {
		return false, fmt.Errorf("cannot read the marker %.200q", marker)
	}
	return holds, nil
}

// Admits reports whether the target's version meets a requirement such as ">=3.9, <3.13".
func (t *Target) Admits(requirement string) bool {
	for text := range strings.SplitSeq(requirement, ",") {
		if parts := clause().FindStringSubmatch(text); parts != nil {
			if holds, _ := compare(t.Markers["python_full_version"], parts[1], parts[2]); !holds {
				return false
			}
		}
	}
	return true
}

// markerReader evaluates a marker as it reads it. Each method takes one rule of the grammar.
type markerReader struct {
	tokens    []string
	variables map[string]string
	extras    []string
	failed    bool
}

func (m *markerReader) next() string {
	if len(m.tokens) == 0 {
		m.failed = true
		return ""
	}
	token := m.tokens[0]
	m.tokens = m.tokens[1:]
	return token
}

func (m *markerReader) skip(token string) bool {
	return len(m.tokens) > 0 && m.tokens[0] == token && m.next() != ""
}

func (m *markerReader) either() bool {
	holds := m.both()
	for m.skip("or") {
		holds = m.both() || holds
	}
	return holds
}

func (m *markerReader) both() bool {
	holds := m.comparison()
	for m.skip("and") {
		holds = m.comparison() && holds
	}
	return holds
}

func (m *markerReader) comparison() bool {
	if m.skip("(") {
		holds := m.either()
		m.failed = !m.skip(")") || m.failed
		return holds
	}
	left, operator, right := m.next(), m.next(), m.next()
	if right == "extra" {
		left, right = right, left
	}
	if left == "extra" {
		return slices.Contains(m.extras, m.value(right)) == (operator == "==")
	}
	holds, known := compare(m.value(left), operator, m.value(right))
	m.failed = m.failed || !known
	return holds
}

func (m *markerReader) value(token string) string {
	if len(token) >= 2 && (token[0] == '\'' || token[0] == '"') {
		return token[1 : len(token)-1]
	}
	value, known := m.variables[strings.ReplaceAll(token, ".", "_")] // old markers have dots, as in os.name
	m.failed = m.failed || !known
	return value
}

// compare compares as versions if both sides are, and else as texts.
func compare(left, operator, right string) (holds, known bool) {
	order := strings.Compare(left, right)
	if operator != "===" && versionLike().MatchString(left) && versionLike().MatchString(right) {
		order = compareVersions(left, right)
		if series, ok := strings.CutSuffix(right, ".*"); ok && inSeries(left, series) {
			order = 0
		}
	}
	switch strings.Join(strings.Fields(operator), " ") {
	case "==", "===":
		return order == 0, true
	case "!=":
		return order != 0, true
	case "<":
		return order < 0, true
	case "<=":
		return order <= 0, true
	case ">":
		return order > 0, true
	case ">=":
		return order >= 0, true
	case "~=":
		return order >= 0 && inSeries(left, right[:max(0, strings.LastIndexByte(right, '.'))]), true
	case "in":
		return strings.Contains(right, left), true
	case "not in":
		return !strings.Contains(right, left), true
	}
	return false, false
}

func inSeries(version, series string) bool { return strings.HasPrefix(version+".", series+".") }
