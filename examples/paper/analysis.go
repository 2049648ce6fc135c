// Analysis is the code of a small, made-up paper, for trying "recheck review".
//
// It fits the period of a pendulum to its length, and writes the paper's two tables and its figure.
package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log"
	"math"
	"os"
	"strconv"
)

// A swing is one measurement: a length in metres, and the period in seconds.
type swing struct{ length, period float64 }

func main() {
	swings, err := read("data/pendulum.csv")
	if err != nil {
		log.Fatal(err)
	}
	// The period squared is 4π²/g times the length, so the fit is a line through the origin.
	var products, squares float64
	for _, s := range swings {
		products += s.length * s.period * s.period
		squares += s.length * s.length
	}
	gravity := 4 * math.Pi * math.Pi * squares / products
	fitted := func(length float64) float64 { return 2 * math.Pi * math.Sqrt(length/gravity) }

	residuals := "length,period,residual\n"
	for _, s := range swings {
		residuals += fmt.Sprintf("%.2f,%.3f,%.3f\n", s.length, s.period, s.period-fitted(s.length))
	}
	var figure bytes.Buffer
	if err := errors.Join(
		png.Encode(&figure, plot(swings, fitted)),
		os.WriteFile("results/figure.png", figure.Bytes(), 0o644),
		os.WriteFile("results/residuals.csv", []byte(residuals), 0o644),
		os.WriteFile("results/fit.json", fmt.Appendf(nil, `{"n":%d,"gravity":%.3f}`, len(swings), gravity), 0o644),
	); err != nil {
		log.Fatal(err)
	}
}

func read(path string) (swings []swing, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, err
	}
	for _, row := range rows[1:] {
		length, lengthErr := strconv.ParseFloat(row[0], 64)
		period, periodErr := strconv.ParseFloat(row[1], 64)
		if err := errors.Join(lengthErr, periodErr); err != nil {
			return nil, err
		}
		swings = append(swings, swing{length, period})
	}
	return swings, nil
}

// plot draws the fit and the measurements, for lengths of up to 1.6 m and periods of up to 3 s.
func plot(swings []swing, fitted func(float64) float64) image.Image {
	const width, height = 480, 300
	figure := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(figure, figure.Rect, image.White, image.Point{}, draw.Src)
	dot := func(s swing, radius int, ink color.Color) {
		x, y := int(math.Round(s.length*300)), height-int(math.Round(s.period*100))
		draw.Draw(figure, image.Rect(x-radius, y-radius, x+radius, y+radius), image.NewUniform(ink), image.Point{}, draw.Src)
	}
	for x := range width {
		length := float64(x) / 300
		dot(swing{length, fitted(length)}, 1, color.Gray{Y: 150})
	}
	for _, s := range swings {
		dot(s, 4, color.RGBA{R: 28, G: 95, B: 184, A: 255})
	}
	return figure
}
