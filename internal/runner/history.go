package runner

import (
	"slices"
	"strings"
)

// missingHistoryMessages are how git says, in lower case, that it lacks a commit or a tag.
var missingHistoryMessages = []string{
	"unknown revision or path not in the working tree", "fatal: bad object", "fatal: bad revision",
	"fatal: invalid object name", "fatal: not a valid object name", "fatal: not a valid commit name",
	"fatal: invalid revision range", "exists on disk, but not in", "fatal: no names found", "fatal: no tags can describe",
}

// lacksHistory reports whether a step's git asked for history that the
// checkout does not have. Its failure then says nothing about the claim.
func (s *session) lacksHistory(step *Step) bool {
	said := strings.ToLower(step.Stderr + step.Stdout)
	return s.checkout.Shallow && slices.ContainsFunc(missingHistoryMessages, func(message string) bool {
		return strings.Contains(said, message)
	})
}
