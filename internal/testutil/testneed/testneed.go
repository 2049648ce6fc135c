// Package testneed decides what becomes of a test that needs more than this machine has.
package testneed

import (
	"os"
	"testing"
)

// Required reports whether every test must run, as in CI.
func Required() bool { return os.Getenv("RECHECK_TEST_REQUIRE") == "1" }

// Lacking skips a test that this machine cannot run, or fails it where every test must run.
func Lacking(t *testing.T, reason string) {
	t.Helper()
	if Required() {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
