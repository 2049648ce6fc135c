package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
	"github.com/recheck/recheck/internal/rule/selector"
)

// maxPerPlace is how many differences are kept of one place in a document, where one insertion shifts all that follows.
const maxPerPlace = 3

// reword says the differences of a member's views in the words of its reader, if its format has such words.
func (c explainer) reword(ctx context.Context, p *pair, found []normal.Difference) []normal.Difference {
	if p.plan.Format.Where == nil || !c.thorough {
		return found
	}
	var pictures [2][]format.Picture
	if p.plan.Pixels == nil && p.plan.Format.Pictures {
		pictures, _ = c.rasters(ctx, p) // Without them, a finding shows the digests.
	}
	var kept []normal.Difference
	seen := map[string]int{}
	for _, d := range found {
		where := placeIn(p.plan.Format, d.At)
		if pixels := comparePictures(ctx, pictures, d.Values); pixels != nil {
			p.pixels.add(pixels)
			d.Message = fmt.Sprintf("%s, differ; the furthest by %s of 255", pixels, pixels.Levels())
			d.Values = [2]string{pixels.Colour(reference), pixels.Colour(candidate)}
		} else if change := became(d.Values); change != "" {
			d.Message = change
		} else if side := slices.Index(d.Values[:], ""); side >= 0 && lastKey(d.At) != "" {
			d.Message = fmt.Sprintf("only the %s has %q", sideNames[1-side], lastKey(d.At))
		}
		seen[where]++
		if seen[where] > maxPerPlace {
			c.omit(1)
			continue
		}
		d.Message = labelled(where, d.Message)
		kept = append(kept, d)
	}
	return kept
}

// placeIn returns the reader's words for a path of a format's view, or "".
func placeIn(f *format.Format, at string) string {
	if f.Where == nil {
		return ""
	}
	path, err := selector.Parse(at)
	if err != nil {
		return ""
	}
	return f.Where(path)
}

// lastKey returns the key that a path ends with, or "".
func lastKey(at string) string {
	path, err := selector.Parse(at)
	if err != nil || len(path) == 0 {
		return ""
	}
	return path[len(path)-1].Name
}

func labelled(place, message string) string {
	if place == "" {
		return message
	}
	return place + ": " + message
}

// comparePictures returns nil unless the two values are the digests of pictures of one size.
func comparePictures(ctx context.Context, pictures [2][]format.Picture, values [2]string) *raster.Difference {
	var frames [2]raster.Frames
	for side, value := range values {
		i := slices.IndexFunc(pictures[side], func(p format.Picture) bool { return value == `"`+p.Digest+`"` })
		if i < 0 {
			return nil
		}
		frames[side] = pictures[side][i].Frames
	}
	d, err := raster.Compare(ctx, frames[reference], frames[candidate], 0)
	if err != nil || d.Differing == 0 {
		return nil
	}
	return d
}

// became reads as in "0.87 became 0.78", with the words that two values do not share. It is "" if those are many or unseen.
func became(values [2]string) string {
	const longest = 40
	var words [2][]string
	for side, value := range values {
		if value == "" || strings.ContainsAny(value[:1], "[{") {
			return ""
		}
		var text string
		if json.Unmarshal([]byte(value), &text) != nil {
			text = strings.Trim(value, `"`) // a number, or a string that was shortened
		}
		words[side] = strings.Fields(text)
	}
	a, b := words[reference], words[candidate]
	for len(a) > 1 && len(b) > 1 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 1 && len(b) > 1 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	before, after := strings.Join(a, " "), strings.Join(b, " ")
	unseen := func(r rune) bool { return !unicode.IsGraphic(r) }
	if before == after || min(len(before), len(after)) == 0 || max(len(before), len(after)) > longest || strings.ContainsFunc(before+after, unseen) {
		return ""
	}
	return before + " became " + after
}
