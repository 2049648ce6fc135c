package jsonfile_test

import (
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/testutil/utf16test"
	"github.com/recheck/recheck/policy"
)

func TestJSON(t *testing.T) {
	const file = `{"a":[1,2.5],"b":"x"}`
	for _, name := range []policy.Format{"json", "json+nan"} {
		formattest.Run(t, formattest.Suite{
			Format: name, File: []byte(file),
			Equal: formattest.Texts(map[string]string{
				"layout": "{\"b\": \"\\u0078\",\n\"a\": [1, 2.50]}\n", "a mark": "\uFEFF" + file, "UTF-16": utf16test.Windows(file),
			}),
			Changed:   formattest.Texts(map[string]string{"$.a[1]": `{"a":[1,2.6],"b":"x"}`, "$.c": `{"a":[1,2.5],"b":"x","c":null}`}),
			Invalid:   formattest.Texts(map[string]string{"duplicate": `{"a":1,"a":1}`}),
			Excessive: formattest.Texts(map[string]string{"nesting depth": strings.Repeat("[", 2000) + strings.Repeat("]", 2000)}),
		})
	}
}

func TestJSONLines(t *testing.T) {
	for name, second := range map[policy.Format]string{"jsonl": "3", "jsonl+nan": "NaN"} {
		formattest.Run(t, formattest.Suite{
			Format: name, File: []byte("{\"a\":1}\n[" + second + "]"),
			Equal:   formattest.Texts(map[string]string{"CRLF": "{\"a\": 1}\r\n[" + second + "]\r\n"}),
			Changed: formattest.Texts(map[string]string{"$[0].a": "{\"a\":2}\n[" + second + "]"}),
			Invalid: formattest.Texts(map[string]string{"line 1": "1 2\n"}),
		})
	}
}
