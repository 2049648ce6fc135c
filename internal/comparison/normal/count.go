package normal

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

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
	if err != nil {
		opened.Close()
		return 0, err
	}
	defer opened.Close()
	return countScalars(opened)
}

// A scalarCounter counts the values of a valid JSON text, as Measure does.
type scalarCounter struct {
	values int
	// previous is tokenByte in a number or literal. lastString is what the latest string has added, in case it is a key.
	previous   uint8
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

// The classes of the bytes outside strings.
const (
	separator = iota
	tokenByte
	colon
	quote
)

var byteClasses = func() (classes [256]uint8) {
	for b := range classes {
		if !strings.ContainsRune(",[]{} \n\r\t", rune(b)) {
			classes[b] = tokenByte
		}
	}
	classes[':'], classes['"'] = colon, quote
	return classes
}()

// count takes data up to a string that does not end in it, and returns how much that is.
func (c *scalarCounter) count(data []byte) (at int) {
	values, previous, lastString := c.values, c.previous, c.lastString
scan:
	for ; uint(at) < uint(len(data)); at++ {
		switch class := byteClasses[data[at]]; {
		case class <= tokenByte:
			values, previous = values+int(class&^previous), class
		case class == colon:
			values -= lastString
		default:
			end, plain := at+1, true
			for ; uint(end) < uint(len(data)) && data[end] != '"'; end++ {
				if data[end] == '\\' {
					end, plain = end+1, false
				} else if data[end]-'0' <= 9 {
					plain = false
				}
			}
			if end >= len(data) {
				break scan
			}
			lastString = 1
			if !plain {
				lastString = c.valuesIn(data[at : end+1])
			}
			values, at = values+lastString, end
		}
	}
	c.values, c.previous, c.lastString = values, previous, lastString
	return at
}

// valuesIn counts the numbers in a string, or else the string itself.
func (c *scalarCounter) valuesIn(written []byte) int {
	c.text = strictjson.AppendText(c.text[:0], written)
	c.spans = numeral.Append(c.spans[:0], c.text)
	return max(1, len(c.spans))
}
