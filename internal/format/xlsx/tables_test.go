package xlsx

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/recheck/recheck/internal/format"
)

func TestTablesGiveTheFirstRowsOfEachSheet(t *testing.T) {
	saved, err := os.ReadFile("testdata/source-data.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	tables, err := Tables(t.Context(), format.Source{Reader: bytes.NewReader(saved), MaxBytes: 1 << 20}, 3)
	if err != nil || len(tables) != 2 {
		t.Fatalf("got %q, %v", tables, err)
	}
	if got := fmt.Sprint(tables[0]); got != "{Fit [[name score ok twice] [ab 0.125 true] [cd 1000000000000 false #N/A]]}" {
		t.Errorf("the first sheet is %s", got)
	}
	if row := tables[1].Rows[0]; len(row) != 27 || row[0] != "" || row[1] != "2.5" {
		t.Errorf("a row with gaps is %q", row)
	}
}
