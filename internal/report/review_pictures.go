package report

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/comparison/sidebyside"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
)

const seeFiles = "The files are in the dossier, under published and outputs."

// A Drawing is what can be shown of a result's pictures.
type Drawing struct {
	Pictures []Picture
	// NotDrawn says why some are missing.
	NotDrawn string
}

// A Picture is the two versions of one picture. Any of its images may be missing.
type Picture struct {
	// Place is where it is in its file, as in "page 2", or is empty.
	Place                  string
	Published, Regenerated sidebyside.Image
	// LinedUp is the regenerated one, moved so that its panels lie on the published ones.
	LinedUp sidebyside.Image
	// Difference shows what differs, and Marked says what it marks.
	Difference sidebyside.Image
	Marked     string
}

// size returns the bytes that the editor's page needs for it.
func (d Drawing) size() (n int) {
	for _, p := range d.Pictures {
		n += len(p.Published.Data) + len(p.Regenerated.Data) + len(p.Difference.Data)
	}
	return n
}

// An Album draws the pictures of a dossier's files, each once. It draws one file at a time, which bounds its memory.
type Album struct {
	folder dossier.Dossier
	mu     sync.Mutex
	drawn  map[string]Drawing
}

// NewAlbum returns the album of the files in a dossier.
func NewAlbum(folder dossier.Dossier) *Album {
	return &Album{folder: folder, drawn: map[string]Drawing{}}
}

// Draw returns the pictures of a result that differ, or those of a new file.
func (a *Album) Draw(ctx context.Context, f *record.File) Drawing {
	if !canDraw(f) {
		return Drawing{}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	contents := f.PublishedSHA256 + "/" + f.SHA256
	drawing, known := a.drawn[contents]
	if known {
		return drawing
	}
	var err error
	if drawing.Pictures, err = a.draw(ctx, f); err != nil {
		drawing.NotDrawn = sentence("not all of it is drawn: "+err.Error()) + " " + seeFiles
	}
	if ctx.Err() == nil {
		a.drawn[contents] = drawing
	}
	return drawing
}

func canDraw(f *record.File) bool {
	return f.SHA256 != "" && f.Class != record.Missing && (isPictureName(f.File) || drawnAs(f.File, f.Format, nil) != nil)
}

// drawnAs returns the format that finds a file's pictures, or nil. The format that it was compared in may find none.
func drawnAs(name, compared string, content []byte) *format.Format {
	for _, f := range []*format.Format{all.Recognize(content), all.Named(strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))), all.Named(compared)} {
		if f != nil && f.Pictures {
			return f
		}
	}
	return nil
}

// A fileVersion is one side of a result.
type fileVersion struct {
	content []byte
	read    *format.Format
}

func readVersion(file, name, compared string) (fileVersion, error) {
	const largestFile = 64 << 20
	opened, err := os.Open(file)
	if err != nil {
		return fileVersion{}, errors.New("a file cannot be opened") // The error would name the reviewer's folders.
	}
	defer opened.Close()
	content, err := format.ReadAll(opened, largestFile, "the file")
	if err != nil {
		return fileVersion{}, err
	}
	v := fileVersion{content, drawnAs(name, compared, content)}
	if v.read == nil {
		return v, errors.New("recheck cannot draw its format")
	}
	return v, nil
}

// pictures returns a document's pages if it has any, and otherwise the pictures that it is or holds.
func (v fileVersion) pictures(ctx context.Context) ([]format.Picture, error) {
	found, err := v.read.PicturesOf(ctx, format.Source{Reader: bytes.NewReader(v.content), MaxDepth: engine.DefaultDepth, MaxBytes: engine.DefaultBytes})
	if pages := slices.DeleteFunc(slices.Clone(found), func(p format.Picture) bool { return !p.Drawn || p.SVG != nil }); len(pages) > 0 {
		return pages, err
	}
	return found, err
}

func (a *Album) draw(ctx context.Context, f *record.File) ([]Picture, error) {
	madeAs := f.File
	if f.MadeAs != "" {
		madeAs = f.MadeAs
	}
	made, err := readVersion(a.folder.Output(f.File), madeAs, f.Format)
	if err != nil {
		return nil, err
	}
	if f.Class == record.New {
		return drawNew(ctx, made)
	}
	published, err := readVersion(a.folder.Published(f.File), f.File, f.Format)
	if err != nil {
		return nil, err
	}
	if published.read != made.read {
		return drawApart(ctx, published, made)
	}
	views, err := sidebyside.Draw(ctx, engine.Figure{Format: made.read.Name, Reference: published.content, Candidate: made.content})
	var pictures []Picture
	for _, v := range views {
		if v.Reference.Data == nil {
			err = errors.Join(err, errors.New(v.Note))
			continue
		}
		pictures = append(pictures, Picture{Place: v.Place, Published: v.Reference, Regenerated: v.Candidate, Difference: v.Difference, Marked: "Every pixel that differs"})
	}
	return pictures, err
}

func drawNew(ctx context.Context, made fileVersion) (pictures []Picture, err error) {
	const mostPictures = 6
	found, err := made.pictures(ctx)
	for _, p := range found[:min(len(found), mostPictures)] {
		image, err := sidebyside.Alone(p)
		if err != nil {
			return pictures, err
		}
		pictures = append(pictures, Picture{Place: p.Place, Regenerated: image})
	}
	return pictures, err
}

// drawApart shows the first picture of each of two files whose formats differ.
func drawApart(ctx context.Context, published, made fileVersion) ([]Picture, error) {
	var images [2]sidebyside.Image
	for i, v := range []fileVersion{published, made} {
		found, err := v.pictures(ctx)
		if err == nil && len(found) > 0 {
			images[i], err = sidebyside.Alone(found[0])
		}
		if err != nil || images[i].Data == nil {
			return nil, err
		}
	}
	return []Picture{{Published: images[0], Regenerated: images[1]}}, nil
}
