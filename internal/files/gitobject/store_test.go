package gitobject

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func git(t *testing.T, dir, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"--git-dir", dir}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(out)
}

// history makes a repository in which one file is edited again and again, so that it packs into deltas.
func history(t *testing.T, commits, lines int) string {
	t.Helper()
	dir := t.TempDir()
	git(t, dir, "", "init", "-q", "--bare", "--template=")
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]string, lines)
	for i := range text {
		text[i] = fmt.Sprintf("%x\n", random.Uint64())
	}
	var stream strings.Builder
	for i := range commits {
		text[random.IntN(lines)] = "edited\n"
		content := strings.Join(text, "")
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter Author <author@example.org> %d +0100\ndata 0\n", 1e9+i)
		fmt.Fprintf(&stream, "M 100755 inline dir/file\ndata %d\n%s\nM 100644 inline empty\ndata 0\n", len(content), content)
	}
	git(t, dir, stream.String(), "fast-import", "--quiet")
	return dir
}

func objectsOf(t *testing.T, dir string) map[ID]Kind {
	t.Helper()
	objects := map[ID]Kind{}
	for line := range strings.Lines(git(t, dir, "", "cat-file", "--batch-all-objects", "--batch-check")) {
		fields := strings.Fields(line)
		id, _ := ParseID(fields[0])
		objects[id] = Kind(fields[1])
	}
	return objects
}

func readsAll(t *testing.T, store *Store, objects map[ID]Kind) {
	t.Helper()
	for id, kind := range objects {
		if content, err := store.Read(id, kind); err != nil || Sum(len(id), kind, content) != id {
			t.Fatalf("%s %s: %v", kind, id, err)
		}
	}
}

func TestReadsEveryWayOfStoring(t *testing.T) {
	dir := history(t, 20, 10_000)
	objects := objectsOf(t, dir)
	live := OpenStore(filepath.Join(dir, "objects")) // it must follow the objects through each repack
	defer live.Close()
	readsAll(t, live, objects)
	for _, setting := range []string{"repack.useDeltaBaseOffset=true", "repack.useDeltaBaseOffset=false", "pack.compression=0"} {
		git(t, dir, "", "-c", setting, "repack", "-qadF")
		store := OpenStore(filepath.Join(dir, "objects"))
		readsAll(t, store, objects)
		readsAll(t, live, objects)
		store.Close()
	}
}

func TestLargeIndexWithLongOffsets(t *testing.T) {
	dir := history(t, 1, 1)
	// Names with one first byte overflow the window that is read at once.
	var stream strings.Builder
	for i, n := 0, 0; n < 300; i++ {
		if text := fmt.Sprint(i); Sum(20, KindBlob, []byte(text))[0] == 0 {
			fmt.Fprintf(&stream, "blob\ndata %d\n%s\n", len(text), text)
			n++
		}
	}
	git(t, dir, stream.String(), "fast-import", "--quiet")
	packs, _ := filepath.Glob(filepath.Join(dir, "objects", "pack", "*.pack"))
	if err := os.Remove(strings.TrimSuffix(packs[0], "pack") + "idx"); err != nil {
		t.Fatal(err)
	}
	git(t, dir, "", "index-pack", "--index-version=2,100", packs[0])
	store := OpenStore(filepath.Join(dir, "objects"))
	defer store.Close()
	readsAll(t, store, objectsOf(t, dir))
	if _, err := store.Read(ID(make([]byte, 20)), KindBlob); !errors.Is(err, ErrMissing) {
		t.Fatal(err)
	}
}

func TestNoFlippedByteGivesWrongContent(t *testing.T) {
	dir := history(t, 3, 12)
	git(t, dir, "", "repack", "-qadF")
	git(t, dir, "a loose object", "hash-object", "-w", "--stdin")
	objects := objectsOf(t, dir)
	files, _ := filepath.Glob(filepath.Join(dir, "objects", "[0-9a-fp]*", "*"))
	refused := 0
	for _, path := range files {
		if strings.HasSuffix(path, ".bitmap") {
			continue
		}
		data, _ := os.ReadFile(path)
		_ = os.Chmod(path, 0o600)
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		for i, b := range data {
			_, _ = file.WriteAt([]byte{b ^ 1<<(i%8)}, int64(i))
			store := OpenStore(filepath.Join(dir, "objects"))
			for id, kind := range objects {
				content, err := store.Read(id, kind)
				if errors.Is(err, ErrDamaged) || errors.Is(err, ErrMissing) {
					refused++
				} else if err != nil || Sum(len(id), kind, content) != id {
					t.Fatalf("byte %d of %s: %s gives %q, %v", i, filepath.Base(path), id, content, err)
				}
			}
			store.Close()
			_, _ = file.WriteAt([]byte{b}, int64(i))
		}
		file.Close()
	}
	if refused == 0 {
		t.Fatal("no damage was noticed")
	}
}

func FuzzApplyDelta(f *testing.F) {
	f.Add([]byte("abcdef"), []byte{6, 5, 0x91, 1, 3, 2, 'x', 'y'})
	f.Fuzz(func(t *testing.T, from, delta []byte) {
		out, _ := applyDelta(from, delta)
		for _, b := range out[:min(len(out), 1000)] {
			if bytes.IndexByte(from, b) < 0 && bytes.IndexByte(delta, b) < 0 {
				t.Fatalf("byte %#x came from nowhere", b)
			}
		}
	})
}
