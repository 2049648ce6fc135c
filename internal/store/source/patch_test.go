package source

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAPatchChangesOnlyTheCopyAndRunsNoFilter(t *testing.T) {
	const filter = "[filter \"x\"]\n\tclean = cat\n\tsmudge = echo filtered\n"
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a.patch":   "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+new\n",
		"gitconfig": filter, "top/a.txt": "old\n", "top/.gitattributes": "* filter=x\n",
		// With these, git would take the folder itself for a repository.
		"top/config": filter, "top/HEAD": "ref: refs/heads/main\n", "top/objects/a": "", "top/refs/a": "", "top/info/attributes": "* filter=x\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(dir, "gitconfig"))
	if err := CopyPatched(t.Context(), filepath.Join(dir, "copy"), filepath.Join(dir, "top"), filepath.Join(dir, "a.patch")); err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]string{"top": "old\n", "copy": "new\n"} {
		if got, err := os.ReadFile(filepath.Join(dir, folder, "a.txt")); string(got) != want {
			t.Errorf("%s: got %q, want %q: %v", folder, got, want, err)
		}
	}
}
