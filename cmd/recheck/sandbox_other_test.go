//go:build !linux

package main

func init() {
	scriptConditions["sandbox"] = func() (bool, error) { return false, nil }
	scriptConditions["landlock"] = scriptConditions["sandbox"]
}
