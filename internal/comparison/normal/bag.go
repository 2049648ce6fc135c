package normal

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/files/spool"
)

// A Token is one occurrence of a consistent token.
type Token struct {
	Rule *Rule
	Text string
	Position
	index int // of the rule in the plan
}

// A Row is the consistent tokens of an unordered element, or of a group of them.
// Rows of one Class are equal but for their tokens, so any two could be partners.
type Row struct {
	Class  string
	Tokens []Token
}

// A bag reduces elements whose order is free to one digest: that of their sorted
// digests. Elements that have a group are first chained, in order, into one.
type bag struct {
	sorter spool.Sorter
	groups map[string]*group
	order  []*group
	rows   []Row
}

type group struct {
	spool.Entry
	tokens []Token
}

// add takes an element. Its group is nil if the rule has no by.
func (b *bag) add(e spool.Entry, groupKey []byte, tokens []Token) error {
	if groupKey == nil {
		return b.put(e, slices.Clone(tokens))
	}
	g := b.groups[string(groupKey)]
	if g == nil {
		if b.groups == nil {
			b.groups = map[string]*group{}
		}
		g = &group{Entry: spool.Entry{Index: e.Index}}
		b.groups[string(groupKey)], b.order = g, append(b.order, g)
	}
	var chained [64]byte
	g.Sum = sha256.Sum256(append(append(chained[:0], g.Sum[:]...), e.Sum[:]...))
	g.tokens = append(g.tokens, tokens...)
	return nil
}

func (b *bag) put(e spool.Entry, tokens []Token) error {
	if len(tokens) > 0 {
		// Each rule meets its own tokens in a fixed order, but rules take turns as the keys come.
		slices.SortStableFunc(tokens, func(a, b Token) int { return cmp.Compare(a.index, b.index) })
		b.rows = append(b.rows, Row{string(e.Sum[:]), tokens})
	}
	return b.sorter.Add(e)
}

func (b *bag) sort() error {
	for _, g := range b.order {
		if err := b.put(g.Entry, g.tokens); err != nil {
			return err
		}
	}
	return b.sorter.Sort()
}

func (b *bag) sum() ([]byte, error) {
	h := sha256.New()
	var e spool.Entry
	for err := b.sort(); !errors.Is(err, io.EOF); {
		if err != nil {
			return nil, err
		}
		e, err = b.sorter.Next()
		if err == nil {
			h.Write(e.Sum[:])
		}
	}
	return h.Sum(nil), nil
}

// keepRows hands the tokens of a summed bag to the result. Inside another bag
// they become tokens of its element instead.
func (a *applier) keepRows(b *bag, at string) {
	if a.loose > 0 {
		slices.SortStableFunc(b.rows, func(a, b Row) int { return cmp.Compare(a.Class, b.Class) })
	}
	for i, row := range b.rows {
		if a.loose > 0 {
			a.result.Tied = a.result.Tied || i > 0 && b.rows[i-1].Class == row.Class
			a.tokens = append(a.tokens, row.Tokens...)
		} else {
			a.result.Rows = append(a.result.Rows, Row{row.Class + at, row.Tokens})
		}
	}
}

// surplus returns, for each of two bags, the first indices of the elements that
// the other lacks, and how many there are in all.
func surplus(bags *[2]bag, limit int) (indices [2][]int64, total int, err error) {
	var heads [2]spool.Entry
	var errs [2]error
	for side := range bags {
		errs[side] = bags[side].sort()
		if errs[side] == nil {
			heads[side], errs[side] = bags[side].sorter.Next()
		}
	}
	for !errors.Is(errs[0], io.EOF) || !errors.Is(errs[1], io.EOF) {
		order := bytes.Compare(heads[0].Sum[:], heads[1].Sum[:])
		for side, err := range errs {
			if errors.Is(err, io.EOF) {
				order = 1 - 2*side
			} else if err != nil {
				return indices, 0, err
			}
		}
		for side, takes := range [2]bool{order <= 0, order >= 0} {
			if takes && order != 0 {
				indices[side], total = keepLowest(indices[side], heads[side].Index, limit), total+1
			}
			if takes {
				heads[side], errs[side] = bags[side].sorter.Next()
			}
		}
	}
	return indices, total, nil
}

func keepLowest(sorted []int64, index int64, limit int) []int64 {
	at, _ := slices.BinarySearch(sorted, index)
	sorted = slices.Insert(sorted, at, index)
	return sorted[:min(limit, len(sorted))]
}
