//go:build !unix

package tree

import (
	"io/fs"
	"os"
)

const readFlags = os.O_RDONLY

func inode(fs.FileInfo) uint64 { return 0 }
