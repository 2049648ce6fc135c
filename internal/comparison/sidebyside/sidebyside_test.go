package sidebyside_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/comparison/sidebyside"
	"github.com/recheck/recheck/internal/format/formattest"
)

func drawImages(t *testing.T, a, b image.Image, level int) []sidebyside.View {
	t.Helper()
	views, err := sidebyside.Draw(t.Context(), engine.Figure{
		Format: "image", Level: level, Reference: formattest.PNG(a, png.BestSpeed), Candidate: formattest.PNG(b, png.BestSpeed),
	})
	if err != nil {
		t.Fatal(err)
	}
	return views
}

func white(width, height int) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(m, m.Rect, image.White, image.Point{}, draw.Src)
	return m
}

func TestOneFaintPixelOfALargePictureIsMarked(t *testing.T) {
	changed := white(3600, 90)
	changed.SetNRGBA(3001, 31, color.NRGBA{255, 255, 255, 254})
	views := drawImages(t, white(3600, 90), changed, 0)
	if len(views) != 1 || len(views[0].Close) != 3 {
		t.Fatalf("got %d views, or no close-up", len(views))
	}
	difference, err := png.Decode(bytes.NewReader(views[0].Difference.Data))
	if err != nil || difference.Bounds().Dx() != 1200 {
		t.Fatalf("it was not shrunk to a third: %v", err)
	}
	for at, want := range map[image.Point]color.RGBA{{1000, 10}: {224, 0, 26, 255}, {10, 10}: {255, 255, 255, 255}} {
		if got := difference.At(at.X, at.Y); got != want {
			t.Errorf("at %v it has %v, want %v", at, got, want)
		}
	}
	if difference.At(1008, 10) == difference.At(10, 10) {
		t.Error("the mark has no halo")
	}
}

func TestWhatIsAllowedIsNotDrawn(t *testing.T) {
	for level, want := range map[int]int{2: 1, 3: 0} {
		if views := drawImages(t, formattest.Picture(nil), formattest.Picture(formattest.Redder), level); len(views) != want {
			t.Errorf("level %d gives %d views", level, len(views))
		}
	}
}

func TestPicturesOfTwoSizesAreDrawn(t *testing.T) {
	views := drawImages(t, white(6, 4), white(5, 9), 0)
	if len(views) != 1 || !strings.Contains(views[0].Note, "the candidate 5 × 9") || views[0].Candidate.Data == nil {
		t.Errorf("got %+v", views)
	}
}

func TestNoiseStaysSmall(t *testing.T) {
	noise := white(700, 500)
	if _, err := rand.NewChaCha8([32]byte{}).Read(noise.Pix); err != nil {
		t.Fatal(err)
	}
	if size := drawImages(t, noise, white(700, 500), 0)[0].Size(); size > 3*300<<10 {
		t.Errorf("the view has %d bytes", size)
	}
}
