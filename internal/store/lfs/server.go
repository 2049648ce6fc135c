package lfs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/redact"
)

// A server is all the places that may have a repository's LFS files.
type server struct {
	Request
	// stores are the lfs/objects folders of clones on this machine.
	stores []string
	// endpoint is the URL of the LFS API, or is empty if the repository has no remote.
	endpoint string
	// credentials asks Git, once, for the user's name and password there.
	credentials func() (user, password string)
	// wanted lists the objects in the order in which they are fetched.
	wanted  []object
	mu      sync.Mutex
	located map[string]location
}

// findServer follows the rules of git-lfs: lfs.url, else the remote's lfsurl, else the remote's URL.
// A clone's own settings come before those of the commit's .lfsconfig.
func findServer(ctx context.Context, r Request) *server {
	s := &server{Request: r, located: map[string]location{}}
	remote, remoteName := r.Repository, "origin"
	var configured, ofRemote string
	if r.Clone != "" {
		s.addStore(ctx, r.Clone)
	}
	// A clone's remote may be another clone.
	for range 3 {
		folder, isLocal := localPath(remote)
		if !isLocal {
			break
		}
		s.addStore(ctx, folder)
		configured = cmp.Or(configured, git(ctx, folder, "", "config", "--get", "lfs.url"))
		if names := strings.Fields(git(ctx, folder, "", "remote")); len(names) > 0 && !slices.Contains(names, remoteName) {
			remoteName = names[0]
		}
		ofRemote = cmp.Or(ofRemote, git(ctx, folder, "", "config", "--get", "remote."+remoteName+".lfsurl"))
		remote = git(ctx, folder, "", "config", "--get", "remote."+remoteName+".url")
	}
	s.endpoint = strings.TrimRight(cmp.Or(configured, committedSetting(ctx, r.Checkout, "lfs.url"),
		ofRemote, committedSetting(ctx, r.Checkout, "remote."+remoteName+".lfsurl"), endpointOf(remote)), "/")
	s.credentials = sync.OnceValues(func() (user, password string) {
		for line := range strings.Lines(git(ctx, "", "url="+s.endpoint+"\n", "credential", "fill")) {
			switch key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "="); key {
			case "username":
				user = value
			case "password":
				password = value
			}
		}
		return user, password
	})
	return s
}

func committedSetting(ctx context.Context, checkout, key string) string {
	file := filepath.Join(checkout, ".lfsconfig")
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return git(ctx, "", "", "config", "--no-includes", "--file", file, "--get", key)
}

// git returns what a command prints, or nothing if it fails. It never prompts.
func git(ctx context.Context, dir, input string, args ...string) string {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = dir, strings.NewReader(input), time.Second
	cmd.Env = append(source.CleanEnv(os.Environ()), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	said, _ := cmd.Output()
	return strings.TrimSpace(string(said))
}

func localPath(address string) (string, bool) {
	if u, err := url.Parse(address); err == nil && u.Scheme == "file" {
		return filepath.FromSlash(u.Path), true
	}
	return address, filepath.IsAbs(address)
}

func (s *server) addStore(ctx context.Context, clone string) {
	if folder := git(ctx, clone, "", "rev-parse", "--git-common-dir"); filepath.IsAbs(folder) {
		s.stores = append(s.stores, filepath.Join(folder, "lfs", "objects"))
	} else if folder != "" {
		s.stores = append(s.stores, filepath.Join(clone, folder, "lfs", "objects"))
	}
}

var sshAddress = lazyregexp.New(`^(?:(?:ssh|git)://(?:[^@/]*@)?([^:/]+)(?::\d+)?/|(?:[^@/]*@)?([^:/]{2,}):)([^/].*)$`)

// endpointOf gives the LFS API of a remote. One reached by ssh is asked by https.
func endpointOf(remote string) string {
	if parts := sshAddress().FindStringSubmatch(remote); parts != nil {
		remote = "https://" + parts[1] + parts[2] + "/" + parts[3]
	}
	if !strings.Contains(remote, "://") {
		return ""
	}
	return strings.TrimSuffix(strings.TrimRight(remote, "/"), ".git") + ".git/info/lfs"
}

// get opens an object's bytes, which the caller must verify.
func (s *server) get(ctx context.Context, o object) (io.ReadCloser, error) {
	for _, store := range s.stores {
		file := filepath.Join(store, o.OID[:2], o.OID[2:4], o.OID)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() == o.Size {
			return os.Open(file)
		}
	}
	switch {
	case s.endpoint == "":
		return nil, errors.New("the clone does not have it, and has no remote to ask; fetch it with 'git lfs fetch'")
	case s.Offline:
		return nil, errors.New("it is not in the cache, and --offline forbids downloading it; run once without --offline")
	}
	download, err := s.locate(ctx, o)
	if err != nil {
		return nil, err
	}
	return s.send(ctx, http.MethodGet, download, nil)
}

// send returns the body of a good answer. It logs in if the endpoint's host asks.
func (s *server) send(ctx context.Context, method string, a action, body []byte) (io.ReadCloser, error) {
	shown := redact.Links(strings.SplitN(a.Href, "?", 2)[0])
	for logIn := false; ; logIn = true {
		request, err := http.NewRequestWithContext(ctx, method, a.Href, bytes.NewReader(body))
		if err != nil || request.URL.Scheme != "https" {
			return nil, fmt.Errorf("%s is not an https URL", shown)
		}
		for name, value := range a.Header {
			request.Header.Set(name, value)
		}
		if logIn {
			request.SetBasicAuth(s.credentials())
		}
		response, err := s.Client.Do(request)
		if err != nil {
			return nil, fmt.Errorf("cannot reach %s: %w", shown, errors.Unwrap(err))
		}
		code := response.StatusCode
		if code == http.StatusOK {
			return response.Body, nil
		}
		var refusal explanation
		_ = json.UnmarshalRead(io.LimitReader(response.Body, 1<<16), &refusal) // It need not give a reason.
		response.Body.Close()
		if code == http.StatusUnauthorized && s.LogIn && !logIn && s.isOwnHost(request.URL) {
			continue
		}
		err = fmt.Errorf("%s answered HTTP %d %s", shown, code, http.StatusText(code))
		if refusal.Message != "" {
			err = fmt.Errorf("%w: %q", err, excerpt.Start(refusal.Message, 300))
		}
		return nil, err
	}
}

func (s *server) isOwnHost(address *url.URL) bool {
	endpoint, err := url.Parse(s.endpoint)
	return err == nil && endpoint.Host == address.Host
}
