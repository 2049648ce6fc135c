package inputs

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/store/cache"
)

var payload = bytes.Repeat([]byte("0123456789abcdef"), 4096)

func digestOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// answer serves the nth request, counted from 1.
type answer func(w http.ResponseWriter, r *http.Request, n int64)

type site struct {
	Request
	cache    *cache.Cache
	requests atomic.Int64
}

func serve(t *testing.T, handle answer) *site {
	t.Helper()
	s := &site{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, s.requests.Add(1)) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	rootCAs, firstWait, stallTime = x509.NewCertPool(), time.Millisecond, time.Minute
	patience, outage = 20*time.Millisecond, 10*time.Second
	rootCAs.AddCert(server.Certificate())
	t.Setenv("RECHECK_DOWNLOAD_LIMIT", "1MiB")
	s.URL, s.SHA256 = strings.Replace(server.URL, "://", "://user:secret@", 1)+"/data?token=secret", digestOf(payload)
	var err error
	s.cache, err = cache.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *site) place(t *testing.T) error {
	dest := filepath.Join(t.TempDir(), "new", "file")
	err := Place(t.Context(), s.cache, s.Request, dest)
	if got, readErr := os.ReadFile(dest); (readErr == nil) != (err == nil) || err == nil && digestOf(got) != s.SHA256 {
		t.Errorf("placed %d bytes (%v) with the error %v", len(got), readErr, err)
	}
	return err
}

func whole(w http.ResponseWriter, r *http.Request, _ int64) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(payload))
}

// cutAfter drops the connection once some bytes of the body are out.
type cutAfter struct {
	http.ResponseWriter
	bytes int
}

func (c cutAfter) Write(p []byte) (int, error) {
	if len(p) <= c.bytes {
		return c.ResponseWriter.Write(p)
	}
	_, _ = c.ResponseWriter.Write(p[:c.bytes])
	c.ResponseWriter.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

// first answers the first request in one way, and the rest in another.
func first(one, rest answer) answer {
	return func(w http.ResponseWriter, r *http.Request, n int64) {
		map[bool]answer{true: one, false: rest}[n == 1](w, r, n)
	}
}

func status(code int, header ...string) answer {
	return func(w http.ResponseWriter, _ *http.Request, _ int64) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
	}
}

func cut(body answer) answer {
	return func(w http.ResponseWriter, r *http.Request, n int64) { body(cutAfter{w, 8192}, r, n) }
}

func send(data []byte) answer {
	return func(w http.ResponseWriter, _ *http.Request, _ int64) { _, _ = w.Write(data) }
}

// unframed sends a body that only the closing of the connection ends.
func unframed(data []byte) answer {
	return func(w http.ResponseWriter, _ *http.Request, _ int64) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		defer conn.Close()
		fmt.Fprintf(conn, "HTTP/1.0 200 OK\r\n\r\n%s", data)
	}
}

func TestServers(t *testing.T) {
	for name, c := range map[string]struct {
		answer   answer
		requests int64
		reason   string
	}{
		"plain":                  {whole, 1, ""},
		"busy once":              {first(status(429), whole), 2, ""},
		"cut again and again":    {cut(whole), 8, ""},
		"cut, no ranges":         {first(cut(whole), send(payload)), 2, ""},
		"cut, then replaced":     {first(cut(send(make([]byte, 9000))), whole), 3, ""},
		"cut unseen":             {first(unframed(payload[:99]), unframed(payload)), 2, ""},
		"always cut":             {cut(send(payload)), 5, "was cut after 8192 bytes"},
		"always broken":          {status(503), 5, "HTTP 503 Service Unavailable (attempt 5)"},
		"come back tomorrow":     {status(429, "Retry-After", "86400"), 1, "a wait of 24h"},
		"being prepared":         {first(status(202), whole), 2, ""},
		"never prepared":         {status(202), 5, "the file is not ready (attempt 5)"},
		"challenge":              {status(202, "X-Amzn-Waf-Action", "challenge"), 1, "only a browser can answer"},
		"forbidden for now":      {first(status(403, "Retry-After", "0"), whole), 2, ""},
		"quota used up":          {status(429, "RateLimit", `"api";r=0;t=3600`), 1, "a wait of 1h"},
		"gone":                   {status(404), 1, "HTTP 404"},
		"private":                {status(403), 1, "not public"},
		"other bytes":            {send([]byte("other")), 1, "got " + digestOf([]byte("other"))},
		"other bytes, no length": {unframed([]byte("other")), 2, "does not match its sha256"},
		"login page":             {send([]byte("<html>")), 1, "sent a web page"},
		"redirect to http":       {status(302, "Location", "http://127.0.0.1:0/?token=secret"), 1, "which is not https"},
		"redirect loop":          {status(302, "Location", "/data"), 11, "redirects more than 10 times"},
		"announced too large":    {status(200, "Content-Length", "2000000"), 1, "over the limit of 1 MiB"},
		"redirect": {first(status(307, "Location", "/moved"), func(w http.ResponseWriter, r *http.Request, n int64) {
			if r.Referer() == "" && r.Header.Get("Accept-Encoding") == "identity" {
				whole(w, r, n)
			}
		}), 2, ""},
		"endless": {func(w http.ResponseWriter, r *http.Request, n int64) {
			for r.Context().Err() == nil {
				send(payload)(w, r, n)
			}
		}, 1, "over the limit of 1 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, c.answer)
			err := s.place(t)
			if text := fmt.Sprint(err); (err == nil) != (c.reason == "") || !strings.Contains(text, c.reason) || strings.Contains(text, "secret") {
				t.Errorf("got %v, want %q", err, c.reason)
			}
			if got := s.requests.Load(); got != c.requests {
				t.Errorf("made %d requests, want %d", got, c.requests)
			}
			if kept := s.cache.Usage()[cache.Downloads].Entries; (kept == 1) != (err == nil) {
				t.Errorf("the cache has %d downloads", kept)
			}
		})
	}
}

func TestGzipLabelIsIgnored(t *testing.T) {
	var packed bytes.Buffer
	zw := gzip.NewWriter(&packed)
	_, _ = zw.Write(payload)
	zw.Close()
	s := serve(t, func(w http.ResponseWriter, r *http.Request, n int64) {
		w.Header().Set("Content-Encoding", "gzip")
		send(packed.Bytes())(w, r, n)
	})
	if err := s.place(t); err == nil || !strings.Contains(err.Error(), "labelled it as encoded") {
		t.Fatal(err)
	}
	s.SHA256 = digestOf(packed.Bytes())
	if err := s.place(t); err != nil {
		t.Fatal(err)
	}
}

// lateClose is a connection that stays open until the test ends, so what a server sends after the
// client's TLS goodbye is read. On a plain connection that happens when the server is quick.
type lateClose struct{ net.Conn }

func (lateClose) Close() error { return nil }

func TestTrickleIsAStall(t *testing.T) {
	for name, dial := range map[string]dialFunc{
		"the transfer is cut": nil,
		"the server answers the hang-up by ending the body": func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, addr)
			if err != nil {
				return nil, err
			}
			t.Cleanup(func() { conn.Close() })
			return lateClose{conn}, nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, func(w http.ResponseWriter, r *http.Request, n int64) {
				for ; r.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
					send([]byte("x"))(w, r, n)
					w.(http.Flusher).Flush()
				}
			})
			s.Dial, stallTime = dial, 100*time.Millisecond
			if err := s.place(t); !errors.Is(err, errStalled) {
				t.Fatal(err)
			}
		})
	}
}

func TestCachedCopyIsSharedAndChecked(t *testing.T) {
	s := serve(t, whole)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return s.place(t) })
	}
	s2 := &site{Request: s.Request, cache: s.cache}
	s2.Offline = true
	if err := errors.Join(group.Wait(), s2.place(t)); err != nil || s.requests.Load() != 1 {
		t.Fatalf("%d requests: %v", s.requests.Load(), err)
	}
	damage := func() {
		if err := os.WriteFile(filepath.Join(s.cache.Root(), "downloads", s.SHA256, "data"), bytes.ToUpper(payload), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	damage()
	if err := s.place(t); err != nil || s.requests.Load() != 2 {
		t.Fatalf("%d requests: %v", s.requests.Load(), err)
	}
	damage()
	if err := Fetch(t.Context(), s.cache, s2.Request); err == nil || !strings.Contains(err.Error(), "was damaged in the cache") {
		t.Fatal(err)
	}
}

func TestRefusalsAreNotRetried(t *testing.T) {
	s := serve(t, whole)
	rootCAs = x509.NewCertPool()
	if err := s.place(t); err == nil || !strings.Contains(err.Error(), "trusted certificates") {
		t.Fatal(err)
	}
	refused, dials := errors.New("refused by the guard"), 0
	s.Dial = func(context.Context, string, string) (net.Conn, error) {
		dials++
		return nil, refused
	}
	if err := s.place(t); !errors.Is(err, refused) || dials != 1 || s.requests.Load() != 0 {
		t.Fatalf("%d dials: %v", dials, err)
	}
}
