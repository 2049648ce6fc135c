//go:build linux && !amd64 && !arm64

package sandbox

// auditArch is zero where recheck has no seccomp filter, and so no Landlock fallback.
const auditArch = 0

func olderMetadataCalls() map[uint32]metadataCall { return nil }
