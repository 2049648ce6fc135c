package main

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"

	"github.com/rogpeppe/go-internal/testscript"
)

// serverRoutes add misbehaving routes to the scenario's server. They get the folder that it serves.
var serverRoutes []func(mux *http.ServeMux, dir string)

func init() { scriptCommands["serve"] = serveCommand }

// serveCommand starts a loopback HTTPS server at $SERVER that recheck and git trust. It serves
// the files in a folder, and under /git/ the repositories in it.
func serveCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "serve DIR")
	dir := ts.MkAbs(args[0])
	git, err := exec.LookPath("git")
	ts.Check(err)

	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(dir)))
	mux.Handle("/git/", &cgi.Handler{
		Path:   git,
		Args:   []string{"http-backend"},
		Root:   "/git",
		Env:    []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
		Stderr: io.Discard,
	})
	for _, add := range serverRoutes {
		add(mux, dir)
	}
	server := httptest.NewUnstartedServer(mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	ts.Defer(server.Close)

	certificate := ts.Getenv("WORK") + "/server.pem"
	ts.Check(os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644))
	ts.Setenv("SERVER", server.URL)
	ts.Setenv("SSL_CERT_FILE", certificate)
	ts.Setenv("GIT_SSL_CAINFO", certificate)
}
