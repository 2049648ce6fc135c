package dossier

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/record"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// stage opens a dossier, and stages a review of these outputs, each of which was published as "published".
func stage(t *testing.T, d Dossier, outputs map[string]string) (*Writer, *record.Review) {
	t.Helper()
	w, err := Open(d)
	check(t, err)
	r := &record.Review{Schema: record.Schema, Runs: []record.CommandRun{{Log: LogName(1)}}}
	digest := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		r.Files = append(r.Files, &record.File{File: name, Class: record.Different, SHA256: digest(outputs[name]), PublishedSHA256: digest("published")})
		check(t, w.Staged.Write("outputs/"+name, []byte(outputs[name])), w.Staged.Write("published/"+name, []byte("published")))
	}
	if w.Earlier != nil {
		r.Apply(w.Earlier.AllJudgements())
	}
	save(t, w, r)
	check(t, w.Staged.Write(LogName(1), nil))
	return w, r
}

func save(t *testing.T, w *Writer, r *record.Review) {
	t.Helper()
	text, err := json.Marshal(r)
	check(t, err, w.Staged.Write(RecordFile, text))
}

func write(t *testing.T, d Dossier, outputs map[string]string) *record.Review {
	t.Helper()
	w, r := stage(t, d, outputs)
	defer w.Close()
	check(t, w.Replace(t.Context(), r))
	return r
}

// outputsOf words the files below outputs, and any that a writer left behind.
func outputsOf(t *testing.T, d Dossier) string {
	t.Helper()
	all, err := experiment.OpenCommit(string(d))
	check(t, err)
	var listed []string
	for _, name := range all.Names {
		if below, isOutput := strings.CutPrefix(name, "outputs/"); isOutput || name[0] == '.' {
			listed = append(listed, below+"="+all.Text(name))
		}
	}
	return strings.Join(listed, " ")
}

func TestOnlyWhatTheEarlierRecordListsIsRemoved(t *testing.T) {
	d := Dossier(filepath.Join(t.TempDir(), "d"))
	write(t, d, map[string]string{"gone/a": "1", "edited": "1", "kept": "1"})
	check(t, d.Write("outputs/edited", []byte("mine")), d.Write("outputs/added", []byte("mine")), d.Write("outputs/new.csv", []byte("mine")))
	write(t, d, map[string]string{"kept": "2", "new.csv": "2"})
	if got, want := outputsOf(t, d), "added=mine edited=mine kept=2 new.csv=2 new.yours-1.csv=mine"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAKillLeavesTheOldReviewOrTheNewOneWhole(t *testing.T) {
	makeFinal := func(w *Writer) error {
		return errors.Join(w.Staged.Write(removalList, []byte(RecordFile+"\x00outputs/a\x00outputs/b")), os.Rename(string(w.Staged), w.Path(finalName)))
	}
	for name, c := range map[string]struct {
		reach func(*Writer) error
		want  string
	}{
		"while it stages":  {func(*Writer) error { return nil }, "a=1 b=1"},
		"once it is final": {makeFinal, "a=2 c=2"},
		"halfway through the move": {func(w *Writer) error {
			return errors.Join(makeFinal(w), w.remove(RecordFile), w.remove("outputs/a"), w.remove("outputs/b"), os.Remove(w.Path(finalName, removalList)),
				moveIn(w.Output("a"), w.Path(finalName, "outputs/a")))
		}, "a=2 c=2"},
	} {
		d := Dossier(t.TempDir())
		write(t, d, map[string]string{"a": "1", "b": "1"})
		killed, _ := stage(t, d, map[string]string{"a": "2", "c": "2"})
		check(t, c.reach(killed))
		killed.release()
		next, err := Open(d)
		check(t, err)
		next.Close()
		if got := outputsOf(t, d); got != c.want || !strings.Contains(c.want, next.Earlier.Files[1].File+"=") {
			t.Errorf("%s: got %s with %+v, want %s", name, got, next.Earlier.Files[1], c.want)
		}
	}
}

func TestOneWriterAtATimeAndNoFolderOfAnothers(t *testing.T) {
	d := Dossier(t.TempDir())
	w, err := Open(d)
	check(t, err)
	if _, err := Open(d); !errors.Is(err, ErrTaken) || !strings.Contains(err.Error(), "another recheck is writing") {
		t.Errorf("got %v", err)
	}
	w.Close()
	check(t, d.Write("thesis.tex", nil))
	if _, err := Open(d); !errors.Is(err, ErrTaken) || !strings.Contains(err.Error(), "is no dossier") {
		t.Errorf("got %v", err)
	}
}

func TestAJudgementAppliesWheneverItsTwoFilesDo(t *testing.T) {
	d := Dossier(t.TempDir())
	write(t, d, map[string]string{"a": "1"})
	w, err := Open(d)
	check(t, err)
	if _, err := w.Judge(t.Context(), []string{"b"}, Word{Reproduced: true, Why: "x"}); err == nil || !strings.Contains(err.Error(), `no file "b"`) {
		t.Errorf("got %v", err)
	}
	_, err = w.Judge(t.Context(), []string{"a"}, Word{Reproduced: true, Why: "Only the font."})
	check(t, err)
	save(t, w, w.Earlier)
	check(t, w.Amend(t.Context()))
	w.Close()
	for _, outputs := range []map[string]string{{}, {"a": "2"}} {
		if r := write(t, d, outputs); len(r.Files) > 0 && r.Files[0].Judgement != nil || len(r.Lapsed()) != 1 {
			t.Errorf("with %v: %+v", outputs, r)
		}
	}
	if r := write(t, d, map[string]string{"a": "1"}); r.Files[0].Judgement == nil || r.Files[0].Judgement.Why != "Only the font." || len(r.Judgements) != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestAGlobJudgesOnlyTheFilesThatAreOpen(t *testing.T) {
	d := Dossier(t.TempDir())
	write(t, d, map[string]string{"fig/a.png": "1", "fig/b.png": "2", "fig/c.png": "3", "fig/deep/d.png": "4"})
	w, err := Open(d)
	check(t, err)
	defer w.Close()
	w.Earlier.Files[1].Class = record.Same
	if judged, err := w.Judge(t.Context(), []string{"fig/*.png", "fig/a.png"}, Word{Reproduced: true, Why: "x"}); err != nil || !slices.Equal(judged, []string{"fig/a.png", "fig/c.png"}) {
		t.Errorf("got %q, %v", judged, err)
	}
	if _, err := w.Judge(t.Context(), []string{"fig/deep/d.png", "*.png"}, Word{Reproduced: true, Why: "x"}); err == nil || !strings.Contains(err.Error(), "matches no file") || len(w.Earlier.Judgements) != 2 {
		t.Errorf("got %v, and %+v", err, w.Earlier.Judgements)
	}
}

func TestALaterReviewReplacesItsOwnTextReportAndPlan(t *testing.T) {
	d := Dossier(t.TempDir())
	for _, text := range []string{"first", "second", "third"} {
		w, r := stage(t, d, nil)
		r.Command = []string{"make"}
		save(t, w, r)
		check(t, w.Staged.Write(TextReportFile, []byte(text+TextReportMark)), w.Staged.Write(PlanFile, []byte(text)), w.Replace(t.Context(), r))
		w.Close()
		if text == "second" {
			check(t, d.Write(TextReportFile, []byte("mine")))
		}
	}
	all, err := experiment.OpenCommit(string(d))
	check(t, err)
	if want := "codecheck.yml logs/run-1.txt plan.json report.md report.yours-1.md review.json"; strings.Join(all.Names, " ") != want ||
		all.Text("report.yours-1.md") != "mine" || all.Text(PlanFile) != "third" {
		t.Errorf("got %q", all.Names)
	}
}
