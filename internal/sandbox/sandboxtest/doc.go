// Package sandboxtest lets a test binary play a claim that tries things, on files and loopback
// servers that the test made, and run its tests again as another user or on a stricter machine.
package sandboxtest
