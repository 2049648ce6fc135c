package judging

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/charset"
)

// This file is what the page asks for, and what it sends.

// Open returns the files that the page shows, with those that need a look first. Of several that have the same two
// contents it has one, since a judgement holds for them all.
func Open(r *record.Review) (files []*record.File) {
	listed := map[string]bool{}
	for _, f := range r.Files {
		if f.IsOpen() && !listed[idOf(f)] {
			files, listed[idOf(f)] = append(files, f), true
		}
	}
	rank := func(f *record.File) int {
		return slices.Index([]bool{f.NeedsLook(), f.Class == record.Different, true}, true)
	}
	slices.SortStableFunc(files, func(a, b *record.File) int { return cmp.Compare(rank(a), rank(b)) })
	return files
}

// idOf names a file by its two contents, so that a page which was open during a later review cannot judge what it did not show.
func idOf(f *record.File) string { return f.PublishedSHA256 + "-" + f.SHA256 }

func find(r *record.Review, id string) (*record.File, error) {
	for _, f := range Open(r) {
		if idOf(f) == id {
			return f, nil
		}
	}
	return nil, errors.New("the review has changed, and no longer has these two files; reload the page")
}

type listing struct {
	Headline string   `json:"headline"`
	Results  []result `json:"results"`
}

type result struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Class is what recheck measured, in one word or a few, and Says the same at length.
	Class     string     `json:"class"`
	Says      string     `json:"says"`
	Judgement *judgement `json:"judgement"`
}

type judgement struct {
	ID         string `json:"id"`
	Reproduced *bool  `json:"reproduced"`
	Why        string `json:"why"`
}

func listingOf(r *record.Review) listing {
	list := listing{Headline: report.Headline(r), Results: []result{}}
	for _, f := range Open(r) {
		view := report.ViewOf(r, f)
		item := result{ID: idOf(f), Name: report.Line(f.File), Class: string(f.Class), Says: report.Line(strings.Join(append([]string{view.Says}, view.Asides...), " "))}
		if view.Exhibits != "" {
			item.Name = report.Line(view.Exhibits) + ": " + item.Name
		}
		if f.NeedsLook() {
			item.Class = "needs a look"
		}
		if j := f.Judgement; j != nil {
			item.Judgement = &judgement{item.ID, &j.Reproduced, j.Why}
		}
		list.Results = append(list.Results, item)
	}
	return list
}

func (p *Page) load() (*record.Review, error) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.Dossier.Load()
}

func (p *Page) results(*http.Request) (listing, error) {
	r, err := p.load()
	if err != nil {
		return listing{}, err
	}
	return listingOf(r), nil
}

func (p *Page) judge(request *http.Request) (listing, error) {
	var j judgement
	if err := json.NewDecoder(request.Body).Decode(&j); err != nil {
		return listing{}, fmt.Errorf("the judgement cannot be read: %w", err)
	}
	if j.Why = strings.TrimSpace(j.Why); j.Reproduced == nil || j.Why == "" {
		return listing{}, errors.New("a judgement says whether the result is reproduced, and why")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// It is saved even if the tab is closed at once.
	ctx := context.WithoutCancel(request.Context())
	r, err := p.Save(ctx, func(w *dossier.Writer) ([]string, error) {
		f, err := find(w.Earlier, j.ID)
		if err != nil {
			return nil, err
		}
		return w.Judge(ctx, []string{f.File}, dossier.Word{Reproduced: *j.Reproduced, Why: j.Why})
	})
	if err != nil {
		return listing{}, err
	}
	return listingOf(r), nil
}

type evidence struct {
	Pictures []picture `json:"pictures"`
	Note     string    `json:"note"`
	// Differences is a table, with its heading first.
	Differences [][3]string `json:"differences"`
	// Texts are the starts of the two files, where they are text and have no pictures.
	Texts []string `json:"texts"`
}

// A picture's images are data: URLs, or are empty.
type picture struct {
	Place       string `json:"place"`
	Published   string `json:"published"`
	Regenerated string `json:"regenerated"`
	LinedUp     string `json:"linedUp"`
	Difference  string `json:"difference"`
	Marked      string `json:"marked"`
}

func (p *Page) evidence(request *http.Request) (shown evidence, err error) {
	r, err := p.load()
	if err != nil {
		return shown, err
	}
	f, err := find(r, request.URL.Query().Get("id"))
	if err != nil {
		return shown, err
	}
	if err := p.Dossier.CheckFiles(request.Context(), f); err != nil {
		return shown, err
	}
	drawing, view := p.Album.Draw(request.Context(), f), report.ViewOf(r, f)
	shown.Note = report.Line(drawing.NotDrawn)
	for _, drawn := range drawing.Pictures {
		shown.Pictures = append(shown.Pictures, picture{
			report.Line(drawn.Place), drawn.Published.URL(), drawn.Regenerated.URL(), drawn.LinedUp.URL(), drawn.Difference.URL(), drawn.Marked,
		})
	}
	if len(view.Differences) > 0 {
		shown.Differences = [][3]string{{"Where", view.Sides[0], view.Sides[1]}}
	}
	for _, d := range view.Differences {
		shown.Differences = append(shown.Differences, [3]string{report.Line(d.Where), report.Line(d.Published), report.Line(d.Regenerated)})
	}
	if len(shown.Pictures) > 0 {
		return shown, nil
	}
	if published, made := startOf(p.Dossier.Published(f.File)), startOf(p.Dossier.Output(f.File)); published != "" && made != "" {
		shown.Texts = []string{published, made}
	} else if shown.Note == "" {
		shown.Note = "It cannot be shown here. Open the two files in the dossier, under published and outputs."
	}
	return shown, nil
}

// startOf returns the start of a file of text, or "" for any other file.
func startOf(name string) string {
	const longest = 64 << 10
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, longest))
	if err != nil {
		return ""
	}
	text, _, err := charset.Decode(start)
	if err != nil {
		text = start // It may only be cut within a character, and Lines shows any stray byte as an escape.
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return ""
	}
	lines := report.Lines(string(text))
	if len(start) == longest {
		lines = append(lines, "… (the rest is in the dossier)")
	}
	return strings.Join(lines, "\n")
}
