package report

import (
	"context"
	"html/template"
	"os"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/comparison/sidebyside"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
)

// A pictureRow is three pictures side by side: the published one, the regenerated one, and where they differ.
type pictureRow struct {
	Caption string
	Images  []template.URL
}

// picturesOf draws the pictures of a result that differ, while the page has room for them. Otherwise it says why not.
func picturesOf(ctx context.Context, f *record.File, folder dossier.Dossier, room *int) (rows []pictureRow, whyNot string) {
	const largestFile = 64 << 20
	figure, readAs := engine.Figure{Format: f.Format}, all.Named(f.Format)
	if f.Class.Reproduced() || readAs == nil || !readAs.Pictures {
		return nil, ""
	}
	const seeFiles = "Both files are in the dossier, under published and outputs."
	if *room <= 0 {
		return nil, "The page has no room for its pictures. " + seeFiles
	}
	for path, content := range map[string]*[]byte{folder.Published(f.File): &figure.Reference, folder.Output(f.File): &figure.Candidate} {
		file, err := os.Open(path)
		if err == nil {
			*content, err = format.ReadAll(file, largestFile, "the file")
			file.Close()
		}
		if err != nil {
			return nil, "It cannot be drawn here. " + seeFiles
		}
	}
	views, err := sidebyside.Draw(ctx, figure)
	if err != nil {
		whyNot = "Not all of it is drawn: " + err.Error() + ". " + seeFiles
	}
	add := func(caption string, images ...sidebyside.Image) {
		row := pictureRow{Caption: caption}
		for _, image := range images {
			row.Images = append(row.Images, imageSource(image))
			*room -= len(image.Data)
		}
		rows = append(rows, row)
	}
	for _, view := range views {
		add(view.Place, view.Reference, view.Candidate, view.Difference)
		if len(view.Close) > 0 {
			add("enlarged", view.Close...)
		}
	}
	return rows, whyNot
}
