package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
)

// stepThrough writes the same Form as Encode, by the other half of the API.
func stepThrough(s *Scanner, f *Form) error {
	kind, err := s.Peek()
	switch {
	case err != nil:
		return err
	case kind == Array:
		array := f.BeginArray()
		defer f.EndArray()
		return s.Array(func(int) error { f.Element(array); return stepThrough(s, f) })
	case kind == Object:
		object := f.BeginObject()
		if err := s.Object(func(key []byte) error { f.Key(object, key); return stepThrough(s, f) }); err != nil {
			return err
		}
		f.EndObject(object)
		return nil
	}
	text, err := s.Scalar()
	if err == nil {
		f.Scalar(text)
	}
	return err
}

// checkAllWays demands one answer however the text is read, and returns its Form or nil.
func checkAllWays(t *testing.T, text []byte) (form []byte) {
	t.Helper()
	var s Scanner
	for _, options := range []Options{{Lines: true, NaN: true}, {}} {
		var want Form
		s.ResetBytes(text, options)
		valid := s.Encode(&want) == nil && s.End() == nil
		for way, read := range []func(*Form) error{
			s.Encode, func(f *Form) error { return stepThrough(&s, f) }, func(*Form) error { return s.Skip() },
		} {
			for _, source := range []io.Reader{bytes.NewReader(text), iotest.OneByteReader(bytes.NewReader(text))} {
				var got Form
				s.Reset(source, options)
				err := read(&got)
				if err == nil {
					err = s.End()
				}
				if (err == nil) != valid || valid && way < 2 && !bytes.Equal(got.buf, want.buf) {
					t.Fatalf("way %d, %+v: got %.200q, %v; want %.200q, valid %t", way, options, got.buf, err, want.buf, valid)
				}
			}
		}
		form = nil
		if valid {
			form = want.buf
		}
	}
	return form
}

// meaning spells a value in a way that owes nothing to the Scanner.
func meaning(d *jsontext.Decoder) (string, error) {
	token, err := d.ReadToken()
	if err != nil {
		return "", err
	}
	switch kind, text := token.Kind(), token.String(); kind {
	case '"':
		return fmt.Sprintf("%q", text), nil
	case '0':
		value, _ := new(big.Rat).SetString(text)
		return fmt.Sprint(strings.ContainsAny(text, ".eE"), value), nil
	case '[', '{':
		var items []string
		for d.PeekKind() != kind+2 {
			item, err := meaning(d)
			if err == nil && kind == '{' {
				var value string
				value, err = meaning(d)
				item += ":" + value
			}
			if err != nil {
				return "", err
			}
			items = append(items, item)
		}
		if kind == '{' {
			slices.Sort(items)
		}
		_, err := d.ReadToken()
		return text + strings.Join(items, ",") + ")", err
	default:
		return text, nil
	}
}

// The oracle refuses lone surrogates, and expands exponents.
var beyondOracle = regexp.MustCompile(`\\u[dD][89a-fA-F]|[eE][-+]?\d{4}`)

func FuzzScanner(f *testing.F) {
	for _, group := range groups {
		f.Add([]byte(group[0]), []byte(group[len(group)-1]))
	}
	f.Add([]byte(`{"a":[1,-0.50,true,null,false],"bb":{"a":"x","a ":2e3}}`), []byte(`{"a":1,"a":2}`))
	f.Add([]byte(`{"long":"`+strings.Repeat("x", longValue)+`","z":[]}`), []byte("1\n[2]\r\nNaN"))
	f.Add([]byte(`[0,[1, [-20,[]],0 ],30,-0,4]`), []byte("[1,2\n,[3],01,2]"))
	for _, layout := range recordLayouts {
		random := rand.New(rand.NewPCG(1, 2))
		f.Add(records(random, layout, 3, -1, ""), records(random, layout, 3, 2, "1.50"))
	}
	f.Fuzz(func(t *testing.T, a, b []byte) {
		var forms [2][]byte
		var meanings [2]string
		for i, text := range [][]byte{a, b} {
			forms[i] = checkAllWays(t, text)
			if beyondOracle.Match(text) {
				if forms[i] != nil && !jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
					t.Fatalf("%q was accepted", text)
				}
				return
			}
			d := jsontext.NewDecoder(bytes.NewReader(text))
			var err error
			meanings[i], err = meaning(d)
			_, end := d.ReadToken()
			if valid := err == nil && errors.Is(end, io.EOF); valid != (forms[i] != nil) {
				t.Fatalf("%q: jsontext says %v, then %v; the form is %q", text, err, end, forms[i])
			}
			if forms[i] == nil {
				return
			}
			// A short form is JSON itself, and must mean what the text does.
			if again, err := meaning(jsontext.NewDecoder(bytes.NewReader(forms[i]))); err == nil && again != meanings[i] {
				t.Fatalf("%q has the form %q", text, forms[i])
			}
		}
		if bytes.Equal(forms[0], forms[1]) != (meanings[0] == meanings[1]) {
			t.Fatalf("%q and %q have the forms %q", a, b, forms)
		}
	})
}
