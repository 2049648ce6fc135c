package report

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"html"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/testutil/testneed"
)

func pageOf(t *testing.T, reference, candidate fstest.MapFS) string {
	t.Helper()
	result, err := compare.Run(t.Context(), compare.Side{Files: reference}, compare.Side{Files: candidate}, nil, compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := ComparisonPublication("a", "b", "", result, nil).HTML(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func plotted(t *testing.T, run, name string) fstest.MapFS {
	t.Helper()
	stored, err := os.ReadFile(filepath.Join("../format/writers/testdata", run, name+".gz"))
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	file, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return fstest.MapFS{name: {Data: file}}
}

func TestThePageShowsWhatDiffers(t *testing.T) {
	for name, place := range map[string]string{"ggplot2.png": "", "ggplot2.svg": "", "nbconvert.ipynb": "cell 4, output 1", "ggplot2.pdf": "page 1"} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("pdftoppm"); err != nil && place == "page 1" {
				testneed.Lacking(t, "pdftoppm is not installed")
			}
			page := pageOf(t, plotted(t, "reference", name), plotted(t, "moved", name))
			if strings.Count(page, `src="data:image/`) < 3 || !strings.Contains(page, name+`</code><span class="faint">`+place+"<") {
				_, body, _ := strings.Cut(page, "<main>")
				t.Errorf("it lacks the pictures or their place:\n%.3000s", body)
			}
		})
	}
}

func TestThePageSaysThatItLacksPdftoppm(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if page := pageOf(t, plotted(t, "reference", "base.pdf"), plotted(t, "moved", "base.pdf")); !strings.Contains(page, "pdftoppm is not installed") {
		t.Error("it does not")
	}
}

func TestThePageHasRoomForOnlySoManyPictures(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	var sides [2]fstest.MapFS
	for i := range sides {
		noise := image.NewNRGBA(image.Rect(0, 0, 60, 60))
		if _, err := random.Read(noise.Pix); err != nil {
			t.Fatal(err)
		}
		sides[i] = fstest.MapFS{}
		for n := range 30 {
			sides[i][fmt.Sprint(n, ".png")] = &fstest.MapFile{Data: formattest.PNG(noise, png.BestSpeed)}
		}
	}
	result, err := compare.Run(t.Context(), compare.Side{Files: sides[0]}, compare.Side{Files: sides[1]}, nil, compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	g := newGallery()
	g.room = 100_000
	shown, size := g.figures(result), 0
	for _, figure := range shown.Items {
		size += figure.Views[0].Size()
	}
	if size == 0 || size > 100_000 || shown.Total() != 30 {
		t.Errorf("it has %d bytes of %d files, and tells of %d more", size, len(shown.Items), shown.More)
	}
}

// Each member tells a loopback server when it becomes active. Opened by themselves they do, which shows that the test can fail.
func TestEvidenceIsInertInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		testneed.Lacking(t, "chromium is not installed")
	}
	var requests, pages sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Store(r.URL.Path, true)
		if page, ok := pages.Load(r.URL.Path); ok {
			w.Header().Set("Content-Type", map[bool]string{true: "image/svg+xml", false: "text/html"}[strings.HasSuffix(r.URL.Path, ".svg")])
			fmt.Fprint(w, page)
		}
	}))
	defer server.Close()
	members := func(version string) fstest.MapFS {
		fill := strings.NewReplacer("SERVER", server.URL, "VERSION", version).Replace
		return fstest.MapFS{
			"f.svg": {Data: []byte(fill(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="VERSION"/>` +
				`<image width="1" height="1" href="SERVER/svg-load"/><script>new Image().src="SERVER/svg-script?VERSION"</script></svg>`))},
			"f.html": {Data: []byte(fill(`<img src="SERVER/html-load?VERSION"><script>new Image().src="SERVER/html-script?VERSION"</script>`))},
		}
	}
	signals := []string{"/svg-load", "/svg-script", "/html-load", "/html-script"}
	visit := func(paths ...string) (seen []string) {
		frames := ""
		for _, path := range paths {
			frames += `<iframe width="1000" height="900" src="` + path + `"></iframe>`
		}
		pages.Store("/", frames)
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		// Chromium's own sandbox does not start as root, or in most containers. It resolves no name, and so reaches only the server.
		output, err := exec.CommandContext(ctx, browser, "--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server", "--disable-background-networking",
			"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+t.TempDir(), "--virtual-time-budget=2000", "--dump-dom", server.URL).CombinedOutput()
		if _, opened := requests.Load(paths[0]); err != nil || !opened {
			t.Fatalf("%v: %s", err, output)
		}
		for _, signal := range signals {
			if _, sent := requests.Load(signal); sent {
				seen = append(seen, signal)
			}
		}
		return seen
	}

	page := pageOf(t, members("2"), members("3"))
	pages.Store("/report", page)
	// The page is also tried without its Content-Security-Policy, and each drawing as if it were opened in a tab of its own.
	pages.Store("/bare", strings.Replace(page, "Content-Security-Policy", "None", 1))
	paths := []string{"/report", "/bare"}
	for _, found := range regexp.MustCompile(`src="(data:image/svg[^"]*)"`).FindAllStringSubmatch(page, -1) {
		paths = append(paths, html.UnescapeString(found[1]))
	}
	if seen := visit(paths...); len(paths) != 5 || len(seen) > 0 {
		t.Errorf("the report has %d drawings, and its evidence sent %v", len(paths)-2, seen)
	}
	for name, file := range members("2") {
		pages.Store("/"+name, string(file.Data))
	}
	if seen := visit("/f.svg", "/f.html"); len(seen) != len(signals) {
		t.Errorf("the members themselves sent only %v", seen)
	}
}
