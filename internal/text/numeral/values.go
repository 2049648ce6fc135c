package numeral

import "slices"

// Values are numbers among which a rounded one can be sought. The zero value has none.
type Values struct {
	all      []float64
	isSorted bool
}

// Add keeps some values.
func (v *Values) Add(values ...float64) { v.all, v.isSorted = append(v.all, values...), false }

// AddIn keeps the numbers of a text.
func (v *Values) AddIn(text string) {
	for _, n := range In(text) {
		v.Add(n.Readings()...)
	}
}

// Len counts them. V may be nil.
func (v *Values) Len() int {
	if v == nil {
		return 0
	}
	return len(v.all)
}

// Give reports whether one of them rounds to a number, as it is or as a percentage. V may be nil.
func (v *Values) Give(n Numeral) bool {
	return slices.ContainsFunc(n.Readings(), func(value float64) bool {
		return v.within(value, n.Play()) || (n.Digits() > 1 || n.Value >= 10 && n.Play() < 0.1) && v.within(value/100, n.Play()/100)
	})
}

// Has reports whether one of them is that very number. V may be nil.
func (v *Values) Has(n Numeral) bool {
	return slices.ContainsFunc(n.Readings(), func(value float64) bool { return v.within(value, 0) })
}

func (v *Values) within(value, play float64) bool {
	if v.Len() == 0 {
		return false
	}
	if !v.isSorted {
		slices.Sort(v.all)
		v.isSorted = true
	}
	at, _ := slices.BinarySearch(v.all, value-play)
	return at < len(v.all) && v.all[at] <= value+play
}
