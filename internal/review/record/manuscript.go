package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/text/plural"
)

// Reading is what was found in the paper itself.
type Reading struct {
	// Papers lists the documents that were read.
	Papers   []string  `json:"papers,omitempty"`
	Exhibits []Exhibit `json:"exhibits,omitempty"`
	Numbers  []*Number `json:"numbers"`
	// Passages are the paper's own tables and sentences that hold those numbers.
	Passages []Passage `json:"passages,omitempty"`
	// Decoys is nil if there were no numbers.
	Decoys *Decoys `json:"decoys,omitempty"`
}

// An Exhibit is one figure or table of the paper.
type Exhibit struct {
	// Name is as the paper gives it, such as "Table 1".
	Name    string `json:"name"`
	Caption string `json:"caption,omitempty"`
	// Files lists the results that hold it.
	Files []string `json:"files"`
	// Numbers has the ids of a table's numbers.
	Numbers []string `json:"numbers,omitempty"`
}

// A NumberClass says how a number of the paper stands to the output.
type NumberClass = manuscript.Class

// The classes of a number.
const (
	Traced   = manuscript.Traced
	Mismatch = manuscript.Mismatch
	Untraced = manuscript.Untraced
)

// A Number is a finding that the paper prints.
type Number struct {
	// ID stays the same from one review to the next, while the number and the words that label it do.
	ID string `json:"id"`
	// Text is as printed, without stars or brackets. Context is its sentence or row.
	Text    string      `json:"text"`
	Where   string      `json:"where"`
	Context string      `json:"context"`
	Class   NumberClass `json:"class"`
	// Detail says what ties it to its source, or why that is in doubt.
	Detail string `json:"detail,omitempty"`
	// Source agrees with a traced number, and contradicts a mismatch. Likely is only offered, for an untraced one.
	Source *Source `json:"source,omitempty"`
	Likely *Source `json:"likely,omitempty"`
	// CrossesLevel says that a mismatch is of a p-value, and that the two lie on two sides of .05.
	CrossesLevel bool `json:"crosses_level,omitempty"`
	// Moved says whether its source changed with the data. It is nil if that is not known.
	Moved     *bool      `json:"moved,omitempty"`
	Judgement *Judgement `json:"judgement,omitempty"`
}

// A Source is one value of the output.
type Source struct {
	// File is {stdout} or {stderr} for what a step printed. Step then counts from 1.
	File  string `json:"file"`
	Step  int    `json:"step,omitempty"`
	Place string `json:"place"`
	Value string `json:"value"`
	// Percent says that the paper gives it as a percentage.
	Percent bool `json:"percent,omitempty"`
}

// A Passage is a table or a sentence of the paper.
type Passage struct {
	Where   string `json:"where"`
	Table   bool   `json:"table,omitempty"`
	Caption string `json:"caption,omitempty"`
	// Rows holds a table's cells. A sentence is one cell.
	Rows [][]Pieces `json:"rows"`
}

// Pieces are a text, cut at the numbers in it.
type Pieces []Piece

// A Piece is a part of a text. Number is the id of the number that it is, if it is one.
type Piece struct {
	Text   string `json:"text"`
	Number string `json:"number,omitempty"`
}

// Decoys is the tracer's own control: how many of the paper's numbers were traced when they were given other digits.
type Decoys struct {
	Tried  int     `json:"tried"`
	Traced int     `json:"traced"`
	Rate   float64 `json:"rate"`
}

// Number returns the number with an id, or nil.
func (r *Reading) Number(id string) *Number {
	if i := slices.IndexFunc(r.Numbers, func(n *Number) bool { return n.ID == id }); i >= 0 {
		return r.Numbers[i]
	}
	return nil
}

// NumbersOf lists the numbers of a class.
func (r *Reading) NumbersOf(class NumberClass) []*Number {
	return slices.DeleteFunc(slices.Clone(r.Numbers), func(n *Number) bool { return n.Class != class })
}

// Summary counts the results, as in "9 of 11 results reproduced; 41 of 52 numbers traced".
func (r *Review) Summary() string {
	var counts []string
	if results := len(r.Results()); results > 0 {
		reproduced := r.Count(func(f *File) bool { return f.Class.Reproduced() })
		counts = append(counts, fmt.Sprintf("%d of %s reproduced", reproduced, plural.Count(results, "result")))
	}
	if len(r.Numbers) > 0 {
		counts = append(counts, fmt.Sprintf("%d of %s traced", len(r.NumbersOf(Traced)), plural.Count(len(r.Numbers), "number")))
	}
	if len(counts) == 0 {
		return "No result could be checked"
	}
	return strings.Join(counts, "; ")
}
