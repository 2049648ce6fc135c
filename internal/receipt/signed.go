package receipt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/receipt/signers"
	"github.com/recheck/recheck/internal/text/document"
)

// SignedReceipt is one receipt's file: who said what.
type SignedReceipt struct {
	Path string
	// Signer is nil unless a listed signer signed Statement.
	Signer *signers.Signer
	// Statement is nil if the file is not a receipt.
	Statement *Statement
	// Problem says why the receipt cannot count towards any quorum, if it cannot.
	Problem error
}

var (
	errUnsigned = errors.New("it is not signed: there is no .sig file beside it")
	errEdited   = errors.New("its signature does not match: the receipt was edited, or the signature is another's")
	errLineEnds = errors.New("its signature was broken by line-ending conversion (LF and CRLF); " +
		"restore the file, and mark receipts '-text' in .gitattributes")
)

// Paths returns the receipts that names stand for, each once. A name is a receipt,
// its signature, or a folder with receipts at any depth.
func Paths(names []string) ([]string, error) {
	var paths []string
	add := func(path string) {
		path = filepath.Clean(path)
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	entered := map[string]bool{}
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(strings.TrimSuffix(name, SignatureSuffix))
			continue
		}
		if err := walk(name, entered, add); err != nil {
			return nil, err
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no receipts (*.json) in %s", strings.Join(names, ", "))
	}
	return paths, nil
}

// walk finds what is named *.json or has a signature. It follows symlinks, since what it passes over may be a DRIFT.
func walk(folder string, entered map[string]bool, found func(path string)) error {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil || entered[resolved] {
		return err
	}
	entered[resolved] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if info.IsDir() {
			if err := walk(path, entered, found); err != nil {
				return err
			}
		} else if _, err := os.Lstat(path + SignatureSuffix); err == nil || strings.EqualFold(filepath.Ext(path), ".json") {
			found(path)
		}
	}
	return nil
}

// Examine reads a receipt and its signature. An error means that a file could not be read.
// Keys are judged as of now, since the times in a receipt are only its signer's word.
func Examine(path string, list *signers.List, now time.Time) (SignedReceipt, error) {
	t := SignedReceipt{Path: path}
	text, err := document.ReadFile(path)
	if err != nil {
		return t, err
	}
	armoured, err := document.ReadFile(path + SignatureSuffix)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		t.Problem = errUnsigned
	case err != nil:
		return t, err
	default:
		text = t.authenticate(text, armoured, list, now)
	}
	t.Statement, err = Parse(text)
	if err != nil && (t.Signer != nil || errors.Is(t.Problem, errUnsigned)) {
		t.Problem = err
	}
	return t, nil
}

// authenticate sets the signer or the problem, and returns the text to believe.
func (t *SignedReceipt) authenticate(text, armoured []byte, list *signers.List, now time.Time) []byte {
	signature, err := parseSignature(armoured)
	t.Problem = err
	if err != nil {
		return text
	}
	signed := signedText(signature, text)
	if signed == nil {
		t.Problem = errEdited
		return text
	}
	signer, err := list.Find(signature.PublicKey, Namespace, now)
	t.Problem = err
	if err != nil {
		return text
	}
	// The signer is known even so, and a DRIFT must not be lost to an editor's line endings.
	t.Signer = &signer
	if !bytes.Equal(signed, text) {
		t.Problem = errLineEnds
	}
	return signed
}
