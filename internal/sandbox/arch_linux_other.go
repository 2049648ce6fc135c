//go:build linux && !amd64

package sandbox

func olderMetadataCalls() map[uint32]metadataCall { return nil }
