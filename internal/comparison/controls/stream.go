package controls

import (
	"bytes"
	"io"
	"regexp"

	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/policy"
)

// changeStream changes a file's meaning at its start or its end, in constant memory.
func (v *variant) changeStream(name string) error {
	const headSize = 64 << 10
	payload, format := v.originalPayload(name), v.format(name).Base()
	if _, ruled := v.docs[name]; format == policy.Bytes {
		gain := "x"
		if ruled {
			gain = "\nx"
		}
		v.change(name).payload = followedBy(payload, gain)
		return nil
	}
	head, err := readAtMost(new(bytes.Buffer), limited(payload, headSize), headSize)
	if err != nil {
		return err
	}
	changeHead := growHead
	if format == policy.NPY {
		changeHead = retype
	}
	changed, err := changeHead(head, format)
	v.change(name).payload = through(payload, func(r io.Reader) (io.Reader, error) {
		_, err := io.CopyN(io.Discard, r, int64(len(head)))
		return io.MultiReader(bytes.NewReader(changed), r), err
	})
	return err
}

// growHead gives a text one more first element, member or line.
func growHead(head []byte, format policy.Format) ([]byte, error) {
	// Only the very start is decoded, since head may end inside a character.
	const start = 64
	cut := min(start, len(head))
	text, encoding, err := document.Decode(head[:cut])
	if err != nil {
		return nil, errTooLarge
	}
	at, gain := 0, "0\n" // a line of JSON, or one above a table
	if format == policy.JSON || format == policy.Notebook {
		at = skipAny(text, 0, jsonSpace) + 1
		if next := skipAny(text, at, jsonSpace); next >= len(text) || text[next] == ']' || text[next] == '}' {
			return nil, errTooLarge
		}
		gain = map[byte]string{'[': "0,", '{': `"recheck-control":0,`, '"': "x"}[text[at-1]]
		if gain == "" {
			return nil, errTooLarge
		}
	}
	return append(encoding.Encode(bytes.Join([][]byte{text[:at], text[at:]}, []byte(gain))), head[cut:]...), nil
}

// retype reads an array's bytes as another dtype of the same size.
func retype(head []byte, _ policy.Format) ([]byte, error) {
	at := regexp.MustCompile(`descr['"]\s*:\s*['"][<>|]([fiub])`).FindSubmatchIndex(head)
	if at == nil {
		return nil, inapplicable("rules mask all of its data, and no dtype is like its own")
	}
	changed := bytes.Clone(head)
	changed[at[2]] = map[byte]byte{'f': 'i', 'i': 'u', 'u': 'i', 'b': 'u'}[head[at[2]]]
	return changed, nil
}
