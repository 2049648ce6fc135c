package ipynb

import (
	"bytes"

	"github.com/recheck/recheck/internal/format/strictjson"
)

// Join returns the notebook with each run of stream outputs as one output. Its
// text is a list of lines, or one string if all the pieces were strings.
// Everything else is kept as it is written. Errors are those of strictjson.
func Join(text []byte, options strictjson.Options) ([]byte, error) {
	j := joiner{text: text}
	j.s.ResetBytes(text, options)
	if err := j.eachOutputs(j.outputs); err != nil {
		return nil, err
	}
	return append(j.joined, text[j.copied:]...), j.s.End()
}

type joiner struct {
	s      strictjson.Scanner
	text   []byte
	joined []byte
	copied int64
}

// A stream is one or more outputs, written at text[start:end].
type stream struct {
	start, end int64
	name, text []byte
	asLines    bool
}

// eachOutputs calls read at each cell's list of outputs.
func (j *joiner) eachOutputs(read func() error) error {
	return j.field("cells", func() error {
		return j.elements(func() error { return j.field("outputs", read) })
	})
}

func (j *joiner) is(want strictjson.Kind) bool {
	kind, _ := j.s.Peek() // whatever reads the value next meets the error again
	return kind == want
}

func (j *joiner) field(name string, read func() error) error {
	if !j.is(strictjson.Object) {
		return j.s.Skip()
	}
	return j.s.Object(func(key []byte) error {
		if string(key) == name {
			return read()
		}
		return j.s.Skip()
	})
}

func (j *joiner) elements(read func() error) error {
	if !j.is(strictjson.Array) {
		return j.s.Skip()
	}
	return j.s.Array(func(int) error { return read() })
}

func (j *joiner) outputs() error {
	var open *stream
	err := j.elements(func() error {
		next, err := j.output()
		if open != nil && next != nil && bytes.Equal(open.name, next.name) {
			open.end, open.text, open.asLines = next.end, append(open.text, next.text...), open.asLines || next.asLines
			return err
		}
		j.write(open)
		open = next
		return err
	})
	j.write(open)
	return err
}

// output returns nil for anything but an object of exactly a stream's three fields.
func (j *joiner) output() (*stream, error) {
	if !j.is(strictjson.Object) {
		return nil, j.s.Skip()
	}
	o := &stream{start: j.s.Mark().Offset}
	var outputType []byte
	fields, plain := 0, true
	readInto := func(text *[]byte) error {
		if !j.is(strictjson.String) {
			plain = false
			return j.s.Skip()
		}
		quoted, err := j.s.Scalar()
		if err == nil {
			*text = strictjson.AppendText(*text, quoted)
		}
		return err
	}
	err := j.s.Object(func(key []byte) error {
		fields++
		switch string(key) {
		case "output_type":
			return readInto(&outputType)
		case "name":
			return readInto(&o.name)
		case "text":
			o.asLines = j.is(strictjson.Array)
			if o.asLines {
				return j.elements(func() error { return readInto(&o.text) })
			}
			return readInto(&o.text)
		}
		plain = false
		return j.s.Skip()
	})
	o.end = j.s.Mark().Offset
	if err != nil || !plain || fields != 3 || string(outputType) != "stream" {
		return nil, err
	}
	return o, nil
}

func (j *joiner) write(o *stream) {
	if o == nil {
		return
	}
	out := append(j.joined, j.text[j.copied:o.start]...) //nolint:gocritic // assigned back below
	out = strictjson.AppendQuoted(append(out, `{"name":`...), o.name)
	out = append(out, `,"output_type":"stream","text":`...)
	if o.asLines {
		out = appendLines(out, o.text)
	} else {
		out = strictjson.AppendQuoted(out, o.text)
	}
	out = append(out, '}')
	j.joined, j.copied = out, o.end
}
