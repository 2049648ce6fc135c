package main

import (
	"archive/zip"
	"bytes"
	"hash/crc32"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/testutil/testneed"
)

func init() {
	scriptCommands["flip"] = flipCommand
	scriptCommands["mkzip"] = mkzipCommand
	scriptCommands["fingerprint"] = fingerprintCommand
	scriptCommands["tunnel"] = tunnelCommand
	scriptCommands["needs-small-disk"] = needsSmallDiskCommand
	serverRoutes = append(serverRoutes, unreliableRoutes)
}

// unreliableRoutes serve what lies at /PATH in other ways:
//
//	/once/HOW/PATH  fails the first time, with that status or "cut", and is logged in requests.log
//	/always/HOW/    fails every time
//	/moved/PATH     redirects
//	/gzip/PATH      labels the body as gzip, and refuses a client that accepts that
//	/private/PATH   wants the password "letmein"
func unreliableRoutes(mux *http.ServeMux, dir string) {
	pass := func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path, r.URL.RawPath = "/"+r.PathValue("path"), ""
		mux.ServeHTTP(w, r)
	}
	fail := func(w http.ResponseWriter, r *http.Request) {
		if code, err := strconv.Atoi(r.PathValue("how")); err == nil {
			w.Header().Set("Retry-After", r.URL.Query().Get("wait"))
			w.WriteHeader(code)
			return
		}
		whole, _ := os.ReadFile(filepath.Join(dir, r.PathValue("path")))
		w.Header().Set("Content-Length", strconv.Itoa(len(whole)))
		_, _ = w.Write(whole[:len(whole)/2])
	}
	var seen sync.Map
	mux.HandleFunc("/once/{how}/{path...}", func(w http.ResponseWriter, r *http.Request) {
		appendLine(filepath.Join(dir, "requests.log"), r.URL.Path+" "+r.Header.Get("Range"))
		if _, again := seen.LoadOrStore(r.URL.Path, true); again {
			pass(w, r)
		} else {
			fail(w, r)
		}
	})
	mux.HandleFunc("/always/{how}/{path...}", fail)
	mux.HandleFunc("/moved/{path...}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/"+r.PathValue("path"), http.StatusFound)
	})
	mux.HandleFunc("/gzip/{path...}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept-Encoding") != "identity" {
			w.WriteHeader(http.StatusNotAcceptable)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		pass(w, r)
	})
	mux.HandleFunc("/private/{path...}", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "letmein" {
			w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		pass(w, r)
	})
}

func appendLine(path, line string) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err == nil {
		_, _ = file.WriteString(line + "\n")
		file.Close()
	}
}

// tunnelCommand starts a proxy at $PROXY that leads every connection to $SERVER, and logs it in proxy.log.
func tunnelCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 0, "tunnel")
	server, log := strings.TrimPrefix(ts.Getenv("SERVER"), "https://"), ts.MkAbs("proxy.log")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		appendLine(log, r.Method+" "+r.Host)
		far, err := net.Dial("tcp", server)
		if err != nil {
			return
		}
		defer far.Close()
		near, _, _ := w.(http.Hijacker).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(far, near)
			far.Close()
		}()
		_, _ = io.Copy(near, far)
	}))
	ts.Defer(proxy.Close)
	ts.Setenv("PROXY", proxy.URL)
}

// flipCommand changes one bit in each file that matches a glob, and keeps its size, mode and time.
func flipCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "flip GLOB")
	paths, err := filepath.Glob(ts.MkAbs(args[0]))
	if err != nil || len(paths) == 0 {
		ts.Fatalf("nothing matches %s", args[0])
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		ts.Check(err)
		data := []byte(ts.ReadFile(path))
		data[len(data)/2] ^= 1
		ts.Check(os.Chmod(path, 0o600))
		ts.Check(os.WriteFile(path, data, 0))
		ts.Check(os.Chmod(path, info.Mode()))
		ts.Check(os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
}

// mkzipCommand writes a zip file. A member's kind is file, program, link, or huge for one that says it has 1 TiB.
func mkzipCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args)%3 != 1, "mkzip FILE [KIND NAME TEXT]...")
	modes := map[string]fs.FileMode{"file": 0o644, "huge": 0o644, "program": 0o755, "link": fs.ModeSymlink | 0o777}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for member := args[1:]; len(member) > 0; member = member[3:] {
		text := []byte(strings.ReplaceAll(member[2], `\n`, "\n"))
		size := uint64(len(text))
		header := &zip.FileHeader{Name: member[1], CRC32: crc32.ChecksumIEEE(text), CompressedSize64: size, UncompressedSize64: size}
		header.SetMode(modes[member[0]])
		if member[0] == "huge" {
			header.UncompressedSize64 = 1 << 40
		}
		w, err := writer.CreateRaw(header)
		ts.Check(err)
		_, err = w.Write(text)
		ts.Check(err)
	}
	ts.Check(writer.Close())
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), archive.Bytes(), 0o644))
}

// fingerprintCommand prints a sum of all that lstat says of a tree.
func fingerprintCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "fingerprint DIR")
	sum, err := snapshot.Fingerprint(ts.MkAbs(args[0]))
	ts.Check(err)
	_, err = io.WriteString(ts.Stdout(), sum+"\n")
	ts.Check(err)
}

// needsSmallDiskCommand makes the file no-small-disk unless a process may mount a tmpfs that only it sees.
func needsSmallDiskCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 0, "needs-small-disk")
	out, err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", ts.Getenv("WORK")).CombinedOutput()
	if err != nil && testneed.Required() {
		ts.Fatalf("cannot mount a small disk: %v: %s", err, out)
	} else if err != nil {
		ts.Check(os.WriteFile(ts.MkAbs("no-small-disk"), out, 0o644))
	}
}
