package locked

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestASourceGetsTheTimeOfItsCompiledFile(t *testing.T) {
	const then, source = 1600000000, "x = 1\n"
	for name, c := range map[string]struct {
		header [4]uint32
		moved  bool
	}{
		"Python 3.12":             {[4]uint32{0x0a0d0000 + 3531, 0, then, 6}, true},
		"Python 3.6":              {[4]uint32{0x0a0d0000 + 3379, then, 6, 0}, true},
		"rewritten by installing": {[4]uint32{0x0a0d0000 + 3531, 0, then, 260}, false},
		"checked by hash":         {[4]uint32{0x0a0d0000 + 3531, 3, then, 6}, false},
	} {
		dir := t.TempDir()
		compiled := filepath.Join(dir, "__pycache__", "a.cpython-3.pyc")
		header, err := binary.Append(nil, binary.LittleEndian, c.header)
		if err := errors.Join(err, os.Mkdir(filepath.Dir(compiled), 0o755), os.WriteFile(compiled, header, 0o644),
			os.WriteFile(filepath.Join(dir, "a.py"), []byte(source), 0o644)); err != nil {
			t.Fatal(err)
		}
		matchSourceTime(compiled)
		if info, err := os.Stat(filepath.Join(dir, "a.py")); err != nil || (info.ModTime().Unix() == then) != c.moved {
			t.Errorf("%s: the time should have moved: %v (%v)", name, c.moved, err)
		}
	}
}
