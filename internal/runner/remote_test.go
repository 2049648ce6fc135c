package runner

import "testing"

func TestURLsAndRevisions(t *testing.T) {
	for name, want := range map[string][2]string{
		"https://example.org/a.git":            {"https://example.org/a.git", "HEAD"},
		"https://example.org/a.git@v1":         {"https://example.org/a.git", "v1"},
		"https://token@example.org/a@topic/x":  {"https://token@example.org/a", "topic/x"},
		"https://example.org/@lab/a":           {"https://example.org/@lab/a", "HEAD"},
		"https://example.org/@lab/a/@tool@1.0": {"https://example.org/@lab/a/", "tool@1.0"},
		"ssh://git@example.org:2222/a.git":     {"ssh://git@example.org:2222/a.git", "HEAD"},
		"git@example.org:lab/a.git":            {"git@example.org:lab/a.git", "HEAD"},
		"git@example.org:lab/a.git@main":       {"git@example.org:lab/a.git", "main"},
		"file:///srv/a@main":                   {"file:///srv/a", "main"},
	} {
		if address, rev := SplitRevision(name); !IsURL(name) || [2]string{address, rev} != want {
			t.Errorf("%s: got %q at %q", name, address, rev)
		}
	}
	for _, name := range []string{"table-2", "recheck/a.json", "./a.b:c", `C:\claims`, "a@b", ":x"} {
		if IsURL(name) {
			t.Errorf("%s was taken for a URL", name)
		}
	}
	if shown := (&Origin{address: "https://user:token@example.org/a"}).String(); shown != "https://example.org/a" {
		t.Errorf("shown as %s", shown)
	}
}
