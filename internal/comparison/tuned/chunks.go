package tuned

import (
	"bytes"
	"io"
	"slices"
	"sync"
)

const (
	// chunkSize is small enough for both sides' chunks to stay in a core's own cache.
	chunkSize = 128 << 10
	// longestLine is where the exact path takes over, since each worker needs room for a line of each side.
	longestLine = 2 << 20
)

// A chunk is the same number of whole lines from each side.
type chunk struct {
	texts [2][]byte
	// line is the number of the first.
	line int
	last bool
}

var chunkPool = sync.Pool{New: func() any { return new(chunk) }}

// A chunker deals out two texts to workers.
type chunker struct {
	mu      sync.Mutex
	sources [2]io.Reader
	// carried was read, and belongs to the next chunk.
	carried [2][]byte
	ended   [2]bool
	lines   int
	done    bool
}

var lineFeed = []byte("\n")

// next fills a chunk, unless the texts have ended.
func (k *chunker) next(c *chunk) (more bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.done {
		return false, nil
	}
	k.done = true // until it is known that nothing went wrong
	var counts [2]int
	for side := range c.texts {
		c.texts[side], counts[side], err = k.read(side, append(c.texts[side][:0], k.carried[side]...))
		if err != nil {
			return false, err
		}
	}
	c.line, c.last = k.lines+1, k.ended[reference] && k.ended[candidate]
	lines := min(counts[reference], counts[candidate])
	if c.last {
		return true, nil
	}
	if lines == 0 {
		return false, errUnsure
	}
	for side, text := range c.texts {
		end := len(text)
		for range counts[side] - lines + 1 {
			end = bytes.LastIndexByte(text[:end], '\n')
		}
		c.texts[side], k.carried[side] = text[:end+1], append(k.carried[side][:0], text[end+1:]...)
	}
	k.lines, k.done = k.lines+lines, false
	return true, nil
}

// read adds to a text until it is a chunk's size and holds a line feed, and counts those.
func (k *chunker) read(side int, text []byte) (_ []byte, lines int, err error) {
	for size := chunkSize; size <= longestLine; size *= 2 {
		text = slices.Grow(text, max(0, size-len(text)))
		for len(text) < size && !k.ended[side] {
			n, err := k.sources[side].Read(text[len(text):size])
			text, k.ended[side] = text[:len(text)+n], err == io.EOF
			if err != nil && !k.ended[side] {
				return text, 0, errUnsure // The exact path knows whose fault it is.
			}
		}
		lines = bytes.Count(text, lineFeed)
		if lines > 0 || k.ended[side] {
			return text, lines, nil
		}
	}
	return text, 0, errUnsure
}
