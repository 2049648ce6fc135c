package receipt

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/recheck/recheck/internal/files/atomicfile"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/document"
)

// Folder is where receipts are written.
type Folder struct {
	Dir string
	// Key signs them, unless it is nil.
	Key *Key
}

// Path is the file of a claim's receipt.
func (f Folder) Path(id string) string { return filepath.Join(f.Dir, id+".json") }

// CheckRoom refuses to let a claim's receipt replace anything but an earlier receipt.
func (f Folder) CheckRoom(id string) error {
	path := f.Path(id)
	saved, err := document.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || len(saved) == 0 || isStatement(saved) {
		return err
	}
	return fmt.Errorf("%s is not a receipt, and would be overwritten; choose another folder", path)
}

// isStatement is lenient, so that a damaged receipt can be replaced.
func isStatement(saved []byte) bool {
	return bytes.Contains(saved, []byte(`"predicateType"`)) && !bytes.Contains(saved, []byte(`"schema"`))
}

// keepOtherSigners moves a receipt that another key signed to a name of that key's own, where verify still finds it.
// It removes the one that was kept so for this key, which the new receipt replaces.
func (f Folder) keepOtherSigners(id string) error {
	keptFor := func(key ssh.PublicKey) string {
		return f.Path(fmt.Sprintf("%s.%.6x", id, sha256.Sum256(plainKey(key).Marshal())))
	}
	own := ""
	if f.Key != nil {
		own = keptFor(f.Key.public)
	}
	path := f.Path(id)
	if armoured, err := document.ReadFile(path + SignatureSuffix); err == nil {
		if signature, err := sshsig.Unarmor(armoured); err == nil && keptFor(signature.PublicKey) != own {
			kept := keptFor(signature.PublicKey)
			// Both are copied before either is replaced, so that a kill loses neither.
			text, err := document.ReadFile(path)
			if err == nil {
				err = errors.Join(atomicfile.Write(kept, text, 0o644), atomicfile.Write(kept+SignatureSuffix, armoured, 0o644))
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("cannot keep the receipt that another key signed: %w", err)
			}
		}
	}
	if own != "" {
		_, _ = os.Remove(own), os.Remove(own+SignatureSuffix) // Mostly there is none.
	}
	return nil
}

// Write saves a result's receipt. No earlier signature is left beside it, whatever fails, and no other signer's receipt is lost.
func (f Folder) Write(result *runner.Result) error {
	path := f.Path(result.ID)
	text, err := New(result).Marshal()
	if err != nil {
		return err
	}
	if err := f.keepOtherSigners(result.ID); err != nil {
		return err
	}
	if err := os.Remove(path + SignatureSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := atomicfile.Write(path, text, 0o644); err != nil || f.Key == nil {
		return err
	}
	signature, err := f.Key.Sign(text)
	if err != nil {
		return fmt.Errorf("cannot sign %s: %w; sign it with 'ssh-keygen -Y sign -n %s -f KEY %[1]s'", path, err, Namespace)
	}
	return atomicfile.Write(path+SignatureSuffix, signature, 0o644)
}
