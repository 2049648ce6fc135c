package experiment

import (
	"crypto/md5" //nolint:gosec // it is the authors' choice
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file keeps the authors' checksums true for changed data. A command that verifies its data would otherwise stop before it shows anything.

var anyChecksum = lazyregexp.New(`\b(?:[0-9a-f]{32}){1,2}\b`)

// withChecksums adds to a change what puts the new checksum of each file where the command reads the old one.
func (s Sensitivity) withChecksums(change dataChange) (dataChange, error) {
	const mostLists = 200
	isChanged := func(name string) bool {
		return slices.ContainsFunc(change.edits, func(e Edit) bool { return e.File == name })
	}
	lists := where(s.Honest.Files.Read, func(name string) bool {
		return s.Commit.Has(name) && (s.Commit.IsCode(name) || KindOf(name) == Log || KindOf(name) == Settings) && !isChanged(name) &&
			!s.Honest.Made(name) && anyChecksum().MatchString(s.Commit.Text(name))
	})
	if lists == nil {
		return change, nil
	}
	var pairs []string
	for _, edit := range change.edits[:min(len(change.edits), mostLists)] {
		own, err := checksumsAround(edit, s.Commit.Path(edit.File))
		if err != nil {
			return change, err
		}
		pairs = append(pairs, own...)
	}
	renew := strings.NewReplacer(pairs...)
	for _, name := range lists {
		if text := s.Commit.Text(name); renew.Replace(text) != text {
			// No manifest can declare two edits.
			change.single, change.edits = nil, append(slices.Clip(change.edits), Edit{name, RewriteText(renew.Replace)})
		}
	}
	return change, nil
}

// checksumsAround returns a file's MD5 before and after an edit, and then its SHA-256.
func checksumsAround(edit Edit, file string) (sums []string, err error) {
	original, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer original.Close()
	hashes := []hash.Hash{md5.New(), md5.New(), sha256.New(), sha256.New()} //nolint:gosec // as above
	read := io.TeeReader(original, io.MultiWriter(hashes[0], hashes[2]))
	if err = edit.Rewrite(io.MultiWriter(hashes[1], hashes[3]), read); err == nil {
		_, err = io.Copy(io.Discard, read) // An edit that drops the end does not read it.
	}
	for _, h := range hashes {
		sums = append(sums, hex.EncodeToString(h.Sum(nil)))
	}
	return sums, err
}
