package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGPUDevices(t *testing.T) {
	dev := t.TempDir()
	for name := range strings.FieldsSeq("nvidia0 nvidiactl nvidia-caps dri kfd sda mem tty1") {
		check(t, os.Mkdir(filepath.Join(dev, name), 0o755))
	}
	if got := strings.Join(gpuDevices(dev), " "); got != "dri kfd nvidia-caps nvidia0 nvidiactl" {
		t.Errorf("got %s", got)
	}
}

func TestReadQuery(t *testing.T) {
	const query = "\x12\x34\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\x04Data\x07example\x00\x00\x01\x00\x01"
	if name, answer := readQuery([]byte(query)); name != "data.example" || string(answer[:4]) != "\x12\x34\x81\x83" {
		t.Errorf("got %q, %q", name, answer)
	}
	for cut := range len(query) {
		if name, answer := readQuery([]byte(query[:cut])); name != "" || answer != nil {
			t.Errorf("cut at %d: got %q, %q", cut, name, answer)
		}
	}
}
