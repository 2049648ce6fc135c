package imagefile

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/image/tiff"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/raster"
)

// The tags that matter by themselves.
const tagBits, tagFillOrder, tagCompression, tagOrientation, tagSamples, tagPlanes, tagSubPictures, tagProfile = 258, 266, 259, 274, 277, 284, 330, 34675

var (
	// encodingTags say how the pixels are stored.
	encodingTags = []uint16{254, 256, 257, 258, 259, 262, 266, 273, 277, 278, 279, 282, 283, 284, 292, 293, 296, 297, 317, 320, 322, 323, 324, 325, 338, 339}
	// textTags hold names, descriptions, dates, XMP and Exif.
	textTags = []uint16{269, 270, 271, 272, 285, 305, 306, 315, 316, 700, 33432, 34665}
)

// A directory is one page's tags, each with its value's bytes.
type directory struct {
	order binary.ByteOrder
	tags  map[uint16][]byte
	next  uint32
}

func readDirectory(file []byte, offset uint32) (*directory, error) {
	const entrySize = 12
	d := &directory{order: le, tags: map[uint16][]byte{}}
	if file[0] == 'M' {
		d.order = be
	}
	if uint64(offset)+2 > uint64(len(file)) {
		return nil, cutShort("TIFF")
	}
	count, rest := int(d.order.Uint16(file[offset:])), file[offset+2:]
	if len(rest) < count*entrySize+4 {
		return nil, cutShort("TIFF")
	}
	sizes := []uint64{1, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4}
	for entry := range slices.Chunk(rest[:count*entrySize], entrySize) {
		size := sizes[min(int(d.order.Uint16(entry[2:])), len(sizes)-1)] * uint64(d.order.Uint32(entry[4:]))
		value := entry[8:]
		if size > 4 {
			value = file[min(uint64(d.order.Uint32(value)), uint64(len(file))):]
		}
		if size > uint64(len(value)) {
			return nil, cutShort("TIFF")
		}
		d.tags[d.order.Uint16(entry)] = value[:size]
	}
	d.next = d.order.Uint32(rest[count*entrySize:])
	return d, nil
}

// number returns the value of a tag that holds one, and 1, which is the default of those asked for, if it is absent.
func (d *directory) number(tag uint16) uint32 {
	switch value := d.tags[tag]; len(value) {
	case 1:
		return uint32(value[0])
	case 2:
		return uint32(d.order.Uint16(value))
	case 4:
		return d.order.Uint32(value)
	}
	return 1
}

func firstDirectory(file []byte) (uint32, error) {
	switch {
	case len(file) < 8:
		return 0, cutShort("TIFF")
	case file[0] == 'M':
		return be.Uint32(file[4:]), nil
	}
	return le.Uint32(file[4:]), nil
}

// noteOrientation takes from Exif data the one tag that changes what is seen.
func noteOrientation(exif []byte, other parts) {
	offset, err := firstDirectory(exif)
	var d *directory
	if err == nil {
		d, err = readDirectory(exif, offset)
	}
	if err != nil {
		other.add("Exif", format.Digest(exif))
	} else if turn := d.number(tagOrientation); turn != 1 {
		other.add("orientation", fmt.Sprint(turn))
	}
}

func readTIFF(_ context.Context, file []byte, other parts) (raster.Frames, error) {
	if file[2] == '+' || file[3] == '+' {
		return nil, unsupported("TIFF", "it is a BigTIFF")
	}
	offset, err := firstDirectory(file)
	if err != nil {
		return nil, err
	}
	var pages []page
	for seen := map[uint32]bool{}; offset != 0 || len(pages) == 0; {
		if seen[offset] {
			return nil, format.Syntaxf("the TIFF file is damaged: its pages form a loop")
		}
		seen[offset] = true
		d, err := readDirectory(file, offset)
		if err == nil {
			err = d.note(len(pages)+1, other)
		}
		if err != nil {
			return nil, err
		}
		p := page{Reader: bytes.NewReader(file)}
		d.order.PutUint32(p.pointer[:], offset)
		pages, offset = append(pages, p), d.next
	}
	return func(yield func(*raster.Frame, error) bool) {
		for _, p := range pages {
			if !yield(p.decode()) {
				return
			}
		}
	}, nil
}

// note refuses what the library would misread in silence, and keeps the tags that it does not know.
func (d *directory) note(number int, other parts) error {
	const groupThree, groupFour = 3, 4
	isFax := d.number(tagCompression) == groupThree || d.number(tagCompression) == groupFour
	switch {
	case d.number(tagSamples) > 1 && (d.number(tagPlanes) != 1 || len(d.tags[tagBits]) != 2*int(d.number(tagSamples))):
		return unsupported("TIFF", "its channels are stored apart")
	case d.number(tagFillOrder) != 1 && !isFax:
		return unsupported("TIFF", "its bits are in reverse order")
	case d.tags[tagSubPictures] != nil:
		return unsupported("TIFF", "it has pictures within pictures")
	}
	for tag, value := range d.tags {
		switch {
		case tag == tagOrientation && d.number(tag) != 1 && number == 1:
			other.add("orientation", fmt.Sprint(d.number(tag)))
		case tag == tagProfile && number == 1:
			other.add("colour profile", format.Digest(value))
		case tag == tagOrientation && d.number(tag) == 1, slices.Contains(encodingTags, tag), slices.Contains(textTags, tag):
		default:
			other.add(fmt.Sprintf("tag %d of page %d", tag, number), format.Digest(value))
		}
	}
	return nil
}

// A page is a file whose header points at one of its directories, since the library reads only the first.
type page struct {
	*bytes.Reader
	pointer [4]byte
}

func (p page) ReadAt(dst []byte, offset int64) (int, error) {
	n, err := p.Reader.ReadAt(dst, offset)
	if offset == 0 && n > 4 {
		copy(dst[4:n], p.pointer[:])
	}
	return n, err
}

func (p page) decode() (*raster.Frame, error) {
	config, err := tiff.DecodeConfig(p)
	if err != nil {
		return nil, tiffError(err)
	}
	if err := CheckSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	m, err := tiff.Decode(p)
	if err != nil {
		return nil, tiffError(err)
	}
	return raster.FromImage(m), nil
}

func tiffError(err error) error {
	// The library calls it a fault when a pixel has channels that it does not know.
	if _, ok := errors.AsType[tiff.UnsupportedError](err); ok || errors.Is(err, tiff.FormatError("wrong number of samples for RGB")) {
		return unsupported("TIFF", err)
	}
	return damaged("TIFF", err)
}
