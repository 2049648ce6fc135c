package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// A Seal tells whether a folder is still as it was. Unlike a Snapshot it cannot put the folder back,
// and checking it writes nothing there, so many may check at once.
type Seal struct {
	// Content is a digest of every entry's name, mode and bytes.
	Content string `json:"content"`
	// Stamps is the folder's Fingerprint, which counts only until the machine's next Boot.
	Stamps string `json:"stamps"`
	Boot   string `json:"boot"`
}

// NewSeal reads all of dir.
func NewSeal(ctx context.Context, dir string) (Seal, error) {
	stamps, err := Fingerprint(dir)
	if err != nil {
		return Seal{}, err
	}
	root, err := (&scan{keep: func(path string, n, _ *node) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return hashContent(path, n)
	}}).run(filepath.Clean(dir), nil)
	if err != nil || root == nil {
		return Seal{}, cmp.Or(err, fs.ErrNotExist)
	}
	sum := sha256.New()
	walk(placed{node: root}, func(p placed) {
		fmt.Fprintf(sum, "%q %o %x %q\n", p.path(), p.mode, string(p.id), p.target)
	})
	return Seal{Content: fmt.Sprintf("%x", sum.Sum(nil)), Stamps: stamps, Boot: bootID()}, nil
}

func hashContent(path string, n *node) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = copyPooled(sum, file)
	n.id = gitobject.ID(sum.Sum(nil))
	return err
}

// Check reports whether dir is as it was sealed. It reads the files only if their stamps do not
// vouch for them. The seal that it returns has the present stamps, to spare the next check that.
func (s Seal) Check(ctx context.Context, dir string) (renewed Seal, intact bool) {
	if s.Boot == bootID() && changeTimesAreReliable(dir) {
		if stamps, err := Fingerprint(dir); err == nil && stamps == s.Stamps {
			return s, true
		}
	}
	renewed, err := NewSeal(ctx, dir)
	return renewed, err == nil && renewed.Content == s.Content
}
