package format

import "io"

// An Editor writes a file again with one of its numbers changed, so that probe can see whether a command notices.
// The result is a sound file, which the format's own readers open.
type Editor interface {
	// Len counts the numbers that can be changed.
	Len() int
	// Number describes one of them, counted from 0. It is false for one that is missing, NaN or infinite.
	Number(i int) (Number, bool)
	// Write writes the whole file with number i set to a decimal text. It fails, before it
	// writes anything, if the number's type cannot hold that value or rounds it to the old one.
	Write(changed io.Writer, i int, text string) error
}

// A Number is a value in a file that an Editor can change.
type Number struct {
	// At is its place in the view, such as $.data[3].
	At string
	// Field names its column, array or key.
	Field string
	// Text is its value, in decimal.
	Text string
}
