package all

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/catalog"
)

func TestTheSchemaListsEveryFormat(t *testing.T) {
	var want []catalog.Entry
	for _, f := range List() {
		want = append(want, catalog.EntryOf(f))
	}
	if got := catalog.Entries(); !reflect.DeepEqual(got, want) {
		t.Errorf("run 'go generate ./schemas'; it has\n%v, and should have\n%v", got, want)
	}
}

// A format that applied by default would loosen the policies that users have stored.
func TestOnlyTheReleasedFormatsApplyByDefault(t *testing.T) {
	var defaults []string
	for _, f := range List() {
		if f.Default {
			defaults = append(defaults, f.Suffixes...)
		}
	}
	if got := strings.Join(defaults, " "); got != ".ipynb .json .jsonl .ndjson" {
		t.Errorf("got %s", got)
	}
}

func TestEveryFormatIsInTheManual(t *testing.T) {
	var manual []byte
	for _, page := range []string{"policy", "formats", "figures", "findings"} {
		text, err := os.ReadFile("../../../docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	for _, f := range List() {
		if !strings.Contains(string(manual), "`"+f.Name+"`") {
			t.Errorf("the manual does not name %s", f.Name)
		}
	}
}
