package normal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// firstByte explains members that are not text.
func (d *differ) firstByte() error {
	var sources [2]*bufio.Reader
	err := d.both(func(side int, r *valueReader) (err error) {
		r.view, err = r.open(payloadLayer)
		sources[side] = bufio.NewReaderSize(r.view, blockSize)
		return err
	})
	var blocks [2][]byte
	for offset := 0; err == nil; offset += blockSize {
		err = d.both(func(side int, _ *valueReader) (err error) {
			_, err = sources[side].Discard(len(blocks[side]))
			if err == nil {
				blocks[side], err = sources[side].Peek(blockSize)
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
		if at := commonPrefix(blocks[reference], blocks[candidate]); err == nil && at < blockSize {
			found := Difference{Message: fmt.Sprintf("the bytes differ from offset %d", offset+at)}
			for side, block := range blocks {
				found.Values[side] = fmt.Sprintf("% x", block[at:min(len(block), at+16)])
			}
			return d.add(found)
		}
	}
	return err
}
