package normal

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/numeral"
)

// CountFew is Measure for large JSON without rules, all of whose differences Explain has located. It
// measures only those. values is what CountValues gave for the reference.
func CountFew(ctx context.Context, job Job, found []Difference, values int) (*measure.Tally, error) {
	tally := job.NewTally()
	for i, d := range found {
		jobs := [2]Job{job, job}
		for side, text := range d.Values {
			jobs[side].Source = Source{Loaded: []byte(text)}
		}
		one, err := Measure(ctx, jobs, [2]*Result{}, false)
		if err != nil {
			return nil, err
		}
		if one == nil || one.Differing == 0 { // A value was shortened.
			tally.Differing++
			continue
		}
		one.Largest.Place = measure.Place{At: d.At, Order: int64(i)}
		tally.Join(one)
	}
	tally.Values = max(values, tally.Differing)
	return tally, nil
}

// CountValues counts those of valid JSON, in a pass that is many times quicker than pairing them.
func CountValues(ctx context.Context, job Job) (int, error) {
	opened, err := Open(ctx, job)
	defer opened.Close()
	if err != nil {
		return 0, err
	}
	return countScalars(opened)
}

// A scalarCounter counts the values of a valid JSON text, as Measure does.
type scalarCounter struct {
	values int
	// inToken is set in a number or literal. lastString is what the latest string has added, in case it is a key.
	inToken    bool
	lastString int
	spans      []numeral.Span
	text       []byte
}

func countScalars(source io.Reader) (int, error) {
	var c scalarCounter
	var unread []byte
	for {
		unread = slices.Grow(unread, max(blockSize, len(unread)))
		n, err := io.ReadFull(source, unread[len(unread):cap(unread)])
		unread = unread[:len(unread)+n]
		unread = unread[:copy(unread, unread[c.count(unread):])]
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return c.values, nil
		} else if err != nil {
			return 0, err
		}
	}
}

// count takes data up to a string that does not end in it, and returns how much that is.
func (c *scalarCounter) count(data []byte) int {
	for at := 0; at < len(data); at++ {
		switch b := data[at]; b {
		case '"':
			end, hasDigit := at+1, false
			for ; end < len(data) && data[end] != '"'; end++ {
				hasDigit = hasDigit || data[end]-'0' <= 9
				if data[end] == '\\' {
					end++
				}
			}
			if end >= len(data) {
				return at
			}
			c.lastString = 1
			if hasDigit {
				c.text = strictjson.AppendText(c.text[:0], data[at:end+1])
				c.spans = numeral.Append(c.spans[:0], c.text)
				c.lastString = max(1, len(c.spans))
			}
			c.values, at = c.values+c.lastString, end
		case ':':
			c.values -= c.lastString
		case ',', '[', ']', '{', '}', ' ', '\n', '\r', '\t':
			c.inToken = false
		default:
			if !c.inToken {
				c.values, c.inToken = c.values+1, true
			}
		}
	}
	return len(data)
}
