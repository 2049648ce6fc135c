package formattest

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
)

// Picture returns 6 × 4 opaque pixels of different colours, and lets the pixel at 2,1 be changed.
func Picture(change func(*color.NRGBA)) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, 6, 4))
	for i := range 6 * 4 {
		c := color.NRGBA{R: byte(10 * i), G: 100, B: byte(250 - 7*i), A: 255}
		if i == 8 && change != nil {
			change(&c)
		}
		m.SetNRGBA(i%6, i/6, c)
	}
	return m
}

// Redder is a change for Picture, by three levels.
func Redder(c *color.NRGBA) { c.R += 3 }

// OnePixel is what a finding says of a change to Picture.
const OnePixel = "1 of 24 pixels, in the box 2,1 to 2,1"

// PNG encodes an image.
func PNG(m image.Image, level png.CompressionLevel) []byte {
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: level}).Encode(&file, m); err != nil {
		panic(err) // Only an empty image fails.
	}
	return file.Bytes()
}

// Base64PNG is PNG for a document to embed.
func Base64PNG(m image.Image, level png.CompressionLevel) string {
	return base64.StdEncoding.EncodeToString(PNG(m, level))
}

// Spans returns a Suite's LeftOut for the first occurrence of each text in a file.
func Spans(file string, texts ...string) func(int) bool {
	return func(offset int) bool {
		for _, text := range texts {
			if at := bytes.Index([]byte(file), []byte(text)); at >= 0 && offset >= at && offset < at+len(text) {
				return true
			}
		}
		return false
	}
}
