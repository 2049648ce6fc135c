// Package reflink makes a copy of a file that shares its blocks on disk until either is written.
// XFS, Btrfs, ZFS and APFS can; ext4 cannot. Unlike a hard link, a write to one never shows in the other.
package reflink

// Clone makes a new file at dst with the content of src and mode 644, and reports whether the disk could.
// If not, it leaves nothing at dst that was not there.
func Clone(dst, src string) bool { return clone(dst, src) == nil }
