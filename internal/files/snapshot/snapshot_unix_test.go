//go:build unix

package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/files/gitobject"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// describe lists a tree by other means than the package's, with hard links as the first name they have.
func describe(dir string) string {
	var text strings.Builder
	first := map[uint64]string{}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		info, statErr := os.Lstat(path)
		if err != nil || statErr != nil {
			return nil //nolint:nilerr // what cannot be read is left out on both sides
		}
		name := strings.TrimPrefix(path, dir)
		value := make([]byte, 16)
		n, _ := unix.Lgetxattr(path, "user.note", value)
		target, _ := os.Readlink(path)
		fmt.Fprintf(&text, "%q %v %d %q %q", name, info.Mode(), info.ModTime().UnixNano(), target, value[:max(n, 0)])
		if info.Mode().IsRegular() {
			var st unix.Stat_t
			check(unix.Lstat(path, &st))
			if first[st.Ino] == "" {
				first[st.Ino] = name
			}
			content, _ := os.ReadFile(path)
			fmt.Fprintf(&text, " %q %q", content, first[st.Ino])
		}
		text.WriteString("\n")
		return nil
	})
	return text.String()
}

// meddle does one random thing in dir, as a claim might. Many of them fail, which is fine.
func meddle(random *rand.Rand, dir, outside string) {
	pick := func() string {
		path := dir
		for range 1 + random.IntN(3) {
			if info, err := os.Lstat(path); err != nil || !info.IsDir() {
				break
			}
			path = filepath.Join(path, string(rune('a'+random.IntN(3))))
		}
		return path
	}
	path := pick()
	if random.IntN(60) == 0 {
		path = dir
	}
	info, err := os.Lstat(path)
	isOwn := err == nil && (info.IsDir() || info.Mode().IsRegular())
	switch action := random.IntN(14); {
	case action < 3:
		_ = os.Mkdir(path, 0o755)
	case action < 6 && (isOwn || err != nil):
		_ = os.WriteFile(path, fmt.Append(nil, random.IntN(30)), 0o644)
		if isOwn && action == 3 {
			_ = os.Chtimes(path, info.ModTime(), info.ModTime())
		}
	case action == 6:
		_ = Remove(path)
	case action == 7:
		_ = Remove(path)
		_ = os.Symlink(outside, path)
	case action == 8 && isOwn:
		_ = os.Chmod(path, []fs.FileMode{0, 0o400, 0o555, 0o755, 0o700 | fs.ModeSticky}[random.IntN(5)])
	case action == 9 && isOwn:
		_ = os.Link(path, pick())
	case action == 10:
		_ = os.Rename(path, pick())
	case action == 11 && isOwn:
		_ = unix.Lsetxattr(path, "user.note", fmt.Append(nil, random.IntN(9)), 0)
	case action == 12 && isOwn:
		_ = os.Chtimes(path, time.Time{}, time.Unix(random.Int64N(2e9), 0))
	case action == 13:
		_ = unix.Mkfifo(path, 0o640)
	}
}

// disks returns a folder on the usual disk and, where there is one, on tmpfs.
func disks(t *testing.T) []string {
	t.Helper()
	dirs := []string{t.TempDir()}
	if dir, err := os.MkdirTemp("/dev/shm", "snapshot-test-"); err == nil { //nolint:usetesting // it must be on tmpfs
		dirs = append(dirs, dir)
	}
	for _, dir := range dirs {
		t.Cleanup(func() { check(Remove(dir)) })
	}
	return dirs
}

func TestRestoreUndoesAnything(t *testing.T) {
	for _, disk := range disks(t) {
		outside := filepath.Join(disk, "outside")
		check(os.MkdirAll(filepath.Join(outside, "a"), 0o755))
		check(os.WriteFile(filepath.Join(outside, "b"), []byte("theirs"), 0o644))
		untouched := describe(outside)
		for seed := range uint64(40) {
			random := rand.New(rand.NewPCG(seed, 0))
			dir := filepath.Join(disk, fmt.Sprint(seed))
			check(os.Mkdir(dir, 0o755))
			snapshots, states := []*Snapshot{nil}, []string{""}
			for step := range 16 {
				for range random.IntN(20) {
					meddle(random, dir, outside)
				}
				state := describe(dir)
				if step%4 == 0 {
					snapshots = append(snapshots, must(Take(dir, dir+".store", snapshots[random.IntN(len(snapshots))])))
					states = append(states, state)
				} else {
					i := 1 + random.IntN(len(snapshots)-1)
					if step%4 == 2 { // it must not make Restore overlook anything
						check(snapshots[i].Tidy())
					}
					check(snapshots[i].Restore())
					state = states[i]
				}
				if got := describe(dir); got != state {
					t.Fatalf("seed %d, step %d:\n%s\nwant:\n%s", seed, step, got, state)
				}
			}
		}
		if describe(outside) != untouched {
			t.Fatal("a write went through a symlink")
		}
	}
}

// oneFile returns a snapshot of a folder with one file, whose stamp is old enough to be relied on.
func oneFile(disk string) (s *Snapshot, file string) {
	file = filepath.Join(disk, "dir", "file")
	check(os.Mkdir(filepath.Dir(file), 0o755))
	check(os.WriteFile(file, []byte("stored"), 0o644))
	must(Fingerprint(disk))
	return must(Take(filepath.Dir(file), filepath.Join(disk, "store"), nil)), file
}

func restoresTo(t *testing.T, s *Snapshot, file, want string) {
	t.Helper()
	check(s.Restore())
	if got := string(must(os.ReadFile(file))); got != want {
		t.Fatalf("%s holds %q", file, got)
	}
}

func TestWriteThroughAMemoryMapIsUndone(t *testing.T) {
	for _, disk := range disks(t) {
		s, file := oneFile(disk)
		open := must(os.OpenFile(file, os.O_RDWR, 0))
		page := must(unix.Mmap(int(open.Fd()), 0, 6, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
		copy(page, strings.ToUpper(string(page)))
		check(errors.Join(unix.Munmap(page), open.Close()))
		restoresTo(t, s, file, "stored")
	}
}

func TestHardLinksToOtherPlacesAreCut(t *testing.T) {
	disk := t.TempDir()
	s, file := oneFile(disk)
	theirs := filepath.Join(disk, "theirs")
	check(os.Link(file, theirs))
	check(s.Restore())
	check(os.WriteFile(theirs, []byte("theirs"), 0o644))
	if got := string(must(os.ReadFile(file))); got != "stored" {
		t.Fatal("the file is still linked")
	}
	check(errors.Join(os.Remove(file), os.Link(theirs, file)))
	restoresTo(t, s, file, "stored")
	restoresTo(t, s, theirs, "theirs")
}

func TestOnlyNewContentIsSaved(t *testing.T) {
	disk := t.TempDir()
	base, file := oneFile(disk)
	check(os.Chmod(file, 0o600))
	check(os.WriteFile(file+"2", []byte("new"), 0o644))
	s := must(Take(base.Dir(), filepath.Join(disk, "second"), base))
	saved := must(filepath.Glob(filepath.Join(disk, "second", "*")))[0]
	if got := string(must(os.ReadFile(saved))); got != "new" {
		t.Fatalf("saved %q", got)
	}
	check(Remove(base.Dir()))
	restoresTo(t, s, file, "stored")

	check(errors.Join(os.WriteFile(saved, []byte("bad"), 0o600), os.Remove(file+"2")))
	if err := s.Restore(); !errors.Is(err, gitobject.ErrDamaged) {
		t.Fatalf("restoring from a damaged store: %v", err)
	}
}

func TestWhiteoutsAreRestored(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "upper")
	check(os.Mkdir(dir, 0o755))
	if err := unix.Mknod(filepath.Join(dir, "gone"), unix.S_IFCHR, 0); err != nil {
		t.Skipf("cannot make a whiteout here: %v", err)
	}
	s, want := must(Take(dir, dir+".store", nil)), describe(dir)
	check(errors.Join(Remove(dir), s.Restore()))
	if got := describe(dir); got != want {
		t.Fatalf("got\n%swant\n%s", got, want)
	}
}

func TestCopyAndFingerprint(t *testing.T) {
	disk := disks(t)[0]
	src := filepath.Join(disk, "src")
	check(os.MkdirAll(filepath.Join(src, "locked", "empty"), 0o755))
	file := filepath.Join(src, "locked", "file")
	check(os.WriteFile(file, []byte("text"), 0o751))
	check(errors.Join(os.Link(file, file+"2"), os.Symlink("../nowhere", file+"3"), os.Chmod(filepath.Dir(file), 0o555)))
	before := must(Fingerprint(src))

	dst := filepath.Join(disk, "new", "dst")
	check(Copy(dst, src))
	if describe(dst) != describe(src) || must(Fingerprint(src)) != before {
		t.Fatalf("got\n%swant\n%s", describe(dst), describe(src))
	}
	if err := Copy(dst, src); !errors.Is(err, fs.ErrExist) {
		t.Fatalf("copying over a full folder: %v", err)
	}
	check(Copy(dst+"2", src, filepath.Dir(file)))
	if left := must(os.ReadDir(dst + "2")); len(left) != 0 {
		t.Fatalf("copied %v", left)
	}

	info := must(os.Stat(file))
	check(errors.Join(os.WriteFile(file, []byte("TEXT"), 0), os.Chtimes(file, info.ModTime(), info.ModTime())))
	if must(Fingerprint(src)) == before {
		t.Fatal("the fingerprint missed a write that kept size and time")
	}
}
