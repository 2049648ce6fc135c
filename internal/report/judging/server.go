// Package judging is the page on which a person looks at a review's open results, and judges each with one key.
//
// It is served on loopback only, under an address that holds a random token. Evidence reaches the browser only as
// strings in JSON, which the page shows as text or as the source of an image, so nothing of a paper's becomes active.
package judging

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
)

//go:embed page
var pageFiles embed.FS

// A Page is the judging page of one dossier.
type Page struct {
	Dossier dossier.Dossier
	Album   *report.Album
	// Save opens the dossier, lets a function add judgements, and returns the review as it was stored. One call runs at a time.
	Save func(context.Context, func(*dossier.Writer) ([]string, error)) (*record.Review, error)

	// mu keeps a reader from the dossier while its record is being replaced.
	mu sync.RWMutex
}

// Serve tells ready the page's address, and serves it until the context ends. A judgement that is being saved then is finished.
func (p *Page) Serve(ctx context.Context, ready func(address string)) error {
	handler, err := p.routes()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("cannot serve the page: %w", err)
	}
	token := rand.Text()
	server := &http.Server{Handler: guard(token, handler), ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	ready(fmt.Sprintf("http://%s/%s/", listener.Addr(), token))
	err = server.Serve(listener)
	p.mu.Lock()
	defer p.mu.Unlock()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// Refresh saves the review as it is, which writes its reports anew.
func (p *Page) Refresh(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, err := p.Save(ctx, func(*dossier.Writer) ([]string, error) { return nil, nil })
	return err
}

// guard lets through only the requests that have the token, and that no other site had a browser send.
func guard(token string, next http.Handler) http.Handler {
	next = http.StripPrefix("/"+token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy",
			"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		given, _, below := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		// Any port is let through, since SSH may forward the page to another.
		host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin")
		switch {
		case host != "127.0.0.1" && host != "localhost":
			http.Error(w, "this page answers only as 127.0.0.1 or localhost", http.StatusForbidden)
		case origin != "http://"+r.Host && (origin != "" || r.Method != http.MethodGet):
			http.Error(w, "this page takes no request from another origin", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			http.Error(w, "the address lacks its token; open the one that 'recheck judge' printed last", http.StatusForbidden)
		case !below:
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (p *Page) routes() (http.Handler, error) {
	files, err := fs.Sub(pageFiles, "page")
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	// The types are stated, since a system's own table of them may be wrong.
	for route, file := range map[string][2]string{"{$}": {"judge.html", "text/html"}, "judge.js": {"judge.js", "text/javascript"}, "judge.css": {"judge.css", "text/css"}} {
		mux.HandleFunc("GET /"+route, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", file[1]+"; charset=utf-8")
			http.ServeFileFS(w, r, files, file[0])
		})
	}
	mux.Handle("GET /results", answer(p.results))
	mux.Handle("GET /evidence", answer(p.evidence))
	mux.Handle("POST /judgements", answer(p.judge))
	return mux, nil
}

// answer sends what a function returns as JSON, or its error as text for the person to read.
func answer[T any](respond func(*http.Request) (T, error)) http.Handler {
	const largestRequest = 64 << 10
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		value, err := respond(r)
		if err != nil {
			http.Error(w, report.Line(err.Error()), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value) // It fails only if the browser has gone.
	}), largestRequest)
}
