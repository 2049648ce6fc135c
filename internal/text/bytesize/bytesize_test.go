package bytesize

import (
	"strings"
	"testing"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]string{
		"": "20 GiB", "0": "0 B", "1.5 gib": "1.5 GiB", "2M": "2 MiB", "1kB": "1000 B",
		"-1": "", "lots": "", "1e9": "", "1.2.3G": "", "GB": "", "99999999T": "",
	} {
		t.Setenv("LIMIT", text)
		size, err := FromEnv("LIMIT", 20<<30)
		if want == "" && (err == nil || !strings.Contains(err.Error(), "which is not a size")) || want != "" && Format(size) != want {
			t.Errorf("%q: got %d, %v", text, size, err)
		}
	}
}
