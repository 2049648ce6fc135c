package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

func olderMetadataCalls() map[uint32]metadataCall { return nil }
