package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"time"
)

// Fingerprint sums what lstat says of dir and of everything in it, so that it
// changes when an entry is written, added, removed or replaced. It reads no
// content, and can miss a write where change times are unreliable; use a
// Snapshot where that matters.
func Fingerprint(dir string) (string, error) {
	root, err := (&scan{statOnly: true}).run(filepath.Clean(dir), nil)
	if err != nil || root == nil {
		return "absent", err
	}
	walk(placed{node: root}, func(p placed) {
		p.device = 0 // each machine numbers a shared disk in its own way
	})
	awaitTickAfter(root)
	sum := sha256.Sum256(root.encode(nil))
	return hex.EncodeToString(sum[:]), nil
}

// awaitTickAfter waits until the file system's clock has passed every change time in a tree.
// A write within the same tick as the last one would leave the same times.
func awaitTickAfter(root *node) {
	newest := int64(0)
	walk(placed{node: root}, func(p placed) { newest = max(newest, p.ctime) })
	deadline := time.Now().Add(20*time.Millisecond + time.Duration(clockStep(newest)))
	for fileClock() <= newest+clockStep(newest) && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
}

// DiskSize estimates the disk space that the tree at path takes. It leaves out
// what it cannot read.
func DiskSize(path string) int64 {
	root, _ := (&scan{statOnly: true}).run(filepath.Clean(path), nil)
	return root.diskSize()
}
