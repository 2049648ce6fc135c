package table_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/testutil/utf16test"
)

func TestCSV(t *testing.T) {
	formattest.Run(t, formattest.Suite{
		Format: "csv", File: []byte("name,score\na,0.87"),
		Equal: formattest.Texts(map[string]string{
			"quotes and CRLF": "\"name\",\"score\"\r\n\"a\",0.87\r\n", "UTF-16": utf16test.Windows("name\tscore\na\t0.87\n"),
		}),
		Changed:   formattest.Texts(map[string]string{"score the cell differs": "name,score\na,0.78", "adds 1 line": "name,score\na,0.87\nb,1"}),
		Invalid:   formattest.Texts(map[string]string{"line 2: a quoted cell is never closed": "name,score\n\"a,0.87"}),
		Excessive: formattest.Texts(map[string]string{"line length": strings.Repeat("x", 17<<20)}),
	})
}

func TestGuess(t *testing.T) {
	for text, want := range map[string]struct {
		names string
		rows  int
	}{
		"name,score\na,1\nb,2\n":                {"name score", 2},
		"Results,\n\nname,score\r\na,1\r\n\r\n": {"name score", 1},
		"sep=;\nname;score\na;0,5\nb;1,5\n":     {"name score", 2},
		"\"a, title\"x\nname\tscore\na\t1\n":    {"name score", 1},
		",score,seconds\n0,0.5,1\n":             {"score seconds", 1},
		"1,2\n3,4\n":                            {"", 2},
		"score\n1\n2\n":                         {"", 2},
		"":                                      {"", 0},
	} {
		layout := table.Guess([]byte(text), 1000)
		if names := strings.Join(layout.Names(), " "); names != want.names || len(layout.Body) != want.rows {
			t.Errorf("%q has the header %q and %d rows, want %+v", text, names, len(layout.Body), want)
		}
	}
}

func TestAWideRowComesInPiecesWithTheSameCells(t *testing.T) {
	const text = "a,b,c,d,e\r\n1,\"2,\n\"\"\",3,4,\n\nx,y\n1,2,3,4"
	read := func(piece int) (rows []string) {
		reader := table.NewReader(strings.NewReader(text), nil, 1000)
		reader.Piece = piece
		var cells []string
		for row, err := reader.Next(); err == nil; row, err = reader.Next() {
			if row.First != len(cells) || piece > 0 && len(row.Cells) > piece || !strings.HasPrefix(text[row.Offset:], string(row.Raw)) {
				t.Errorf("in pieces of %d: %+v follows %q", piece, row, cells)
			}
			for _, cell := range row.Cells {
				cells = append(cells, string(cell.Text))
			}
			if !row.More {
				rows, cells = append(rows, fmt.Sprintf("%d %q", row.Line, cells)), nil
			}
		}
		return rows
	}
	for piece := 2; piece <= 5; piece++ {
		if got, want := read(piece), read(0); !slices.Equal(got, want) || len(want) != 4 {
			t.Errorf("in pieces of %d: got %q, want %q", piece, got, want)
		}
	}
}

// FuzzReader checks that each row and cell is where the reader says, since masks are laid on those offsets.
func FuzzReader(f *testing.F) {
	f.Add([]byte("sep=;\nname;score\r\n\"a\"\"\n\";0,5\n\nb;1;2"))
	f.Add([]byte("a\tb\n1\t2\t3\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		table.Guess(text, 1000)
		for _, reader := range []*table.Reader{table.NewReader(bytes.NewReader(text), nil, 1000), table.NewHeaderless(bytes.NewReader(text), 1000)} {
			for row, err := reader.Next(); err == nil; row, err = reader.Next() {
				if !bytes.HasPrefix(text[row.Offset:], row.Raw) {
					t.Fatalf("%q is not at %d", row.Raw, row.Offset)
				}
				for _, cell := range row.Cells {
					if written := row.Raw[cell.Start:cell.End]; !cell.Quoted && !bytes.Equal(written, cell.Text) {
						t.Fatalf("%q is read as %q", written, cell.Text)
					}
				}
			}
		}
	})
}
