package source

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestAHistoryTellsWhatEachCommitChanged(t *testing.T) {
	for _, filters := range []string{"true", "false"} {
		w := newWorld(t)
		w.commit("paper", "a b.csv", "1\n", "large.csv", strings.Repeat("1\n", longestEarlier), "too old", "")
		w.git("paper", "config", "uploadpack.allowFilter", filters)
		w.commit("paper", "too old", "edited")
		edit := w.commit("paper", "a b.csv", "2\n", "large.csv", "2\n", "new.csv", "3\n")
		w.git("paper", "mv", "a b.csv", "moved.csv")
		request := Request{Repository: host + "paper", Commit: w.commit("paper")}

		h := must(FetchHistory(t.Context(), w.cache, request, 2))
		if len(h.Revisions) != 2 || len(h.Revisions[0].Before) != 0 || h.Revisions[1].Commit != edit || h.Revisions[1].Time.IsZero() {
			t.Fatalf("got %v, want a move and then %s", h.Revisions, edit)
		}
		before := h.Revisions[1].Before
		w.equal(strings.Join(slices.Sorted(maps.Keys(before)), " "), "large.csv moved.csv new.csv")
		w.equal(before["new.csv"], "")
		w.equal(string(h.Read(t.Context(), before["moved.csv"])), "1\n")
		w.equal(string(h.Read(t.Context(), before["large.csv"])), "")
		h.Close()

		request.Offline = true
		if _, err := FetchHistory(t.Context(), w.cache, request, 2); err == nil || !strings.Contains(err.Error(), "--offline") {
			t.Errorf("offline: got %v", err)
		}
	}
}

func TestOnlyAFirstCommitHasNoParent(t *testing.T) {
	w := newWorld(t)
	first, second := w.commit("paper", "a", "1"), w.commit("paper", "a", "2")
	w.git(".", "clone", "-q", "--depth=1", host+"paper", "shallow")
	if w.clone("paper").HasParent(t.Context(), first) || !w.clone("shallow").HasParent(t.Context(), second) {
		t.Error("want a parent for the second commit alone, even in a shallow clone")
	}
}
