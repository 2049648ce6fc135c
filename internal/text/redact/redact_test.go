package redact

import "testing"

func TestAddress(t *testing.T) {
	for address, want := range map[string]string{
		"https://reviewer:p@ss@example.org/a.zip?X-Signature=1#key": "https://example.org/a.zip",
		"https://example.org/users/reviewer/data.zip":               "https://example.org/users/reviewer/data.zip",
		"ssh://reviewer@example.org/home/reviewer/paper.git":        "ssh://example.org/~/paper.git",
		"reviewer@example.org:~reviewer/paper.git":                  "example.org:~/paper.git",
		"audit/run.tar.gz//home/reviewer/run":                       "audit/run.tar.gz/~/run",
		"docs/home/index.md":                                        "docs/home/index.md",
		".":                                                         ".",
	} {
		if got := Address(address); got != want {
			t.Errorf("Address(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		`made in /home/reviewer/run, and C:\Users\reviewer\run`:          `made in ~/run, and ~\run`,
		"see https://token@example.org/a?page=2&api_key=secret":          "see https://example.org/a?page=2&api_key=REDACTED",
		"in /root/run, /var/home/reviewer/run and /mnt/c/Users/reviewer": "in ~/run, ~/run and ~",
		"https://example.org/lab/users/reviewer /rooted /usr/root/x":     "https://example.org/lab/users/reviewer /rooted /usr/root/x",
		"takes ~5 s; write to reviewer@example.org":                      "takes ~5 s; write to reviewer@example.org",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}
