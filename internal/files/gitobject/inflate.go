package gitobject

import (
	"bufio"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

// inflater reads one zlib stream. It skips zlib's own checksum, which the
// object's hash makes redundant.
type inflater struct {
	input *bufio.Reader
	flate io.ReadCloser
	file  io.Closer
}

var inflaters = sync.Pool{New: func() any {
	input := bufio.NewReaderSize(nil, 4<<10)
	return &inflater{input: input, flate: flate.NewReader(input)}
}}

// newInflater buffers r, and closes file, if any, when it is closed itself.
func newInflater(r io.Reader, file io.Closer) *inflater {
	z := inflaters.Get().(*inflater)
	z.input.Reset(r)
	z.file = file
	return z
}

// start begins to inflate at the input's current position.
func (z *inflater) start() error {
	const zlibHeader = 2
	if _, err := z.input.Discard(zlibHeader); err != nil {
		return err
	}
	return z.flate.(flate.Resetter).Reset(z.input, nil)
}

func (z *inflater) Read(p []byte) (int, error) { return z.flate.Read(p) }

func (z *inflater) Close() error {
	file := z.file
	inflaters.Put(z)
	if file == nil {
		return nil
	}
	return file.Close()
}
