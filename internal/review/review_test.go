//go:build unix

package review

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/store/cache"
)

// A desk is a reviewer's home folder, with a clone in it. Its reviews use real Git and the real runner.
type desk struct {
	*testing.T
	home   string
	runner *runner.Runner
}

const analysis = `awk '{ sum += $1 } END { print sum }' data/values.txt > out/table_$(date +%F).csv` + "\n"

func newDesk(t *testing.T) *desk {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{T: t, home: filepath.Join(top, "jdoe")}
	d.put(files{"paper/study/run.sh": analysis, "paper/study/data/values.txt": "1.5\n2.5\n", "paper/study/out/table_2021-03-04.csv": "4\n"})
	t.Setenv("HOME", d.home)
	t.Chdir(d.home)
	d.shell("cd paper; git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm paper")
	store, err := cache.Open(filepath.Join(d.home, "cache"))
	if err != nil {
		t.Fatal(err)
	}
	d.runner = &runner.Runner{Cache: store}
	return d
}

func (d *desk) put(all files) {
	for name, text := range all {
		if err := dossier.Dossier(d.home).Write(name, []byte(text)); err != nil {
			d.Fatal(err)
		}
	}
}

func (d *desk) shell(script string) {
	if said, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		d.Fatalf("%s: %v\n%s", script, err, said)
	}
}

// review returns the verdict and the dossier, or the error's text.
func (d *desk) review(request Request) (*record.Review, string) {
	request.Timeout, request.Status, request.Stage = time.Minute, func(string) {}, func(string) {}
	request.Present = func(_ context.Context, r *record.Review, staged dossier.Dossier) error {
		text, _ := json.Marshal(r)
		return staged.Write(dossier.RecordFile, text)
	}
	r, written, err := Run(d.Context(), d.runner, request)
	if err != nil {
		return nil, err.Error()
	}
	return r, string(r.Verdict) + " in " + string(written)
}

func (d *desk) want(request Request, want string) *record.Review {
	d.Helper()
	r, got := d.review(request)
	if !strings.Contains(got, want) {
		d.Fatalf("got %s, want %s\n%+v", got, want, r)
	}
	return r
}

var inStudy = []string{"sh", "-c", "cd study; sh run.sh"}

func TestTheClaimGivesTheVerdictAgainAndNamesNoReviewer(t *testing.T) {
	d := newDesk(t)
	for want, command := range map[string][]string{
		"MATCH": inStudy, "UNPROVEN": {"sh", "-c", "cat study/data/values.txt; echo $HOME " + d.home + "/x; echo 4 > study/out/table_2021-03-04.csv"},
	} {
		d.want(Request{Source: "paper", Command: command}, want+" in review-paper")
		claims, err := new(runner.Finder).Claims(t.Context(), []string{"review-paper/recheck"})
		if err != nil {
			t.Fatal(err)
		}
		if result := d.runner.Check(t.Context(), claims[0], func(string) {}); string(result.Verdict) != want {
			t.Errorf("got %s (%s), want %s", result.Verdict, result.Reason, want)
		}
	}
	d.want(Request{Source: "paper", Command: []string{"sh", "-c", "cd study; sh run.sh; echo " + d.home + "/x >&2"}}, "MATCH")
	d.shell("! grep -r jdoe review-paper/logs")
	if m, err := claim.Load("review-paper/recheck/review.json"); err != nil || m.Repository != "file:///~/paper" || *m.Env["TZ"] != "UTC" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestATrackedFolderIsReviewedAsCommitted(t *testing.T) {
	d := newDesk(t)
	d.put(files{"paper/study/out/table_2021-03-04.csv": "9\n"})
	if r := d.want(Request{Source: "paper/study"}, "MATCH in review-study"); r.Commit == "" || !strings.Contains(r.Notes[0], "uncommitted changes") {
		t.Errorf("got %+v", r)
	}
	d.shell("cp -r paper/study paper/copy")
	d.want(Request{Source: "paper/copy"}, "DRIFT")
}

func TestAnotherSourceNeverTakesADossier(t *testing.T) {
	d := newDesk(t)
	d.shell("mkdir a b; tar -C paper/study -cf a/code.tar .; tar -C paper -cf b/code.tar study")
	d.want(Request{Source: "a/code.tar"}, "MATCH in review-code")
	d.want(Request{Source: "b/code.tar"}, "MATCH in review-code-2")
	d.want(Request{Source: "b/code.tar"}, "MATCH in review-code-2")
	d.want(Request{Source: "b/code.tar", Dossier: "review-code"}, "holds the review of another source, a/code.tar")
	d.want(Request{Source: "file://" + d.home + "/paper", Dossier: "paper/dossier"}, "only to be read")
}

func TestFilesThatWereMadeElsewhere(t *testing.T) {
	d := newDesk(t)
	d.put(files{"data-only/data/values.txt": "1.5\n2.5\n", "flat/table_2026-01-02.csv": "4\n"})
	d.want(Request{Source: "paper/study", Fresh: "data-only"}, "UNVERIFIABLE")
	d.want(Request{Source: "paper/study", Fresh: "flat"}, "MATCH")
	d.want(Request{Source: "paper/study", Fresh: "paper/study"}, "only agree with itself")
}

func TestAReviewThatCannotRunSaysWhy(t *testing.T) {
	d := newDesk(t)
	d.put(files{"bad.patch": "no patch\n"})
	if r := d.want(Request{Source: "paper", Command: inStudy, Patch: "bad.patch"}, "UNVERIFIABLE"); !strings.Contains(r.Reason, "the patch does not apply") {
		t.Errorf("got %s", r.Reason)
	}
	if r := d.want(Request{Source: "paper", Command: []string{"sh", "-c", "echo oh no; exit 3"}}, "UNVERIFIABLE"); r.DecisiveRun().Tail != "oh no" {
		t.Errorf("got %+v", r.Runs)
	}
	d.want(Request{Source: "paper", Command: inStudy, Given: []string{"absent/*"}}, `--given "absent/*" names no committed file`)
	d.want(Request{Source: "paper", Command: inStudy, Lock: "absent.lock"}, "--lock names neither")
	if _, err := os.Stat("review-paper/review.json"); err != nil {
		t.Errorf("a refused review took the earlier one away: %v", err)
	}
}
