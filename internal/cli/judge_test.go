package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/review/dossier"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func runRecheck(ctx context.Context, out io.Writer, args ...string) error {
	root := NewRoot(report.NewConsole(out, io.Discard))
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// reviewOfFigures returns the dossier of five bar charts, each of which came out with a taller bar.
func reviewOfFigures(t *testing.T) dossier.Dossier {
	t.Helper()
	top := dossier.Dossier(t.TempDir())
	t.Setenv("RECHECK_CACHE", top.Path("cache"))
	for n := 1; n <= 5; n++ {
		for side, folder := range []string{"paper", "fresh"} {
			chart := image.NewRGBA(image.Rect(0, 0, 160, 120))
			draw.Draw(chart, chart.Rect, image.White, image.Point{}, draw.Src)
			draw.Draw(chart, image.Rect(20*n, 70-40*side, 20*n+30, 110), image.NewUniform(color.RGBA{30, 90, 200, 255}), image.Point{}, draw.Src)
			var file bytes.Buffer
			must(t, png.Encode(&file, chart), top.Write(fmt.Sprintf("%s/figures/%d.png", folder, n), file.Bytes()))
		}
	}
	d := dossier.Dossier(top.Path("dossier"))
	err := runRecheck(t.Context(), io.Discard, "review", top.Path("paper"), "--fresh", top.Path("fresh"), "--outputs", "figures", "--sandbox", "off", "-o", string(d))
	if !errors.Is(err, errFailed) {
		t.Fatalf("the review gave %v", err)
	}
	return d
}

// serveJudging runs "recheck judge DOSSIER", and returns the address that it prints.
func serveJudging(t *testing.T, d dossier.Dossier) (address string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- runRecheck(ctx, out, "judge", string(d))
		out.Close()
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		must(t, <-ended)
	})
	t.Cleanup(stop)
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://127.0.0.1:") {
			go func() { _, _ = io.Copy(io.Discard, printed) }()
			return lines.Text(), stop
		}
	}
	t.Fatal("it printed no address")
	return "", nil
}

func judgementsIn(t *testing.T, d dossier.Dossier) string {
	t.Helper()
	r, err := d.Load()
	must(t, err)
	var all []string
	for _, j := range r.Judgements {
		all = append(all, fmt.Sprintf("%s %t %s", filepath.Base(j.File), j.Reproduced, j.Why))
	}
	return strings.Join(all, "; ")
}

func TestFiveFiguresAreJudgedByKeyboardAndKept(t *testing.T) {
	const shown, progress = "document.body.dataset.shown", `document.getElementById("progress").textContent.slice(0, 6)`
	const drawn = `[...document.querySelectorAll(".pane")].map(pane => [...pane.querySelectorAll("img")].filter(m => m.naturalWidth > 0).length)`
	b, d := openBrowser(t), reviewOfFigures(t)
	address, stop := serveJudging(t, d)
	b.call("Page.navigate", parameters{URL: address})
	b.await(shown, "figures/1.png")
	for _, view := range [][2]string{{"2", "2,1"}, {"3", "2"}, {"4", "2"}, {"1", "1,1"}} {
		b.press(view[0])
		b.await(drawn, view[1])
	}
	b.press("+")
	b.await(`getComputedStyle(document.querySelector(".pane img")).transform`, "matrix(1.5, 0, 0, 1.5, 0, 0)")

	// The first key asks for a reason, which the next keeps. A key that is only held down judges nothing.
	b.press("y<b>Only</b> the font\r")
	b.await(shown, "figures/2.png")
	if got := judgementsIn(t, d); got != "1.png true <b>Only</b> the font" {
		t.Errorf("after the first key the dossier has %q", got)
	}
	b.press("y")
	b.await(shown, "figures/3.png")
	b.call("Input.dispatchKeyEvent", parameters{Type: "keyDown", Key: "y", AutoRepeat: true})
	b.press("nA taller bar\r")
	b.await(shown, "figures/4.png")
	b.press("y")
	b.await(shown, "figures/5.png")
	b.press("YJitter\r")
	b.await(progress, "5 of 5")
	stop()
	b.press("y")
	b.await(`document.getElementById("problem").textContent.slice(0, 9)`, "Not saved")

	address, _ = serveJudging(t, d)
	b.call("Page.navigate", parameters{URL: address})
	b.await(shown, "figures/1.png")
	b.await(`[...document.querySelectorAll("li")].map(item => item.className)`, "good,good,bad,good,good")
	b.await(`document.getElementById("judged").textContent`, "You judged it reproduced: <b>Only</b> the font")
	want := strings.ReplaceAll("1.png true FONT; 2.png true FONT; 3.png false A taller bar; 4.png true FONT; 5.png true Jitter", "FONT", "<b>Only</b> the font")
	if got := judgementsIn(t, d); got != want {
		t.Errorf("the dossier has %q", got)
	}
	if page, err := os.ReadFile(d.Path(dossier.ReportFile)); bytes.Count(page, []byte(`alt="Regenerated"`)) != 5 {
		t.Errorf("the report lacks pictures (%v)", err)
	}
	for _, name := range []string{dossier.ReportFile, dossier.TextReportFile} {
		if text, err := os.ReadFile(d.Path(name)); !bytes.Contains(text, []byte("4 of 5 reproduced: 0 measured, 4 judged")) {
			t.Errorf("%s does not count the judgements (%v)", name, err)
		}
	}
}

func TestTheJudgingPageAnswersOnlyItself(t *testing.T) {
	d := reviewOfFigures(t)
	address, _ := serveJudging(t, d)
	page, err := url.Parse(address)
	must(t, err)
	own := "http://" + page.Host
	ask := func(method, target, host, origin, body string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), method, target, strings.NewReader(body))
		must(t, err)
		if request.Host = host; origin != "" {
			request.Header.Set("Origin", origin)
		}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(t, err)
		return response.StatusCode, string(text)
	}
	var list struct{ Results []struct{ ID string } }
	_, text := ask("GET", address+"results", "", "", "")
	must(t, json.Unmarshal([]byte(text), &list))
	valid := fmt.Sprintf(`{"id": %q, "reproduced": true, "why": "Fonts."}`, list.Results[0].ID)
	for name, c := range map[string]struct{ method, target, host, origin, body, reason string }{
		"no token":          {"GET", own + "/results", "", "", "", "lacks its token"},
		"a wrong token":     {"POST", own + "/" + strings.Repeat("A", 26) + "/judgements", "", own, valid, "lacks its token"},
		"another host":      {"GET", address, "paper.example", "", "", "only as 127.0.0.1"},
		"another origin":    {"POST", address + "judgements", "", "http://paper.example", valid, "another origin"},
		"another port":      {"GET", address + "results", "", "http://127.0.0.1:1", "", "another origin"},
		"no origin":         {"POST", address + "judgements", "", "", valid, "another origin"},
		"a dossier's file":  {"GET", address + "outputs/figures/1.png", "", "", "", "not found"},
		"no reason":         {"POST", address + "judgements", "", own, strings.Replace(valid, "Fonts.", " ", 1), "and why"},
		"files of the past": {"POST", address + "judgements", "", own, strings.Replace(valid, `"id": "`, `"id": "0`, 1), "the review has changed"},
	} {
		if status, text := ask(c.method, c.target, c.host, c.origin, c.body); status < 400 || !strings.Contains(text, c.reason) {
			t.Errorf("%s: got %d %s", name, status, text)
		}
	}
	if status, text := ask("POST", address+"judgements", "", own, valid); status != http.StatusOK || judgementsIn(t, d) != "1.png true Fonts." {
		t.Errorf("got %d %s, and the dossier has %q", status, text, judgementsIn(t, d))
	}
}
