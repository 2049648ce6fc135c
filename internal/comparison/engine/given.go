package engine

import "fmt"

// NotGivenError says that a side came without a root, or an @ file, that the policy needs.
type NotGivenError struct {
	Side, Name string
	// Rule needs the root. It is empty if Name is a member's.
	Rule string
}

func (e *NotGivenError) Error() string {
	if e.Rule == "" {
		return fmt.Sprintf("the %s has no file for the member %s", e.Side, e.Name)
	}
	return fmt.Sprintf("the %s has no root %q, which %s needs", e.Side, e.Name, e.Rule)
}
