package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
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

// NewSeal reads all of dir, which nobody may use yet. Its stamps may go on changing
// until settle returns, which is always called.
func NewSeal(ctx context.Context, dir string, settle func() error) (Seal, error) {
	content, err := digestContent(ctx, dir)
	if err := errors.Join(err, settle()); err != nil {
		return Seal{}, err
	}
	stamps, err := Fingerprint(dir)
	return Seal{Content: content, Stamps: stamps, Boot: bootID()}, err
}

func digestContent(ctx context.Context, dir string) (string, error) {
	root, err := (&scan{keep: func(path string, n, _ *node) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return hashContent(path, n)
	}}).run(filepath.Clean(dir), nil)
	if err != nil || root == nil {
		return "", cmp.Or(err, fs.ErrNotExist)
	}
	sum := sha256.New()
	walk(placed{node: root}, func(p placed) {
		fmt.Fprintf(sum, "%q %o %x %q\n", p.path(), p.mode, string(p.id), p.target)
	})
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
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
	// The stamps come first, so that they cannot vouch for a change made while the files are read.
	stamps, err := Fingerprint(dir)
	if err != nil {
		return Seal{}, false
	}
	if stamps == s.Stamps && s.Boot == bootID() && changeTimesAreReliable(dir) {
		return s, true
	}
	content, err := digestContent(ctx, dir)
	return Seal{Content: content, Stamps: stamps, Boot: bootID()}, err == nil && content == s.Content
}
