// Package archive holds the formats whose view is a set of files. Package tree lists and packs them.
package archive

import (
	"bytes"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
)

func init() {
	const tarMagicAt, insideFirstHeader = 257, 300
	format.Register(&format.Format{
		Name: "tar", Shape: format.Archive, Container: tree.Tar, Suffixes: []string{".tar"},
		Magic: func(head []byte) bool { return bytes.HasPrefix(head[min(tarMagicAt, len(head)):], []byte("ustar")) },
		// A tar ends in padding, so a cut near its end may lose nothing.
		Damages: []format.Damage{{Label: "a truncated archive", Keep: func(size int64) int64 { return min(size-1, insideFirstHeader) }}},
		Advice:  "tar --sort=name --mtime=@$SOURCE_DATE_EPOCH --owner=0 --group=0 packs the same files to the same bytes",
	}, &format.Format{
		Name: "zip", Shape: format.Archive, Container: tree.Zip, Suffixes: []string{".zip"},
		Magic:   func(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) },
		Damages: []format.Damage{{Label: "a truncated archive", Keep: format.AllButLastByte}},
		Advice:  "zip -X, on sorted files touched to SOURCE_DATE_EPOCH, packs the same files to the same bytes",
	})
}
