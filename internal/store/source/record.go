package source

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"unsafe"

	"github.com/recheck/recheck/internal/files/gitobject"
	"github.com/recheck/recheck/internal/files/snapshot"
)

// recordMagic is part of every checkout's key. Change it with the format of a
// record or a snapshot, or with what a checkout holds.
const recordMagic = "recheck checkout 2"

const largestRecord = 1 << 30

// record is what the cache knows of a checkout. On disk it is a checksum, then
// texts that each start with their length, then the snapshot.
type record struct {
	key       string
	notices   []string
	pointers  []string
	generated map[gitobject.ID]string
	snapshot  string
}

func appendText(out []byte, text string) []byte {
	return append(binary.LittleEndian.AppendUint32(out, uint32(len(text))), text...)
}

// write overwrites in place: the checksum exposes a torn record, and replacing
// a file makes some file systems flush it.
func (r record) write(path string, pristine *snapshot.Snapshot) (size int64, err error) {
	out := appendText(make([]byte, crc32.Size), r.key)
	for _, list := range [][]string{r.notices, r.pointers} {
		for _, text := range list {
			out = appendText(out, text)
		}
		out = appendText(out, "")
	}
	for id, text := range r.generated {
		out = appendText(appendText(out, string(id)), text)
	}
	out = pristine.Encode(appendText(out, ""))
	binary.LittleEndian.PutUint32(out, crc32.ChecksumIEEE(out[crc32.Size:]))

	if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || info.Size() != int64(len(out))) {
		if err := snapshot.Remove(path); err != nil {
			return 0, err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	_, err = file.Write(out)
	return int64(len(out)), errors.Join(err, file.Close())
}

func readRecord(path, key string) (record, bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestRecord {
		return record{}, false
	}
	data, _ := os.ReadFile(path)
	if len(data) < crc32.Size || binary.LittleEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return record{}, false
	}
	rest := unsafe.String(&data[0], len(data))[crc32.Size:] // nothing writes to data again
	next := func() (text string) {
		if len(rest) >= 4 {
			end := 4 + min(int64(binary.LittleEndian.Uint32([]byte(rest[:4]))), int64(len(rest)-4))
			text, rest = rest[4:end], rest[end:]
		}
		return text
	}
	r := record{key: next(), generated: map[gitobject.ID]string{}}
	for _, list := range []*[]string{&r.notices, &r.pointers} {
		for text := next(); text != ""; text = next() {
			*list = append(*list, text)
		}
	}
	for id := next(); id != ""; id = next() {
		r.generated[gitobject.ID(id)] = next()
	}
	r.snapshot = rest
	return r, r.key == key
}
