package engine_test

import (
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/policy"
)

func TestPixelsMayDifferByTheirLevel(t *testing.T) {
	files := map[policy.Format]func(image.Image) string{
		"image": func(m image.Image) string { return string(formattest.PNG(m, png.BestSpeed)) },
		"html": func(m image.Image) string {
			return `<p>1</p><img src="data:image/png;base64,` + formattest.Base64PNG(m, png.BestSpeed) + `">`
		},
	}
	for name, c := range map[string]struct {
		candidate image.Image
		want      compare.Verdict
		says      string
	}{
		"at the level":     {formattest.Picture(formattest.Redder), compare.Match, ""},
		"alpha beyond it":  {formattest.Picture(func(c *color.NRGBA) { c.A -= 4 }), compare.Drift, formattest.OnePixel + ", differ by more than level 3"},
		"of another shape": {formattest.Picture(nil).SubImage(image.Rect(0, 0, 6, 3)), compare.Drift, "4 became 3"},
	} {
		for declared, write := range files {
			side := func(m image.Image) compare.Side {
				return compare.Side{Files: fstest.MapFS{"f": {Data: []byte(write(m))}}}
			}
			p := &policy.Policy{
				Formats: map[string]policy.Format{"f": declared},
				Vary:    []policy.Vary{{Place: policy.Place{File: []string{"f"}}, As: policy.Pixels, Level: "3"}},
			}
			report, err := compare.Run(t.Context(), side(formattest.Picture(nil)), side(c.candidate), p, compare.Options{Controls: true})
			switch {
			case err != nil || report.Verdict != c.want:
				t.Errorf("%s, as %s: got %+v, %v", name, declared, report, err)
			case c.want == compare.Drift && !strings.Contains(report.Findings[0].Message, c.says):
				t.Errorf("%s, as %s: got %+v", name, declared, report.Findings)
			case c.want == compare.Match && (report.Members[0].Class != "varied" || report.Allowed[0].Deviation != "3"):
				t.Errorf("%s, as %s: got %+v and %+v", name, declared, report.Members, report.Allowed)
			}
		}
	}
}
