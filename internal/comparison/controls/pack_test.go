package controls

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAFileWithATailCanStillBeReadAtAnyOffset(t *testing.T) {
	file := func() (io.ReadCloser, error) {
		return section{io.NewSectionReader(strings.NewReader("PAR1 body"), 0, 9), io.NopCloser(nil)}, nil
	}
	r, err := followedBy(file, "tail")()
	if err != nil {
		t.Fatal(err)
	}
	if _, seeks := r.(io.ReaderAt); !seeks {
		t.Error("a decoder would have to copy it")
	}
	if err := iotest.TestReader(r, []byte("PAR1 bodytail")); err != nil {
		t.Error(err)
	}
}
