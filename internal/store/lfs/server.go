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
}

// findServer follows the rules of git-lfs: a clone's lfs.url, else that of the commit's .lfsconfig, else the remote's URL.
func findServer(ctx context.Context, r Request) *server {
	s := &server{Request: r}
	remote, configured := r.Repository, ""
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
		first, _, _ := strings.Cut(git(ctx, folder, "", "remote"), "\n")
		remote = cmp.Or(git(ctx, folder, "", "config", "--get", "remote.origin.url"), git(ctx, folder, "", "config", "--get", "remote."+first+".url"))
	}
	s.endpoint = strings.TrimRight(cmp.Or(configured, committedEndpoint(ctx, r.Checkout), endpointOf(remote)), "/")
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

func committedEndpoint(ctx context.Context, checkout string) string {
	file := filepath.Join(checkout, ".lfsconfig")
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return git(ctx, "", "", "config", "--no-includes", "--file", file, "--get", "lfs.url")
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

// An action is a request as the batch API describes it.
type action struct {
	Href   string            `json:"href"`
	Header map[string]string `json:"header"`
}

type batchRequest struct {
	Operation string   `json:"operation"`
	Transfers []string `json:"transfers"`
	Objects   []object `json:"objects"`
}

type batchAnswer struct {
	Objects []struct {
		Actions struct {
			Download action `json:"download"`
		} `json:"actions"`
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	} `json:"objects"`
}

// locate asks where one object is, just before it is wanted, since the links soon expire.
func (s *server) locate(ctx context.Context, o object) (action, error) {
	const mediaType, largestAnswer = "application/vnd.git-lfs+json", 1 << 20
	question, err := json.Marshal(batchRequest{"download", []string{"basic"}, []object{o}})
	if err != nil {
		return action{}, err
	}
	body, err := s.send(ctx, http.MethodPost, action{s.endpoint + "/objects/batch", map[string]string{"Accept": mediaType, "Content-Type": mediaType}}, question)
	if err != nil {
		return action{}, err
	}
	defer body.Close()
	var answer batchAnswer
	if err := json.UnmarshalRead(io.LimitReader(body, largestAnswer), &answer); err != nil || len(answer.Objects) != 1 {
		return action{}, fmt.Errorf("%s does not answer as a Git LFS server", redact.Links(s.endpoint))
	}
	found := answer.Objects[0]
	if found.Actions.Download.Href == "" {
		return action{}, fmt.Errorf("the server does not give it (%q); its author may not have pushed it", excerpt.Start(found.Error.Message, 200))
	}
	return found.Actions.Download, nil
}

// send returns the body of a good answer. It logs in if the endpoint's host asks, and waits a little for a busy server.
func (s *server) send(ctx context.Context, method string, a action, body []byte) (io.ReadCloser, error) {
	const attempts = 4
	shown := redact.Links(strings.SplitN(a.Href, "?", 2)[0])
	for attempt, logIn := 1, false; ; attempt++ {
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
		response.Body.Close()
		switch {
		case code == http.StatusUnauthorized && s.LogIn && !logIn && s.isOwnHost(request.URL):
			logIn = true
		case attempt < attempts && (code == http.StatusTooManyRequests || code >= http.StatusInternalServerError):
			select {
			case <-ctx.Done():
			case <-time.After(time.Second << attempt / 4):
			}
		default:
			return nil, fmt.Errorf("%s answered HTTP %d %s", shown, code, http.StatusText(code))
		}
	}
}

func (s *server) isOwnHost(address *url.URL) bool {
	endpoint, err := url.Parse(s.endpoint)
	return err == nil && endpoint.Host == address.Host
}
