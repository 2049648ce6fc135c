package policy

import (
	"strconv"

	"github.com/recheck/recheck/internal/format/catalog"
)

// Pixels is the kind of a rule that lets each channel of each pixel differ by up to its Level.
const Pixels Kind = "pixels"

// maxLevel is below 255, which would admit any picture.
const maxLevel = 254

func (c *checker) checkPixels(f field, rule *Vary) {
	if rule.As != Pixels {
		return
	}
	if level, err := strconv.Atoi(string(rule.Level)); rule.Level != "" && (err != nil || level < 0 || level > maxLevel) {
		c.problemf(f.then("level"), "must be a whole number from 0 to %d, not %.20s", maxLevel, rule.Level)
	}
	if len(rule.At)+len(rule.Column) > 0 || rule.Match != "" || rule.Count != 0 || rule.Optional {
		c.problemf(f, `%q applies to all the pictures of a file, so its place has only "file"`, Pixels)
	}
}

// pixelsMisfit says why a rule of kind Pixels cannot apply to a file of this format, if it cannot.
func pixelsMisfit(declared Format) string {
	if catalog.Named(declared).Pictures {
		return ""
	}
	return `which has no pixels; declare it as "image", or as what it is, in "formats"`
}
