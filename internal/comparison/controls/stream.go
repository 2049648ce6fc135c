package controls

import (
	"bytes"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/format"
)

// changeStream changes a file's meaning at its start or its end, in constant memory.
func (v *variant) changeStream(name string) error {
	view, f := v.originalView(name), v.format(name)
	if _, ruled := v.docs[name]; f.Shape == format.Text {
		gain := "x"
		if ruled {
			gain = "\nx"
		}
		v.change(name).payload = followedBy(view, gain)
		return nil
	}
	const headSize = 64
	head, err := readAtMost(new(bytes.Buffer), limited(view, headSize), headSize)
	if err != nil {
		return err
	}
	changed, err := growHead(head, f)
	if !f.Native {
		changed = append([]byte(engine.ViewMarker), changed...)
	}
	v.change(name).payload = through(view, func(r io.Reader) (io.Reader, error) {
		_, err := io.CopyN(io.Discard, r, int64(len(head)))
		return io.MultiReader(bytes.NewReader(changed), r), err
	})
	return err
}

// growHead gives the start of a view one more first element, member or line.
func growHead(head []byte, f *format.Format) ([]byte, error) {
	at, gain := 0, "0\n" // a line of JSON, or one above a table
	if f.Shape == format.Values && !f.Lines {
		at = skipAny(head, 0, jsonSpace) + 1
		if next := skipAny(head, at, jsonSpace); next >= len(head) || head[next] == ']' || head[next] == '}' {
			return nil, errTooLarge
		}
		gain = map[byte]string{'[': "0,", '{': `"recheck-control":0,`, '"': "x"}[head[at-1]]
		if gain == "" {
			return nil, errTooLarge
		}
	}
	return slices.Concat(head[:at], []byte(gain), head[at:]), nil
}
