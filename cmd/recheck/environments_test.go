package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/recheck/recheck/internal/env/lockfile"
)

func init() {
	scriptCommands["expand"] = expandCommand
	scriptCommands["only"] = onlyCommand
	scriptCommands["condapackage"] = condaPackageCommand
	scriptCommands["wheel"] = wheelCommand
	scriptCommands["image"] = imageCommand
	serverRoutes = append(serverRoutes, registryRoutes, lfsRoutes)
}

// expandCommand fills in ${VARIABLE} in files.
func expandCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) == 0, "expand FILE...")
	for _, file := range args {
		text := scenarioVariable.ReplaceAllStringFunc(ts.ReadFile(file), func(variable string) string { return ts.Getenv(strings.Trim(variable, "${}")) })
		put(ts, file, []byte(text))
	}
}

// onlyCommand leaves on PATH recheck, the system's programs, and these of the others.
func onlyCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated, "only [PROGRAM...]")
	dir, err := os.MkdirTemp(ts.Getenv("WORK"), "programs")
	ts.Check(err)
	for _, program := range append(args, "recheck", "git") {
		path, err := exec.LookPath(program)
		ts.Check(err)
		ts.Check(os.Symlink(path, filepath.Join(dir, program)))
	}
	ts.Setenv("PATH", dir+":/usr/bin:/bin")
}

func put(ts *testscript.TestScript, file string, content []byte) (digest string) {
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(file)), 0o755))
	ts.Check(os.WriteFile(ts.MkAbs(file), content, 0o644))
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

func filesIn(ts *testscript.TestScript, dir string) map[string]string {
	files := map[string]string{}
	ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = ts.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func tarOf(ts *testscript.TestScript, files map[string]string) []byte {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		ts.Check(archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := io.WriteString(archive, files[name])
		ts.Check(err)
	}
	ts.Check(archive.Close())
	return packed.Bytes()
}

func storedZipOf(ts *testscript.TestScript, files map[string]string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		size := uint64(len(files[name]))
		member, err := archive.CreateRaw(&zip.FileHeader{Name: name, CRC32: crc32.ChecksumIEEE([]byte(files[name])), CompressedSize64: size, UncompressedSize64: size})
		ts.Check(err)
		_, err = io.WriteString(member, files[name])
		ts.Check(err)
	}
	ts.Check(archive.Close())
	return packed.Bytes()
}

func jsonOf(ts *testscript.TestScript, value any) string {
	text, err := json.Marshal(value)
	ts.Check(err)
	return string(text)
}

type condaRecord struct {
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Build       string   `json:"build"`
	BuildNumber int      `json:"build_number"`
	Subdir      string   `json:"subdir"`
	Depends     []string `json:"depends"`
	Timestamp   int64    `json:"timestamp"`
	SHA256      string   `json:"sha256,omitempty"`
}

// condaPackageCommand packs a folder into the channel site/channel, as released on a date.
// It sets VARIABLE to the package's digest, VARIABLE_URL to its address, and $PLATFORM.
func condaPackageCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) < 5, "condapackage VARIABLE DIR NAME VERSION DATE [DEPENDENCY...]")
	released, err := time.Parse(time.DateOnly, args[4])
	ts.Check(err)
	record := condaRecord{Name: args[2], Version: args[3], Build: "0", Subdir: lockfile.Platform(), Depends: args[5:], Timestamp: released.Add(time.Hour).UnixMilli()}
	files, stem := filesIn(ts, args[1]), record.Name+"-"+record.Version+"-0"
	info := map[string]string{"info/index.json": jsonOf(ts, record), "info/files": strings.Join(slices.Sorted(maps.Keys(files)), "\n")}
	encoder, err := zstd.NewWriter(nil)
	ts.Check(err)
	name := "channel/" + record.Subdir + "/" + stem + ".conda"
	record.SHA256 = put(ts, ts.Getenv("WORK")+"/site/"+name, storedZipOf(ts, map[string]string{
		"metadata.json":             `{"conda_pkg_format_version": 2}`,
		"info-" + stem + ".tar.zst": string(encoder.EncodeAll(tarOf(ts, info), nil)),
		"pkg-" + stem + ".tar.zst":  string(encoder.EncodeAll(tarOf(ts, files), nil)),
	}))
	ts.Setenv(args[0], record.SHA256)
	ts.Setenv(args[0]+"_URL", ts.Getenv("SERVER")+"/"+name)
	ts.Setenv("PLATFORM", record.Subdir)

	channel := ts.Getenv("WORK") + "/site/channel/"
	index := struct {
		Packages map[string]condaRecord `json:"packages.conda"`
	}{map[string]condaRecord{}}
	put(ts, channel+"noarch/repodata.json", []byte(jsonOf(ts, index)))
	if text, err := os.ReadFile(channel + record.Subdir + "/repodata.json"); err == nil {
		ts.Check(json.Unmarshal(text, &index))
	}
	index.Packages[stem+".conda"] = record
	put(ts, channel+record.Subdir+"/repodata.json", []byte(jsonOf(ts, index)))
}

// wheelCommand packs a folder as version 1.0 into the index site/simple. It sets VARIABLE and VARIABLE_URL.
func wheelCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 4, "wheel VARIABLE DIR NAME TAG")
	files, name, tag := filesIn(ts, args[1]), args[2], args[3]
	about := name + "-1.0.dist-info/"
	files[about+"METADATA"] = "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0\n"
	files[about+"WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: " + tag + "\n"
	files[about+"RECORD"] = ""
	files[about+"RECORD"] = strings.Join(slices.Sorted(maps.Keys(files)), ",,\n") + ",,\n"
	site, file := ts.Getenv("WORK")+"/site/", "wheels/"+name+"-1.0-"+tag+".whl"
	digest := put(ts, site+file, storedZipOf(ts, files))
	ts.Setenv(args[0], digest)
	ts.Setenv(args[0]+"_URL", ts.Getenv("SERVER")+"/"+file)
	page := site + "simple/" + name + "/index.html"
	links, _ := os.ReadFile(page)
	put(ts, page, fmt.Appendf(links, "<a href=\"../../%s#sha256=%s\">%s</a>\n", file, digest, path.Base(file)))
}

// imageCommand makes the image lab/study:v1 in site/registry, with a layer for each folder, and
// a first one that has the program of say.go as /opt/bin/say. It sets $REGISTRY, $IMAGE and, for the last layer, $LAYER.
// In a layer, a folder named UP becomes "..".
func imageCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated, "image [DIR...]")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", "say", "say.go")
	build.Dir, build.Env = ts.Getenv("WORK"), append(os.Environ(), "CGO_ENABLED=0")
	if said, err := build.CombinedOutput(); err != nil {
		ts.Fatalf("%v: %s", err, said)
	}
	describe := func(kind string, content []byte) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(content))
		put(ts, "site/registry/"+digest, content)
		ts.Setenv("LAYER", digest)
		return fmt.Sprintf(`{"mediaType": "application/vnd.oci.image.%s", "digest": %q, "size": %d, "platform": {"os": "linux", "architecture": %q}}`, kind, digest, len(content), runtime.GOARCH)
	}
	config := describe("config.v1+json", fmt.Appendf(nil, `{"os": "linux", "architecture": %q, "config": {"Env": ["PATH=/opt/bin", "WORD=image"]}}`, runtime.GOARCH))
	layers := []string{describe("layer.v1.tar", tarOf(ts, map[string]string{"opt/bin/say": ts.ReadFile("say")}))}
	for _, dir := range args {
		files := map[string]string{}
		for name, text := range filesIn(ts, dir) {
			files[strings.ReplaceAll(name, "UP/", "../")] = text
		}
		layers = append(layers, describe("layer.v1.tar", tarOf(ts, files)))
	}
	lastLayer := ts.Getenv("LAYER")
	manifest := describe("manifest.v1+json", fmt.Appendf(nil, `{"schemaVersion": 2, "config": %s, "layers": [%s]}`, config, strings.Join(layers, ",")))
	other := strings.Replace(config, runtime.GOARCH, "other", 1)
	index := fmt.Appendf(nil, `{"schemaVersion": 2, "manifests": [%s, %s]}`, other, manifest)
	describe("index.v1+json", index)
	ts.Setenv("LAYER", lastLayer)
	ts.Setenv("REGISTRY", strings.TrimPrefix(ts.Getenv("SERVER"), "https://"))
	ts.Setenv("IMAGE", "sha256:"+put(ts, "site/registry/v1", index))
}

// registryRoutes serve the folder "registry" to clients that first fetch a token, as public registries ask.
func registryRoutes(mux *http.ServeMux, dir string) {
	mux.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"token": "anyone"}`) })
	mux.HandleFunc("/v2/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer anyone" {
			w.Header().Set("WWW-Authenticate", `Bearer realm="https://`+r.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.ServeFile(w, r, filepath.Join(dir, "registry", path.Base(r.URL.Path)))
	})
}

// lfsRoutes serve the folder "lfs" through the batch API of the remote /data.git, to the user ann.
func lfsRoutes(mux *http.ServeMux, dir string) {
	mux.HandleFunc("POST /data.git/info/lfs/objects/batch", func(w http.ResponseWriter, r *http.Request) {
		var batch struct{ Objects []struct{ OID string } }
		if user, password, _ := r.BasicAuth(); user != "ann" || password != "secret" || json.NewDecoder(r.Body).Decode(&batch) != nil {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		oid := batch.Objects[0].OID
		if _, err := os.Stat(filepath.Join(dir, "lfs", oid)); err != nil {
			fmt.Fprintf(w, `{"objects": [{"oid": %q, "error": {"code": 404, "message": "Object does not exist"}}]}`, oid)
			return
		}
		fmt.Fprintf(w, `{"objects": [{"oid": %q, "actions": {"download": {"href": "https://%s/lfs/%[1]s", "header": {"Ticket": "yes"}}}}]}`, oid, r.Host)
	})
	mux.HandleFunc("/lfs/{oid}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Ticket") != "yes" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeFile(w, r, filepath.Join(dir, "lfs", r.PathValue("oid")))
	})
}
