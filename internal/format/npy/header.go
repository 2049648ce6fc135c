// Package npy presents a NumPy array file as the JSON {dtype, shape, data}.
//
// The dtype is as the file gives it, such as "<f8". The data is flat and in
// row-major order, however the file stores it. A float is its exact value, or NaN,
// Infinity or -Infinity; a complex number is a pair; a date or a time span is its
// count of units; and each byte of a byte string is the character of that number.
// Any further arrays of the file are the elements of "more".
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

const magic = "\x93NUMPY"

type header struct {
	dtype
	fortran bool
	shape   []int64
	count   int64
}

type dtype struct {
	descr string
	big   bool // big-endian
	kind  byte
	size  int
}

var (
	descrPattern = lazyregexp.New(`^([<>|])(b1|[iu][1248]|f[248]|c8|c16|[SU][1-9]\d{0,5}|[Mm]8)(\[\w+\])?$`)
	fieldPattern = lazyregexp.New(`^\s*['"](\w+)['"]\s*:\s*('[^']*'|"[^"]*"|True|False|\([\d\s,L]*\)|\[.*\])\s*(?:,|$)`)
)

func parseDtype(descr string) (dtype, error) {
	m := descrPattern().FindStringSubmatch(descr)
	if m == nil {
		return dtype{}, fmt.Errorf("the npy dtype %.80s is not supported; give the file the format \"bytes\"", descr)
	}
	d := dtype{descr: descr, big: m[1] == ">", kind: m[2][0]}
	d.size, _ = strconv.Atoi(m[2][1:])
	if d.kind == 'U' {
		d.size *= 4
	}
	return d, nil
}

// readFull tells a file that ends early from one that cannot be read.
func readFull(r io.Reader, p []byte, part string) error {
	for n := 0; n < len(p); {
		read, err := r.Read(p[n:])
		n += read
		switch {
		case err == io.EOF && n < len(p):
			return &format.SyntaxError{Reason: "the file ends inside the npy " + part}
		case err != nil && err != io.EOF:
			return err
		}
	}
	return nil
}

func readHeader(r io.Reader) (header, error) {
	start := make([]byte, 12)
	if err := readFull(r, start[:8], "header"); err != nil {
		return header{}, err
	}
	if string(start[:6]) != magic {
		return header{}, &format.SyntaxError{Reason: "not an npy file: no header at byte 0"}
	}
	if start[6] < 1 || start[6] > 3 {
		return header{}, fmt.Errorf("npy version %d is not supported", start[6])
	}
	if err := readFull(r, start[8:min(12, 8+2*start[6])], "header"); err != nil {
		return header{}, err
	}
	size := binary.LittleEndian.Uint32(start[8:])
	if size > 1<<20 {
		return header{}, &format.SyntaxError{Reason: fmt.Sprintf("the npy header claims to be %d bytes long", size)}
	}
	text := make([]byte, size)
	if err := readFull(r, text, "header"); err != nil {
		return header{}, err
	}
	return parseHeader(string(text))
}

var errHeader = &format.SyntaxError{Reason: "the npy header is not a dictionary of descr, fortran_order and shape"}

func parseHeader(text string) (h header, err error) {
	text, opens := strings.CutPrefix(strings.TrimSpace(text), "{")
	text, closes := strings.CutSuffix(text, "}")
	fields := map[string]string{}
	for strings.TrimSpace(text) != "" {
		m := fieldPattern().FindStringSubmatch(text)
		if m == nil || fields[m[1]] != "" {
			return h, errHeader
		}
		fields[m[1]], text = m[2], text[len(m[0]):]
	}
	h.fortran = fields["fortran_order"] == "True"
	if !opens || !closes || len(fields) != 3 || fields["descr"] == "" ||
		!h.fortran && fields["fortran_order"] != "False" || !strings.HasPrefix(fields["shape"], "(") {
		return h, errHeader
	}
	h.count = 1
	for _, field := range strings.FieldsFunc(fields["shape"], func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.ParseInt(field, 10, 64)
		if err != nil || n > 0 && h.count > (1<<40)/n {
			return h, errors.New("the npy shape has more than 2^40 elements")
		}
		h.shape, h.count = append(h.shape, n), h.count*n
	}
	h.dtype, err = parseDtype(strings.Trim(fields["descr"], `'"`))
	return h, err
}
