package runner

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSpliceInPlace(t *testing.T) {
	original := make([]byte, 5<<19) // two and a half buffers
	_, _ = rand.NewChaCha8([32]byte{}).Read(original)
	path := filepath.Join(t.TempDir(), "data")
	for _, offset := range []int{0, 1 << 19, len(original) - 3} {
		for _, text := range []string{"", "a", "abc", "abcdefg"} {
			if err := os.WriteFile(path, original, 0o600); err != nil {
				t.Fatal(err)
			}
			err := spliceInPlace(path, int64(offset), 3, text)
			if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, slices.Concat(original[:offset], []byte(text), original[offset+3:])) {
				t.Errorf("%q at %d: wrong content, or %v", text, offset, err)
			}
		}
	}
}
