package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// A pixelCount sums up the pictures of a member that were compared pixel by pixel.
type pixelCount struct {
	pixels, differing int
	// furthest is the picture with the largest distance.
	furthest *raster.Difference
}

func (n *pixelCount) add(d *raster.Difference) {
	n.pixels, n.differing = n.pixels+d.Pixels, n.differing+d.Differing
	if n.furthest == nil || d.Largest > n.furthest.Largest {
		n.furthest = d
	}
}

func (c *comparison) payload(f *file) (io.ReadCloser, error) {
	return tree.Decompressed(f.open, f.compression, c.options.Limits.forTree())()
}

// rasters returns each side's pictures that are compared by their pixels.
func (c *comparison) rasters(ctx context.Context, p *pair) (sides [2][]format.Picture, err error) {
	for side, f := range p.files {
		if !c.thorough && c.isView(f) {
			f = c.reference.files[p.name] // A control has altered the view, which holds no pixels.
		}
		if f == nil {
			return [2][]format.Picture{}, nil
		}
		payload, err := c.payload(f)
		if err != nil {
			return sides, c.failure(side, p.name, err)
		}
		pictures, err := p.plan.Format.PicturesOf(ctx, format.Source{
			Reader: payload, NoPixels: p.plan.Pixels != nil, MaxDepth: c.options.Limits.Depth, MaxBytes: c.options.Limits.Bytes,
		})
		payload.Close()
		if err != nil {
			return sides, c.failure(side, p.name, err)
		}
		sides[side] = slices.DeleteFunc(pictures, func(p format.Picture) bool { return p.Drawn })
	}
	return sides, nil
}

func (c *comparison) isView(f *file) bool {
	payload, err := c.payload(f)
	if err != nil {
		return false
	}
	defer payload.Close()
	head := make([]byte, len(ViewMarker))
	_, err = io.ReadFull(payload, head)
	return err == nil && string(head) == ViewMarker
}

// checkPixels holds the pictures under a pixels rule against their partners. Their views
// hold their sizes and places, so where the pictures cannot be paired the views differ.
func checkPixels(ctx context.Context, c *comparison) error {
	return c.each(ctx, func(ctx context.Context, _ *worker, p *pair) error {
		repaint := c.sides[candidate].repaint[p.name]
		if p.plan.Pixels == nil || !p.comparable() || p.identical && repaint == nil {
			return nil
		}
		sides, err := c.rasters(ctx, p)
		if err != nil {
			return err
		}
		if len(sides[reference]) != len(sides[candidate]) {
			return c.unpaired(p)
		}
		for i, picture := range sides[reference] {
			if err := c.checkPicture(ctx, p, picture, repainted(sides[candidate][i].Frames, repaint)); err != nil {
				return err
			}
		}
		return nil
	})
}

// unpaired makes sure that pictures which could not be compared never pass.
func (c *comparison) unpaired(p *pair) error {
	if p.equal() && c.thorough {
		return fmt.Errorf("%s: its pictures cannot be paired, so %s cannot apply", p.name, p.plan.Pixels.Name)
	}
	return nil
}

func (c *comparison) checkPicture(ctx context.Context, p *pair, picture format.Picture, partner raster.Frames) error {
	level := levelOf(p.plan.Pixels)
	d, err := raster.Compare(ctx, picture.Frames, partner, level)
	if errors.Is(err, raster.ErrShape) {
		return c.unpaired(p)
	} else if err != nil {
		return fmt.Errorf("%s: %w", p.name, err)
	}
	p.pixels.add(d)
	if d.Differing == 0 {
		return nil
	}
	p.differs = true
	c.raise(Finding{
		Kind: KindTolerance, File: p.name, Rule: p.plan.Pixels.Name, Reference: d.Colour(reference), Candidate: d.Colour(candidate),
		Message: labelled(picture.Place, fmt.Sprintf("%s, differ by more than level %d; the furthest by %s", d, level, d.Levels())),
	})
	return nil
}

func levelOf(rule *normal.Rule) int {
	if rule == nil {
		return 0
	}
	level, _ := strconv.Atoi(string(rule.Vary.Level)) // The policy has checked it.
	return level
}

func repainted(frames raster.Frames, repaint func(*raster.Frame)) raster.Frames {
	return func(yield func(*raster.Frame, error) bool) {
		for frame, err := range frames {
			if err == nil && repaint != nil {
				repaint(frame)
			}
			if !yield(frame, err) {
				return
			}
		}
	}
}

// addPixels notes what a pixels rule allowed.
func (r *Report) addPixels(p *pair) {
	rule := p.plan.Pixels
	if rule == nil {
		return
	}
	allowance := Allowance{Rule: rule.Name, File: p.name, Values: p.pixels.pixels}
	allowance.As, allowance.Why = allows(rule)
	if p.pixels.furthest != nil {
		allowance.Deviation = p.pixels.furthest.Levels()
	}
	r.Allowed = append(r.Allowed, allowance)
}

// varied reports whether any pixel was seen to differ, however little.
func (n *pixelCount) varied() bool { return n.furthest != nil && n.furthest.Largest > 0 }

// A Figure is the two sides of a differing member that has pictures, for a report to show.
type Figure struct {
	// Format is the name of the format that finds its pictures.
	File, Format string
	// Level is how far a channel may differ.
	Level                int
	Reference, Candidate []byte
}

// Figures are the first differing members that have pictures, and how many more there are.
type Figures struct {
	First []Figure
	More  int
}

// FiguresOf returns a report's figures, which are no part of its JSON.
// A report keeps them because the sides' files may be gone when it is written.
func FiguresOf(r *Report) *Figures { return &r.figures }

// What a report keeps of figures: their number, and their bytes.
const maxFigures, maxFigureBytes = 24, 64 << 20

func (c *comparison) addFigures(r *Report) {
	room := int64(maxFigureBytes)
	for _, p := range c.pairs {
		f := cmp.Or(p.explainedAs, p.plan.Format)
		if !p.differs || !f.Pictures || !p.comparable() {
			continue
		}
		var sides [2][]byte
		for side, file := range p.files {
			if len(r.figures.First) < maxFigures && file.size <= room/2 {
				sides[side] = c.readUpTo(file, room/2)
			}
		}
		if sides[reference] == nil || sides[candidate] == nil {
			r.figures.More++
			continue
		}
		room -= int64(len(sides[reference]) + len(sides[candidate]))
		r.figures.First = append(r.figures.First, Figure{p.name, f.Name, levelOf(p.plan.Pixels), sides[reference], sides[candidate]})
	}
}

// readUpTo returns a file's payload, or nil if it is larger or cannot be read.
func (c *comparison) readUpTo(f *file, limit int64) []byte {
	payload, err := c.payload(f)
	if err != nil {
		return nil
	}
	defer payload.Close()
	content, err := format.ReadAll(payload, limit, "the file")
	if err != nil {
		return nil
	}
	return content
}
