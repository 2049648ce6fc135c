package plain_test

import (
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
)

func TestBytes(t *testing.T) {
	formattest.Run(t, formattest.Suite{
		Format: "bytes", File: []byte("mean 0.87\n"),
		Changed: formattest.Texts(map[string]string{"the line differs": "mean 0.78\n", "the line endings differ": "mean 0.87\r\n"}),
	})
}

func TestBytesWithAnyLineEnd(t *testing.T) {
	formattest.Run(t, formattest.Suite{
		Format: "bytes+eol", File: []byte("mean 0.87\n"),
		Equal:   formattest.Texts(map[string]string{"CRLF": "mean 0.87\r\n"}),
		Changed: formattest.Texts(map[string]string{"the line differs": "mean 0.78\r\n", "no line ending": "mean 0.87"}),
	})
}
