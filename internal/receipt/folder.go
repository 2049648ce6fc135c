package receipt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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

// Write saves a result's receipt. No earlier signature is left beside it, whatever fails.
func (f Folder) Write(result *runner.Result) error {
	path := f.Path(result.ID)
	text, err := New(result).Marshal()
	if err != nil {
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
