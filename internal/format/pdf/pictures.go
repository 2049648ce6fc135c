package pdf

import (
	"encoding/json"
	"slices"

	"github.com/recheck/recheck/internal/format/imagefile"
	"github.com/recheck/recheck/internal/format/raster"
)

// picture returns the view of a stream that is a picture in plain grey or RGB, or a JPEG file, and takes out of its
// dictionary what only says how the pixels are stored. For any other stream it returns nil, and the bytes are compared.
func (w *writer) picture(d dictionary, data []byte) json.RawMessage {
	if w.err != nil || w.name(d["Subtype"]) != "Image" {
		return nil
	}
	place := w.place + ", picture"
	if i := slices.Index(w.path, "XObject"); i >= 0 && i+1 < len(w.path) {
		place += " " + w.path[i+1]
	}
	source := w.source.Within(place, nil)
	if filters := w.list(d["Filter"]); len(filters) == 1 && w.name(filters[0]) == "DCTDecode" {
		view, err := imagefile.Embedded(w.ctx, source, data)
		w.fail(err)
		return view
	}
	s := w.samplesOf(d, data)
	if s == nil {
		return nil
	}
	if err := imagefile.CheckSize(s.width, s.height); err != nil {
		w.fail(err)
		return nil
	}
	if len(data) != s.rowSize()*s.height {
		return nil
	}
	view, err := imagefile.Of(w.ctx, source, raster.Still(s.frame))
	w.fail(err)
	delete(d, "BitsPerComponent")
	d["ColorSpace"] = s.space
	encoded, err := json.Marshal(view)
	w.fail(err)
	return encoded
}

// samples is a picture's data, in which a pixel is its channels or an index into a palette.
type samples struct {
	data                []byte
	width, height, bits int
	// space is that of the colours, each of which has so many channels.
	space    object
	channels int
	palette  []byte
}

func (w *writer) samplesOf(d dictionary, data []byte) *samples {
	s := &samples{
		data: data, width: w.integer(d["Width"], 0), height: w.integer(d["Height"], 0), bits: w.integer(d["BitsPerComponent"], 0), space: d["ColorSpace"],
	}
	if space := w.array(s.space); len(space) == 4 && w.name(space[0]) == "Indexed" {
		s.space = space[1]
		switch palette := w.resolve(space[3]).(type) {
		case text:
			s.palette = []byte(palette)
		case *stream:
			if colours, rest := w.decode(palette); len(rest) == 0 {
				s.palette = colours
			}
		}
		if len(s.palette) == 0 || len(s.palette) != (w.integer(space[2], -1)+1)*w.channelsOf(s.space) {
			return nil
		}
	}
	s.channels = w.channelsOf(s.space)
	// These would give the stored numbers another meaning.
	remapped := d["Filter"] != nil || d["Decode"] != nil || w.array(d["Mask"]) != nil
	if remapped || s.channels == 0 || s.width < 1 || s.height < 1 || !slices.Contains([]int{1, 2, 4, 8}, s.bits) {
		return nil
	}
	return s
}

// channelsOf returns 1 for grey, 3 for RGB, and otherwise 0.
func (w *writer) channelsOf(space object) int {
	channels := map[name]int{"DeviceGray": 1, "DeviceRGB": 3}[w.name(space)]
	if list := w.array(space); len(list) == 2 && w.name(list[0]) == "ICCBased" {
		if profile, ok := w.resolve(list[1]).(*stream); ok {
			channels = w.integer(profile.dictionary["N"], 0)
		}
	}
	if channels != 1 && channels != 3 {
		return 0
	}
	return channels
}

func (s *samples) rowSize() int {
	if s.palette != nil {
		return (s.width*s.bits + 7) / 8
	}
	return (s.width*s.channels*s.bits + 7) / 8
}

func (s *samples) frame() (*raster.Frame, error) {
	largest := 1<<s.bits - 1
	pix := make([]byte, 0, 4*s.width*s.height)
	for row := range slices.Chunk(s.data, s.rowSize()) {
		sample := func(i int) int { return int(row[i*s.bits/8]) >> (8 - s.bits - i*s.bits%8) & largest }
		for x := range s.width {
			for c := range 3 {
				c %= s.channels
				if s.palette != nil {
					pix = append(pix, s.palette[min(sample(x)*s.channels, len(s.palette)-s.channels)+c])
				} else {
					pix = append(pix, byte(sample(x*s.channels+c)*255/largest))
				}
			}
			pix = append(pix, 0xff)
		}
	}
	return &raster.Frame{Width: s.width, Height: s.height, Pix: pix}, nil
}
