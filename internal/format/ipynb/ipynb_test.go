package ipynb_test

import (
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
)

func notebook(streams ...string) string {
	for i, text := range streams {
		streams[i] = `{"name":"stdout","output_type":"stream","text":["` + text + `"]}`
	}
	return `{"cells":[{"outputs":[` + strings.Join(streams, ",") + `]}]}`
}

func TestNotebook(t *testing.T) {
	formattest.Run(t, formattest.Suite{
		Format: "ipynb", File: []byte(notebook(`mean 0.87\n`)),
		Equal:   formattest.Texts(map[string]string{"a split stream": notebook("mean ", `0.87\n`)}),
		Changed: formattest.Texts(map[string]string{"$.cells[0].outputs[0].text[0]": notebook("mean ", `0.78\n`)}),
		Invalid: formattest.Texts(map[string]string{"line 2, column 1": "{\"cells\":\n}"}),
	})
}
