package typed

import "encoding/binary"

// A Cursor reads little-endian fields from a part of a file. Past the end it gives zeros, and sets Short.
type Cursor struct {
	Rest  []byte
	Short bool
}

// Take returns the next n bytes, or nil.
func (c *Cursor) Take(n int) []byte {
	if n < 0 || n > len(c.Rest) {
		c.Rest, c.Short = nil, true
		return nil
	}
	taken := c.Rest[:n:n]
	c.Rest = c.Rest[n:]
	return taken
}

// Uint reads an integer of up to 8 bytes.
func (c *Cursor) Uint(size int) (n uint64) {
	for i, b := range c.Take(size) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

// Int reads an unsigned integer of up to 4 bytes.
func (c *Cursor) Int(size int) int { return int(c.Uint(size)) }

// Uvarint reads an integer of 7 bits to the byte.
func (c *Cursor) Uvarint() uint64 {
	n, size := binary.Uvarint(c.Rest)
	if size <= 0 {
		size = -1
	}
	c.Take(size)
	return n
}

// Varint reads a signed integer in zigzag form.
func (c *Cursor) Varint() int64 {
	n := c.Uvarint()
	return int64(n>>1) ^ -int64(n&1)
}
