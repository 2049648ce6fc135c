package format_test

import (
	"errors"
	"io"
	"math"
	"testing"

	"github.com/recheck/recheck/internal/format"
)

func TestStreamSpellsBlocksAsJSON(t *testing.T) {
	damage := format.Syntaxf("cut short")
	view := format.Stream(format.Source{}, func(w *format.Writer) error {
		w.Text(`{"a":`)
		w.BeginNumbers()
		for _, block := range []format.Block{
			{Floats: []float64{0.1, 3, math.NaN(), 7}, Nulls: []bool{false, false, false, true}},
			{}, {Ints: []int64{-4}}, {Uints: []uint64{math.MaxUint64}},
		} {
			if err := w.Numbers(block); err != nil {
				return err
			}
		}
		w.EndNumbers()
		w.Text(`,"b":`)
		w.BeginNumbers()
		w.EndNumbers()
		return damage
	})
	text, err := io.ReadAll(view)
	if want := `{"a":[0.1,3.0,NaN,null,-4,18446744073709551615],"b":[]`; string(text) != want || !errors.Is(err, damage) {
		t.Errorf("got %s and %v, want %s and %v", text, err, want, damage)
	}
}

func TestClosingAStreamEndsItsWriter(t *testing.T) {
	ended := false
	view := format.Stream(format.Source{}, func(w *format.Writer) error {
		defer func() { ended = true }()
		w.BeginNumbers()
		for {
			if err := w.Numbers(format.Block{Ints: []int64{1}}); err != nil {
				return err
			}
		}
	})
	if _, err := view.Next(); err != nil {
		t.Fatal(err)
	}
	if err := view.(io.Closer).Close(); err != nil || !ended {
		t.Errorf("Close gave %v, and the writer has ended: %v", err, ended)
	}
}
