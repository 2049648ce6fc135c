package imagefile_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"testing"

	"golang.org/x/image/tiff"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/imagefile"
)

const afterHeader = 33

func chunk(name, data string) []byte {
	c := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), name+data...)
	return binary.BigEndian.AppendUint32(c, crc32.ChecksumIEEE(c[4:]))
}

func encoded(t testing.TB, encode func(io.Writer) error) []byte {
	var file bytes.Buffer
	if err := encode(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func palettedPicture() *image.Paletted {
	m := image.NewPaletted(formattest.Picture(nil).Rect, nil)
	for i := range m.Pix {
		m.Pix[i], m.Palette = byte(i), append(m.Palette, formattest.Picture(nil).At(i%6, i/6))
	}
	return m
}

func TestPNG(t *testing.T) {
	picture := formattest.Picture(nil)
	file := formattest.PNG(picture, png.BestCompression)
	with := func(name, data string) []byte {
		return slices.Concat(file[:afterHeader], chunk(name, data), file[afterHeader:])
	}
	changed := func(change func(*color.NRGBA)) []byte {
		return formattest.PNG(formattest.Picture(change), png.BestSpeed)
	}
	deep := image.NewNRGBA64(picture.Rect)
	draw.Draw(deep, deep.Rect, picture, image.Point{}, draw.Src)
	sixteenBits := formattest.PNG(deep, png.BestSpeed)
	deep.Pix[1]++
	formattest.Run(t, formattest.Suite{
		Format: "image", File: file,
		Equal: map[string][]byte{
			"no compression": formattest.PNG(picture, png.NoCompression),
			"a palette":      formattest.PNG(palettedPicture(), png.BestSpeed),
			"16 bits":        sixteenBits,
			"text":           with("tEXt", "Software\x00a plotter"),
			"a resolution":   with("pHYs", "\x00\x00\x0b\x13\x00\x00\x0b\x13\x01"),
			"TIFF":           encoded(t, func(w io.Writer) error { return tiff.Encode(w, picture, nil) }),
			"GIF":            encoded(t, func(w io.Writer) error { return gif.Encode(w, palettedPicture(), nil) }),
		},
		Changed: map[string][]byte{
			formattest.OnePixel + ", differ; the furthest by 3 of": changed(formattest.Redder),
			"the furthest by 1 of":                                 changed(func(c *color.NRGBA) { c.A-- }),
			"the furthest by 0.00389":                              formattest.PNG(deep, png.BestSpeed),
			"height: 4 became 3":                                   formattest.PNG(picture.SubImage(image.Rect(0, 0, 6, 3)), png.BestSpeed),
			"gAMA":                                                 with("gAMA", "\x00\x01\x00\x00"),
			"daTa":                                                 with("daTa", "1"),
			"orientation":                                          with("eXIf", "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x03\x00\x00\x00\x00\x00\x00"),
			"bytes after the end":                                  append(bytes.Clone(file), 'x'),
		},
		Invalid: map[string][]byte{
			"cut short": file[:len(file)-1], "not a PNG, JPEG, GIF or TIFF": []byte("version https"),
			"fails its checksum":    bytes.Replace(file, []byte("IDAT"), []byte("IDAX"), 1),
			"more data than pixels": slices.Concat(file[:8], chunk("IHDR", "\x00\x00\x00\x06\x00\x00\x00\x03\x08\x02\x00\x00\x00"), file[afterHeader:]),
		},
		Excessive: map[string][]byte{
			"claims 65536 × 65536 pixels": slices.Concat(file[:8], chunk("IHDR", "\x00\x01\x00\x00\x00\x01\x00\x00\x08\x02\x00\x00\x00"), file[afterHeader:]),
			"claims 65535 × 65535 pixels": []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00;"),
		},
	})
}

// JPEG, GIF and TIFF have no checksums and many idle bytes, so any one byte may be left out.
func anyByte(int) bool { return true }

func TestJPEG(t *testing.T) {
	at := func(quality int) []byte {
		return encoded(t, func(w io.Writer) error {
			return jpeg.Encode(w, formattest.Picture(nil), &jpeg.Options{Quality: quality})
		})
	}
	file := at(90)
	with := func(segment string) []byte { return slices.Concat(file[:2], []byte(segment), file[2:]) }
	formattest.Run(t, formattest.Suite{
		Format: "image", File: file, LeftOut: anyByte,
		Equal:   map[string][]byte{"a comment": with("\xff\xfe\x00\x08Monday")},
		Changed: map[string][]byte{"of 24 pixels": at(20), "segment APP5": with("\xff\xe5\x00\x03x"), "bytes after the end": slices.Concat(file, file)},
		Invalid: map[string][]byte{"cut short": file[:len(file)-2]},
	})
}

func TestEveryFrameCounts(t *testing.T) {
	animation := func(delay int, frames ...*image.Paletted) []byte {
		return encoded(t, func(w io.Writer) error {
			return gif.EncodeAll(w, &gif.GIF{Image: frames, Delay: slices.Repeat([]int{delay}, len(frames))})
		})
	}
	first, second := palettedPicture(), palettedPicture()
	second.Pix[8] = 0
	formattest.Run(t, formattest.Suite{
		Format: "image", File: animation(5, first, second), LeftOut: anyByte,
		Equal: map[string][]byte{"the second as a patch": animation(5, first, second.SubImage(image.Rect(2, 1, 3, 2)).(*image.Paletted))},
		Changed: map[string][]byte{
			"1 of 48 pixels, in the box 2,1 to 2,1 of frame 2": animation(5, first, first),
			"frames": animation(5, first, second, second), "delay": animation(6, first, second),
		},
	})
}

func FuzzRead(f *testing.F) {
	f.Add(formattest.PNG(formattest.Picture(nil), png.NoCompression))
	f.Add(encoded(f, func(w io.Writer) error { return tiff.Encode(w, palettedPicture(), nil) }))
	f.Add(encoded(f, func(w io.Writer) error { return gif.Encode(w, palettedPicture(), nil) }))
	f.Add(encoded(f, func(w io.Writer) error { return jpeg.Encode(w, palettedPicture(), nil) }))
	f.Fuzz(func(t *testing.T, file []byte) {
		if view, err := imagefile.Read(t.Context(), format.Source{}, file); err == nil && (view.Width < 1 || view.Height < 1) {
			t.Errorf("got %+v", view)
		}
	})
}
