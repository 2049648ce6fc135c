package redact

import (
	"path/filepath"
	"testing"
)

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

func TestLinks(t *testing.T) {
	for text, want := range map[string]string{
		"https://example.org/a.git?private_token=SECRET":                  "https://example.org/a.git?...",
		"cannot access 'https://u:p@ss@example.org/a?t=SECRET/': refused": "cannot access 'https://example.org/a?...': refused",
		"https://example.org/a?t=SECRET: 404":                             "https://example.org/a?...: 404",
		"https://token@example.org/a@b ssh://git:pw@example.org/":         "https://example.org/a@b ssh://example.org/",
		"git@example.org:a.git, is it there?":                             "git@example.org:a.git, is it there?",
	} {
		if got := Links(text); got != want {
			t.Errorf("Links(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCredentialsLeavesResultsAlone(t *testing.T) {
	const text = "#sigma=0.5, a&key=2; see https://example.org/?page=2"
	if got := Credentials(text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestOwnTakesOutWholeFolders(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the paths here are those of Unix")
	}
	t.Setenv("HOME", "/users/ann")
	got := Own(map[string]string{"/users/ann/cache": "CACHE"})("/users/ann:/users/ann/cache/a /users/ann/cache-old /users/anna /users/ann:/users/ann")
	if want := "~:CACHE/a ~/cache-old /users/anna ~:~"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
