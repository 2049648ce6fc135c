package pin

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/document"
)

func (c *Checker) checkListed(ctx context.Context, subject pinned, listing claim.Listing) error {
	listed, err := c.lookUp(ctx, listing)
	if err == nil && subject.Files != nil {
		err = subject.hasListedFiles(listed, listing.Prefix)
	} else if err == nil {
		err = subject.hasListedDigest(ctx, listed)
	}
	if err != nil {
		return fmt.Errorf("listed_in %s at %s: %w", listing.File, listing.At, err)
	}
	return nil
}

// lookUp returns the one value that a listing selects in its receipt.
func (c *Checker) lookUp(ctx context.Context, listing claim.Listing) (document.Value, error) {
	var none document.Value
	path, err := selector.Parse(listing.At)
	if err != nil {
		return none, err
	}
	receipt, err := c.see(ctx, listing.File)
	if err != nil {
		return none, err
	}
	doc, err := readReceipt(ctx, listing.File, receipt.onDisk)
	if err != nil {
		return none, err
	}
	values := path.Select(doc.Root())
	if len(values) != 1 {
		return none, badEvidencef("expected one value there, saw %d", len(values))
	}
	return values[0], nil
}

func readReceipt(ctx context.Context, name, onDisk string) (*document.Document, error) {
	var saved bytes.Buffer
	tooLarge := false
	err := copySingle(ctx, onDisk, func(size int64) io.Writer {
		tooLarge = size > document.MaxBytes
		if tooLarge {
			return io.Discard
		}
		return &saved
	})
	if err != nil {
		return nil, err
	}
	if tooLarge {
		return nil, fmt.Errorf("the receipt is over the limit of %d MiB", document.MaxBytes>>20)
	}
	doc, err := document.Parse(name, saved.Bytes())
	if err == nil {
		err = doc.Err()
	}
	if err != nil {
		return nil, badEvidence{err}
	}
	return doc, nil
}

func (p pinned) hasListedDigest(ctx context.Context, listed document.Value) error {
	digest, err := listedDigest(listed)
	if err != nil {
		return err
	}
	return p.hasDigest(ctx, digest)
}

func (p pinned) hasListedFiles(listed document.Value, prefix string) error {
	if listed.Kind() != '{' {
		return badEvidencef("a folder needs a map of names to digests there")
	}
	want := map[string]string{}
	for _, entry := range listed.Members() {
		name, ok := strings.CutPrefix(entry.Key(), prefix)
		if !ok {
			continue
		}
		digest, err := listedDigest(entry)
		if err != nil {
			return err
		}
		want[name] = digest
	}
	if len(want) == 0 {
		return badEvidencef("no entry starts with %q", prefix)
	}
	return p.hasFiles(want)
}

func listedDigest(v document.Value) (string, error) {
	digest := strings.TrimPrefix(strings.ToLower(v.Text()), "sha256:")
	if raw, err := hex.DecodeString(digest); err != nil || len(raw) != sha256.Size {
		return "", badEvidencef("%s, on line %d, is not a SHA-256 digest", v.Path(), v.Line())
	}
	return digest, nil
}
