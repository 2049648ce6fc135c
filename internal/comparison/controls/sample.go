package controls

import "math/rand/v2"

// maxValues is how many values of one rule, or files of one archive, get
// controls of their own before they are sampled.
const maxValues = 64

// memberLimit is that number for the boundary. Every control has the rules of
// all files checked again, so the more files have rules, the fewer are tried.
func (e *evidence) memberLimit() int {
	const most, work = 4096, 4 << 20
	return max(maxValues, min(most, work/(1+len(e.docs))))
}

// sample returns at most limit items, in order: the first, the last, and one
// from each equal stretch between them, drawn by a fixed seed.
func sample[T any](items []T, limit int) (chosen []T, sampled bool) {
	if len(items) <= limit {
		return items, false
	}
	random := rand.NewPCG(uint64(len(items)), 0x7265636865636b)
	between, stretches := items[1:len(items)-1], limit-2
	chosen = append(chosen, items[0])
	for i := range stretches {
		stretch := between[i*len(between)/stretches : (i+1)*len(between)/stretches]
		chosen = append(chosen, stretch[random.Uint64()%uint64(len(stretch))])
	}
	return append(chosen, items[len(items)-1]), true
}

// sampleFor is sample, noted in the report under name.
func sampleFor[T any](notes *[]string, name string, items []T, limit int) []T {
	chosen, sampled := sample(items, limit)
	if sampled {
		*notes = append(*notes, name)
	}
	return chosen
}
