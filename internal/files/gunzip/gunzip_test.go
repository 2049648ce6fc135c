package gunzip

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"
)

// shared is reused, as it is in the product, so that no state may leak between streams.
var shared Reader

func gunzip(source io.Reader) (payload, rest []byte, err error) {
	in := bufio.NewReader(source)
	if err := shared.Reset(in); err != nil {
		return nil, nil, err
	}
	payload, err = io.ReadAll(&shared)
	if err == nil {
		rest, err = io.ReadAll(in)
	}
	return payload, rest, err
}

func pack(payload []byte, level int, header gzip.Header) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, level)
	w.Header = header
	_, _ = w.Write(payload)
	w.Close()
	return packed.Bytes()
}

// sample has runs, near and far repeats, and bytes rare enough to get the longest codes.
func sample(size int) []byte {
	rng := rand.New(rand.NewPCG(1, uint64(size)))
	var data []byte
	for len(data) < size {
		data = append(data, byte(rng.ExpFloat64()*6))
		if rng.IntN(8) > 0 {
			continue
		}
		distance := 1 + rng.IntN(min(len(data), 1<<rng.IntN(16)))
		for range rng.IntN(1 << rng.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

func TestRoundTrip(t *testing.T) {
	for _, size := range []int{0, 1, 300, 70_000, 600_000} {
		want := sample(size)
		for _, level := range []int{gzip.HuffmanOnly, gzip.NoCompression, gzip.BestSpeed, gzip.DefaultCompression} {
			packed := append(pack(want, level, gzip.Header{Name: "name", Comment: "c", Extra: []byte{0, 1}}), "rest"...)
			for _, source := range []io.Reader{bytes.NewReader(packed), iotest.OneByteReader(bytes.NewReader(packed))} {
				if got, rest, err := gunzip(source); err != nil || !bytes.Equal(got, want) || string(rest) != "rest" {
					t.Errorf("%d bytes at level %d: got %d bytes and %.20q, %v", size, level, len(got), rest, err)
				}
			}
		}
	}
}

func TestEveryCutAndEveryFlippedBit(t *testing.T) {
	broken := errors.New("broken disk")
	for _, level := range []int{gzip.NoCompression, gzip.DefaultCompression} {
		packed := pack(sample(600), level, gzip.Header{})
		for n := range packed {
			if _, _, err := gunzip(bytes.NewReader(packed[:n])); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("cut at %d of %d: %v", n, len(packed), err)
			}
			if _, _, err := gunzip(io.MultiReader(bytes.NewReader(packed[:n]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
				t.Fatalf("failing at %d: %v", n, err)
			}
			for bit := range 8 {
				packed[n] ^= 1 << bit
				agree(t, packed)
				packed[n] ^= 1 << bit
			}
		}
	}
}

// agree demands the standard library's answer, but for the reserved flags that it lets pass.
func agree(t *testing.T, packed []byte) {
	t.Helper()
	got, rest, err := gunzip(bytes.NewReader(packed))
	source := bytes.NewReader(packed)
	var want []byte
	r, wantErr := gzip.NewReader(source)
	if wantErr == nil {
		r.Multistream(false)
		want, wantErr = io.ReadAll(r)
	}
	if wantErr == nil && packed[3]&reserved != 0 {
		wantErr = ErrHeader
	}
	longText := errors.Is(wantErr, gzip.ErrHeader) && len(packed) > 512 && packed[3]&(hasName|hasComment) != 0
	if (err == nil) != (wantErr == nil) && !longText || wantErr == nil && (!bytes.Equal(got, want) || len(rest) != source.Len()) {
		t.Fatalf("%x: got %d bytes, %v; want %d bytes, %v", packed, len(got), err, len(want), wantErr)
	}
}

func FuzzReader(f *testing.F) {
	for _, size := range []int{0, 40, 3000} {
		packed := pack(sample(size), gzip.DefaultCompression, gzip.Header{})
		f.Add(packed)
		f.Add(packed[10:])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		agree(t, data)
		// Chance finds no checksum, so also wrap the data in a header and a trailer that fit it.
		source := bytes.NewReader(data)
		payload, _ := io.ReadAll(flate.NewReader(source))
		trailer := binary.LittleEndian.AppendUint64(nil, uint64(len(payload))<<32|uint64(crc32.ChecksumIEEE(payload)))
		agree(t, slices.Concat(pack(nil, 0, gzip.Header{})[:10], data[:len(data)-source.Len()], trailer))
	})
}

func BenchmarkReader(b *testing.B) {
	var text []byte
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 200_000 {
		text = fmt.Appendf(text, "[%d,%d,[%d,%d]],", i, rng.IntN(4), rng.IntN(8), rng.IntN(32))
	}
	packed := pack(text, gzip.DefaultCompression, gzip.Header{})
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		err := shared.Reset(bufio.NewReaderSize(bytes.NewReader(packed), 64<<10))
		if _, copyErr := io.Copy(io.Discard, &shared); err != nil || copyErr != nil {
			b.Fatal(err, copyErr)
		}
	}
}
