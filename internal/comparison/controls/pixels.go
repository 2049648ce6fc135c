package controls

import (
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/format/raster"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/policy"
)

// pixelLevel returns how far a file's pixels may differ, if a rule says.
func (e *evidence) pixelLevel(name string) (level int, ruled bool) {
	for _, r := range e.policy.Vary {
		if r.As == policy.Pixels && glob.MatchAny(r.File, name) {
			level, _ = strconv.Atoi(string(r.Level)) // The policy has checked it.
			return level, true
		}
	}
	return 0, false
}

func (e *evidence) pixelsVary(name string) bool {
	_, ruled := e.pixelLevel(name)
	return ruled
}

// pixels plans, for files under a pixels rule, a pixel just outside the level and all pixels at it.
func (p *plan) pixels() {
	ruled := slices.DeleteFunc(slices.Clone(p.names), func(name string) bool { return !p.pixelsVary(name) })
	for _, name := range sampleFor(&p.sampled, "pixels", ruled, maxValues) {
		level, _ := p.pixelLevel(name)
		p.add(func(b *controlGroup) { b.shiftPixels(name, level) })
	}
}

func (b *controlGroup) shiftPixels(name string, level int) {
	const channels = 4
	repainting := func(repaint func(*raster.Frame)) builder {
		return func(v *variant) error {
			v.repaint = map[string]func(*raster.Frame){name: repaint}
			return nil
		}
	}
	// The positive also finds out whether the file has a channel with room for the negative.
	var hasRoom atomic.Bool
	beyond := func(f *raster.Frame) bool {
		for i := channels*f.Width*f.Height - 1; i >= 0; i-- {
			if f.Shift(i/channels, i%channels, level+1) {
				return true
			}
		}
		return false
	}
	b.accept(fmt.Sprintf("every pixel of %s moved by level %d", name, level), repainting(func(f *raster.Frame) {
		trial := *f
		trial.Pix = slices.Clone(f.Pix)
		if beyond(&trial) {
			hasRoom.Store(true)
		}
		for i := range channels * f.Width * f.Height {
			f.Shift(i/channels, i%channels, level)
		}
	}))
	b.reject(fmt.Sprintf("vary: one pixel of %s moved by level %d", name, level+1), aimAt(name, engine.KindTolerance), func(v *variant) error {
		if !hasRoom.Load() {
			return inapplicable("it has no pixel that can move so far")
		}
		return repainting(func(f *raster.Frame) { beyond(f) })(v)
	})
}
