package record

import (
	"strings"
	"testing"
)

func TestAFilesOwnJudgementComesBeforeThatOfItsTwin(t *testing.T) {
	own := &Judgement{Why: "own", SHA256: "1"}
	r := &Review{Files: []*File{{File: "a", SHA256: "1", Judgement: own}, {File: "b", SHA256: "1"}, {File: "c", SHA256: "2"}}}
	r.Apply(append(r.AllJudgements(), Judgement{File: "b", Why: "later", SHA256: "1"}, Judgement{File: "c", Why: "lapsed", SHA256: "3"}))
	if a, b := r.Files[0].Judgement, r.Files[1].Judgement; a.Why != "own" || b.Why != "later" || r.Files[2].Judgement != nil || len(r.AllJudgements()) != 3 {
		t.Errorf("got %+v and %+v", a, b)
	}
	if notes := r.Lapsed(); len(notes) != 1 || !strings.HasSuffix(notes[0], "It said: lapsed") {
		t.Errorf("got %q", notes)
	}
}

func TestTheCountIsOutOfAllResults(t *testing.T) {
	r := &Review{Files: []*File{{Class: Same}, {Class: Missing}, {Class: Unchecked}, {Class: New}}, Notes: []string{"in /home/ann"}}
	changed, err := r.Rewritten(strings.NewReplacer("/home/ann", "~").Replace)
	if err != nil || changed.Summary() != "1 of 3 results reproduced" || changed.Notes[0] != "in ~" {
		t.Errorf("got %+v, %v", changed, err)
	}
}
