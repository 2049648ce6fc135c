package npy

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEncodeIsTheReverseOfDecode(t *testing.T) {
	for dtype, data := range map[string]string{
		"|b1": "true,false", "|i1": "-128,127", ">u8": "18446744073709551615,1", "<M8[ns]": "-1,2",
		"<f2": "-0.000000059604644775390625,65504.0", ">f4": "0.100000001490116119384765625,NaN", "<f8": "-Infinity,0.0",
		"<c8": "[1.0,-2.5],[0.0,0.5]", "<U2": `"é","a\""`, "|S2": `"ÿ",""`,
	} {
		view := `{"dtype":"` + dtype + `","shape":[2],"data":[` + data + `]}`
		file, err := Encode([]byte(view))
		if err != nil {
			t.Errorf("%s: %v", view, err)
		}
		if got, err := Decode(file); string(got) != view || err != nil {
			t.Errorf("%s came back as %s, %v", view, got, err)
		}
	}
}

func TestEncodeRefusesWhatDoesNotFit(t *testing.T) {
	for dtype, data := range map[string]string{"|u1": "256", "<i4": "1.5", "<f8": "true", "<U1": `"ab"`} {
		if _, err := Encode([]byte(`{"dtype":"` + dtype + `","shape":[1],"data":[` + data + `]}`)); err == nil || !strings.Contains(err.Error(), "cannot hold") {
			t.Errorf("%s in %s: got %v", data, dtype, err)
		}
	}
}

func TestColumnMajorDataIsTurnedBandByBand(t *testing.T) {
	h := header{dtype: dtype{size: 2}, shape: []int64{5, 2, 3}, count: 30}
	stored, want := make([]byte, 60), make([]byte, 60)
	for i := range 30 {
		row, middle, last := i/6, i/3%2, i%3
		stored[2*(row+5*middle+10*last)+1], want[2*i+1] = byte(i), byte(i)
	}
	held, err := rowMajor(h, bytes.NewReader(stored), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []io.Reader{held, &turner{header: h, stored: bytes.NewReader(stored), rows: 5, width: 6, bandRows: 2}} {
		if err := iotest.TestReader(r, want); err != nil {
			t.Error(err)
		}
	}
}
