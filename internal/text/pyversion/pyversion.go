// Package pyversion reads requirements on Python's version, such as ">=3.11,<3.14".
package pyversion

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Version is major, minor and micro.
type Version [3]int

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// Requirement is a list of clauses that must all hold.
type Requirement []clause

type clause struct {
	operator string
	numbers  []int
}

var clausePattern = lazyregexp.New(`^(>=|<=|==|!=|~=|>|<|)\s*(\d{1,4}(?:\.\d{1,4}){0,2})(?:\.\*)?$`)

// Parse reads clauses separated by commas.
func Parse(text string) (Requirement, error) {
	var requirement Requirement
	for part := range strings.SplitSeq(text, ",") {
		match := clausePattern().FindStringSubmatch(strings.TrimSpace(part))
		if match == nil {
			return nil, fmt.Errorf("%q is not a version requirement such as \">=3.11\"", text)
		}
		c := clause{operator: match[1]}
		for digits := range strings.SplitSeq(match[2], ".") {
			number, _ := strconv.Atoi(digits) // the pattern admits four digits at most
			c.numbers = append(c.numbers, number)
		}
		requirement = append(requirement, c)
	}
	return requirement, nil
}

// Admits reports whether v meets every clause. A clause compares only as many
// numbers as it gives, so "==3.11" and "<=3.11" admit 3.11.7.
func (r Requirement) Admits(v Version) bool {
	return !slices.ContainsFunc(r, func(c clause) bool { return !c.admits(v) })
}

func (c clause) admits(v Version) bool {
	n := len(c.numbers)
	order := slices.Compare(v[:n], c.numbers)
	switch c.operator {
	case ">=":
		return order >= 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case "<":
		return order < 0
	case "!=":
		return order != 0
	case "~=":
		return order >= 0 && slices.Equal(v[:n-1], c.numbers[:n-1])
	}
	return order == 0
}
