package tree

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding/charmap"
)

// zipName returns a member's name as its writer meant it (APPNOTE.TXT, 4.6.9 and appendix D).
func zipName(f *zip.FileHeader) string {
	const fat, hpfs, ntfs, infoZipNTFS, vfat = 0, 6, 10, 11, 14
	const labelledUTF8 = 1 << 11
	system := f.CreatorVersion >> 8
	fromWindows := system == fat || system == hpfs || system == ntfs || system == infoZipNTFS || system == vfat
	name := f.Name
	if f.Flags&labelledUTF8 == 0 {
		if unicode, ok := unicodePath(f); ok {
			name = unicode
		} else if fromWindows && !utf8.ValidString(name) {
			name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a meaning
		}
	}
	if fromWindows {
		name = strings.ReplaceAll(name, `\`, "/") // as Windows PowerShell writes them
	}
	return name
}

// unicodePath reads the extra field in which WinZip, WinRAR and Info-ZIP repeat a name in UTF-8.
// Its checksum is that of the plain name, and fails if a tool has renamed the member since.
func unicodePath(f *zip.FileHeader) (string, bool) {
	const id, headerSize, nameStart = 0x7075, 4, 5
	for extra := f.Extra; len(extra) >= headerSize; {
		end := min(len(extra), headerSize+int(binary.LittleEndian.Uint16(extra[2:])))
		field := extra[headerSize:end]
		if binary.LittleEndian.Uint16(extra) == id && len(field) > nameStart && field[0] == 1 &&
			binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(f.Name)) && utf8.Valid(field[nameStart:]) {
			return string(field[nameStart:]), true
		}
		extra = extra[end:]
	}
	return "", false
}
