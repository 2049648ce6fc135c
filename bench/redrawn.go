package main

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

func init() {
	register("redrawn", "a review of 200 figures of 1,000 × 800 in another font, and of four of 120 million pixels", redrawnRow)
}

func redrawnRow(b *bench) error {
	for _, size := range []struct{ count, width, height int }{{200, 1000, 800}, {4, 12_000, 10_000}} {
		dir := filepath.Join(b.dir, fmt.Sprint(size.count))
		for i := range size.count {
			name := fmt.Sprintf("%03d.png", i)
			if err := errors.Join(
				savePNG(filepath.Join(dir, "paper", name), scatterPlot(i, size.width, size.height, basicfont.Face7x13)),
				savePNG(filepath.Join(dir, "fresh", name), scatterPlot(i, size.width, size.height, inconsolata.Regular8x16)),
			); err != nil {
				return err
			}
		}
		review := command{
			dir: dir, args: []string{b.recheck, "review", "paper", "--fresh", "fresh", "--outputs", "*.png", "-o", "dossier"},
			env: []string{"RECHECK_CACHE=" + filepath.Join(b.dir, "cache")}, exit: 1, output: "every mark lines up",
		}
		if _, err := b.measure(fmt.Sprintf("recheck, %d of %d × %d", size.count, size.width, size.height), review); err != nil {
			return err
		}
	}
	return nil
}

// scatterPlot draws 300 points in a frame whose margin depends on the font, as a plotting library's does.
func scatterPlot(seed, width, height int, face font.Face) image.Image {
	m, random, unit := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(uint64(seed), 1)), width/1000
	fill := func(box image.Rectangle, c color.Color) {
		draw.Draw(m, box, image.NewUniform(c), image.Point{}, draw.Src)
	}
	panel := image.Rect(unit*(40+font.MeasureString(face, "0000").Round()), 30*unit, width-30*unit, height-60*unit)
	fill(m.Rect, color.White)
	fill(panel.Inset(-unit), color.Black)
	fill(panel, color.White)
	for range 300 {
		at := panel.Min.Add(image.Pt(int((0.05+0.9*random.Float64())*float64(panel.Dx())), int((0.05+0.9*random.Float64())*float64(panel.Dy()))))
		fill(image.Rectangle{at, at}.Inset(-4*unit), color.RGBA{R: 31, G: 119, B: 180, A: 255})
	}
	for tick := range 10 {
		pen := font.Drawer{Dst: m, Src: image.Black, Face: face, Dot: fixed.P(20*unit, panel.Max.Y-tick*panel.Dy()/10)}
		pen.DrawString(fmt.Sprint(250 * tick))
	}
	return m
}

func savePNG(path string, m image.Image) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(file, m), file.Close())
}
