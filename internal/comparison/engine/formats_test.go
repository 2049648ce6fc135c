package engine

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/recheck/recheck/internal/testutil/utf16test"
)

func TestBoundary(t *testing.T) {
	const listed = `"files": ["a", "b"]`
	both := files{"a": "1", "b": "2"}
	runVectors(t, []vector{
		{"identical", listed, both, nil, "MATCH [{a identical} {b identical}]"},
		{"missing", "", both, files{"a": "1"}, "INVALID candidate missing b"},
		{"extra", "", files{"a": "1"}, both, "INVALID candidate extra b"},
		{"missing on both", listed, files{"a": "1"}, nil, "INVALID reference missing b…candidate missing b"},
		{"extra on both", `"files": ["a"]`, both, nil, "INVALID reference extra b…candidate extra b"},
		{"empty", "", files{}, nil, "error the reference holds no files"},
		{"all skipped", `"skip": [{"file": "*", "why": "w"}]`, both, nil, "error the reference holds no files"},
		{"skip", `"skip": [{"file": "*.tmp", "why": "scratch"}]`, files{"a": "", "x.tmp": ""}, files{"a": "", "y.tmp": ""},
			"MATCH…[{x.tmp skip scratch} {y.tmp skip scratch}]"},
		{"present", `"formats": {"b": "present"}`, both, files{"a": "1", "b": "3"}, "MATCH…{b uncompared}…[{b present }]"},
		{"present but absent", `"formats": {"b": "present"}`, both, files{"a": "1"}, "INVALID candidate missing b"},
		{"outside member", "", files{"a": "", "@log": "x\n"}, files{"a": "", "@log": "y\n"}, "DRIFT content @log :1"},
		{"outside member not given", `"files": ["a", "@log"]`, files{"a": "", "@log": ""}, files{"a": ""}, "error the candidate has no file for the member @log"},
		{"outside file not listed", `"files": ["a"]`, files{"a": "", "@log": ""}, nil, "error the reference has a file for @log"},
		{"rule for no member", `"require": [{"file": "c.json", "at": "$", "equals": 1}]`, both, nil, "error …names no member"},
	})
}

func TestJSON(t *testing.T) {
	const text = `{"a": [1.50, "é"], "b": null}`
	long := `{"pad": [` + strings.Repeat("1234567,", 200_000) + `0], "z": {"k": %d}}`
	var keys strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&keys, `"%d":0,`, i)
	}
	runVectors(t, []vector{
		{"layout", "", j(text), j(`{"b":null,"a":[15e-1,"\u00e9"]}`), "MATCH [{a.json layout}]"},
		{"byte-order mark", "", j(text), j("\uFEFF" + text), "MATCH"},
		{"UTF-16", "", j(utf16test.Encode(text, binary.BigEndian)), j(utf16test.Encode("\uFEFF"+text, binary.LittleEndian)), "MATCH"},
		{"half of UTF-16", "", j(text), j(utf16test.Encode(text, binary.LittleEndian) + "x"), "INVALID candidate syntax a.json : invalid UTF-16"},
		{"value", "", j(text), j(`{"b":null,"a":[1.51,"é"]}`), "DRIFT content a.json $.a[0]: the values differ (1.50 -> 1.51)"},
		{"value after a mark", "", j("\uFEFF" + fmt.Sprintf(long, 1)), j(fmt.Sprintf(long, 2)), "DRIFT content a.json $.z.k: the values differ (1 -> 2)"},
		{"value far into gzip", "", files{"a.json.gz": gz(fmt.Sprintf(long, 1), 1)}, files{"a.json.gz": gz(fmt.Sprintf(long, 2), 1)},
			"DRIFT content a.json.gz $.z.k: the values differ (1 -> 2)"},
		{"many keys", "", j(`{"a":1,` + keys.String() + `"b":1}`), j(`{` + keys.String() + `"c":1,"a":2}`),
			"DRIFT content a.json $.a: the values differ (1 -> 2) content a.json $.b: only the reference…$.c: only the candidate"},
		{"integer and decimal", "", j(`[1]`), j(`[1.0]`), "DRIFT content a.json $[0]: one is an integer"},
		{"Boolean for integer", "", j(`[1]`), j(`[true]`), "DRIFT…a number, the candidate a Boolean (1 -> true)"},
		{"key", "", j(`{"a b": [1, 2]}`), j(`{}`), "DRIFT content a.json $['a b']: only the reference has this key ([1, 2] -> (absent))"},
		{"length", "", j(`[1]`), j(`[1, 2, 3]`), "DRIFT content a.json $[1]: the array has 1 element in the reference, and 3 in the candidate"},
		{"lines of a string", "", j(`"a\nb\nc\nd"`), j(`"a\nb\nX\nd"`), "DRIFT… b|-c|+X"},
		{"identical but malformed", "", j("{\"a\": 1,\n \"a\": 1}"), nil, "INVALID reference syntax a.json :2: line 2, column 2: duplicate key…candidate syntax"},
		{"empty", "", j("1"), j(""), "INVALID candidate syntax…end of the file"},
		{"NaN", "", j(`[NaN]`), nil, "INVALID…json+nan"},
		{"NaN admitted", `"formats": {"a.json": "json+nan"}`, j(`[NaN, -Infinity]`), j(`[NaN,-Infinity]`), "MATCH"},
		{"NaN only itself", `"formats": {"a.json": "json+nan"}`, j(`[NaN]`), j(`[Infinity]`), "DRIFT…(NaN -> Infinity)"},
		{"too deep", "", j(strings.Repeat("[", 1001) + strings.Repeat("]", 1001)), nil, "error reference: a.json: the nesting depth passes the limit of 1000"},
		{"lines", "", files{"a.jsonl": "{\"a\":1}\n2\n"}, files{"a.jsonl": "{\"a\": 1}\r\n2"}, "MATCH"},
		{"lines differ", "", files{"a.ndjson": "1\n{\"a\":1}\n"}, files{"a.ndjson": "1\n{\"a\":2}\n3\n"}, "DRIFT content a.ndjson $[1].a…$[2]: the array has 2"},
	})
}

func TestCompression(t *testing.T) {
	packed := gz("[1, 2]", 6)
	z := func(content string) files { return files{"a.json.gz": content} }
	encoder, _ := zstd.NewWriter(nil)
	zst := func(text string) files { return files{"a.json.zst": string(encoder.EncodeAll([]byte(text), nil))} }
	runVectors(t, []vector{
		{"recompressed", "", z(packed), z(gz("[1, 2]", 0)), "MATCH [{a.json.gz container}]"},
		{"two members", "", z(packed), z(gz("[1,", 6) + gz("2]", 6)), "MATCH [{a.json.gz layout}]"},
		{"truncated on both", "", z(packed[:len(packed)-1]), nil, "INVALID reference compression…candidate compression"},
		{"trailing", "", z(packed), z(packed + "\x00"), "INVALID candidate compression…trailing"},
		{"zero bytes", "", files{"a.gz": ""}, nil, "INVALID reference compression…zero bytes"},
		{"damage before syntax", "", z(packed), z(strings.Replace(gz("[1, 2]", 0), "2]", "x]", 1)), "INVALID candidate compression"},
		{"zstd", "", zst("[1, 2]"), zst("[1,3]"), "DRIFT content a.json.zst $[1]"},
	})
}

func TestBytes(t *testing.T) {
	const eol = `"formats": {"a.log": "bytes+eol"}`
	long := strings.Repeat("x", 64<<10-1)
	runVectors(t, []vector{
		{"line", "", log("a\nb\nc\n"), log("a\nB\nc\n"), "DRIFT content a.log :2: the line differs (b -> B) a|-b|+B"},
		{"added", "", log("a\nc\n"), log("a\nb\nc\n"), "DRIFT content a.log :2: the candidate adds 1 line ((absent) -> b) a|+b"},
		{"removed", "", log("a\n\n"), log("a\n"), `DRIFT content a.log :2: the candidate lacks 1 line ("" -> (absent))`},
		{"line endings", "", log("a\nb\n"), log("a\r\nb\r\n"), "DRIFT content a.log :1: the line endings differ…bytes+eol"},
		{"final ending", eol, log("a\n"), log("a"), "DRIFT…no line ending"},
		{"eol", eol, log("a\n" + long + "\n"), log("a\r\n" + long + "\r\n"), "MATCH"},
		{"eol across blocks", eol, log(long + "\n"), log(long + "\r\n"), "MATCH"},
		{"eol is not CR", eol, log("a\r\r\n"), log("a\r\n"), "DRIFT"},
		{"byte-order mark", "", log("a\n"), log("\uFEFFa\n"), "DRIFT…byte-order mark"},
		{"binary", "", log("\x00\x01\x02"), log("\x00\x01\x03"), "DRIFT content a.log : the bytes differ from offset 2 (02 -> 03)"},
		{"long line", "", log(long + long + "a"), log(long + long + "b"), "DRIFT content a.log :1: the line differs…a -> …b)"},
		{"far into a line", "", log(long[99:] + "a"), log(long[99:] + "b"), "DRIFT content a.log :1: the line differs…xa -> …xb)"},
	})
}

func TestCSV(t *testing.T) {
	const (
		rules = `"vary": [{"file": "a.csv", "column": "secs", "as": "duration"}]`
		clean = "name,secs,score\nfit,1.5,7\n\"a,\"\"b\"\"\n\",2,8\n"
	)
	runVectors(t, []vector{
		{"as Windows saves it", rules, csv(clean), csv("\uFEFF\"name\",secs,score\r\n\"fit\",9,7\r\n\"a,\"\"b\"\"\n\",3,8\r\n\r\n"), "MATCH…varied 2"},
		{"semicolons", rules, csv(clean), csv("name;secs;score\nfit;0,25;7\n\"a,\"\"b\"\"\n\";3;8"), "MATCH"},
		{"tabs in UTF-16", rules, csv("x,secs\na,1\n"), csv(utf16test.Encode("\uFEFFx\tsecs\ra\t2\r", binary.LittleEndian)), "MATCH"},
		{"no decimal comma", rules, csv("x,secs\na,\"1,5\"\n"), nil, "INVALID reference vary vary[0] a.csv secs:2"},
		{"cell", rules, csv(clean), csv(strings.Replace(clean, ",8", ",8.0", 1)), "DRIFT content a.csv score:3: the cell differs (8 -> 8.0)"},
		{"cells keep their bounds", rules, csv("a,b,secs\nx,yz,1\n"), csv("a,b,secs\nxy,z,1\n"), "DRIFT"},
		{"preamble", rules, csv("# \"run 1\n" + clean), csv("# \"run 2\n" + clean), "DRIFT content a.csv :1: the line differs"},
		{"preamble masked", `"vary": [{"file": "a.csv", "column": "secs", "as": "duration"}, {"file": "a.csv", "match": "^# run (\\d+)", "as": "number"}]`,
			csv("# run 1\n" + clean), csv("# run 2\n" + clean), "MATCH…varied 3"},
		{"root in a cell", `"vary": [{"file": "a.csv", "column": "secs", "as": "duration"}, {"file": "a.csv", "as": "root", "root": "work"}]`,
			csv("path,secs\n/run/x,1\n"), csv("path,secs\n\"/home/b/try/x\",2\n"), "MATCH"},
		{"no such column", rules, csv(clean), csv("name,time\na,1\n"), `INVALID candidate place vary[0] a.csv secs: the column "secs" selects nothing`},
		{"two such columns", rules, csv("secs,secs\n1,2\n"), nil, "INVALID…two columns named"},
		{"short row", rules, csv("x,secs\na,1\nb\n"), nil, "INVALID reference place vary[0] a.csv secs:3: is missing"},
		{"optional", `"vary": [{"file": "a.csv", "column": "secs", "as": "duration", "optional": true}]`,
			csv("x,secs\na,1\nb,\n"), csv("x,secs\na,1\nb,2\n"), `DRIFT content a.csv secs:3: the cell differs ("" -> 2)`},
		{"open quote", rules, csv(clean), csv("x,secs\n\"a,1\n"), "INVALID candidate syntax a.csv :2: line 2: a quoted cell is never closed"},
		{"declared", `"formats": {"a.csv": "csv"}`, csv("a,b\n1,2\n"), csv("a;b\r\n1;\"2\"\r\n"), "MATCH"},
		{"larger than the window", rules, csv("x,secs\n" + strings.Repeat("\"a\"\"\",1\r\n", 20_000)), csv("x,secs\n" + strings.Repeat("a\",22\n", 20_000)), "MATCH…varied 20000"},
	})
}

func TestNotebook(t *testing.T) {
	notebook := func(outputs ...string) files {
		for i, output := range outputs {
			name, text, _ := strings.Cut(output, " ")
			outputs[i] = fmt.Sprintf(`{"output_type": "stream", "name": %q, "text": %s}`, name, text)
		}
		return files{"a.ipynb": `{"cells": [{"outputs": [` + strings.Join(outputs, ",") + `]}]}`}
	}
	whole := notebook(`stdout ["a\n", "b 1\n"]`)
	runVectors(t, []vector{
		{"split elsewhere", "", whole, notebook(`stdout ["a\n", "b"]`, `stdout [" 1\n"]`), "MATCH"},
		{"another stream", "", whole, notebook(`stdout ["a\n"]`, `stderr ["b 1\n"]`), "DRIFT"},
		{"rule on joined lines", `"vary": [{"file": "a.ipynb", "at": "$.cells[0].outputs[0].text[*]", "match": "^b (\\d+)", "as": "duration"}]`,
			whole, notebook(`stdout ["a\nb 2"]`, `stdout ["2\n"]`), "MATCH…varied 1"},
		{"text", "", whole, notebook(`stdout ["a\n"]`, `stdout ["b 2\n"]`), "DRIFT content a.ipynb $.cells[0].outputs[0].text[1]"},
		{"malformed", "", whole, notebook(`stdout ["a"]`, `stdout [],`+"\n"+`"text": []`), "INVALID candidate syntax a.ipynb :2: line 2, column 1: duplicate key"},
	})
}

func TestNPY(t *testing.T) {
	const declared = `"formats": {"a.npy": "npy"}`
	array := func(descr, fortran, shape string, data any) files {
		header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape)
		stored, _ := binary.Append(append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(header)), 0}, header...), binary.LittleEndian, data)
		return files{"a.npy": string(stored)}
	}
	floats := func(data ...float64) files { return array("'<f8'", "False", "(2,)", data) }
	runVectors(t, []vector{
		{"column-major", declared, array("'<i2'", "False", "(2, 3)", []int16{1, 2, 3, 4, 5, -6}), array("'<i2'", "True", "(2, 3)", []int16{1, 4, 2, 5, 3, -6}), "MATCH"},
		{"shape", declared, floats(1, 2), array("'<f8'", "False", "(2, 1)", []float64{1, 2}), "DRIFT content a.npy $.shape[1]"},
		{"last bit", declared, floats(1, 0.1), floats(1, 0.10000000000000002), "DRIFT content a.npy $.data[1]"},
		{"exact value", declared + `, "require": [{"file": "a.npy", "at": "$.data[1]", "equals": 0.1}]`, floats(1, 0.1), nil,
			"INVALID…is 0.1000000000000000055511151231257827021181583404541015625"},
		{"tolerance", declared + `, "vary": [{"file": "a.npy", "at": "$.data[*]", "as": "number", "abs": 0.25}]`, floats(1, 2), floats(1.25, 2), "MATCH…number 2 0.25"},
		{"truncated", declared, floats(1, 2), floats(1), "INVALID candidate syntax a.npy : the file ends inside the npy data"},
		{"trailing", declared, floats(1, 2, 3), nil, "INVALID…trailing bytes"},
		{"objects", declared, array("'|O'", "False", "(1,)", []byte{0}), nil, "error reference: a.npy: the npy dtype |O is not supported"},
	})
}

func TestArchives(t *testing.T) {
	const (
		declared = `"formats": {"a.tgz": "tar"}`
		zipped   = `"formats": {"a.zip": "zip"}`
	)
	tgz := func(entries ...string) files { return files{"a.tgz": gz(tarOf(entries...), 6)} }
	first := tgz("x.json", `{"t": 1}`, "y", "text")
	stored := zipOf("y", "some text")
	runVectors(t, []vector{
		{"order and owners", declared, first, tgz("./y", "text", "x.json", `{"t":1}`), "MATCH [{a.tgz layout} {a.tgz//x.json layout} {a.tgz//y identical}]"},
		{"only when declared", "", first, tgz("y", "text", "x.json", `{"t": 1}`), "DRIFT content a.tgz"},
		{"inner value", declared, first, tgz("x.json", `{"t": 2}`, "y", "text"), "DRIFT content a.tgz//x.json $.t"},
		{"inner rule", declared + `, "vary": [{"file": "a.tgz//*.json", "at": "$.t", "as": "duration"}]`, first, tgz("x.json", `{"t": 2}`, "y", "text"), "MATCH [{a.tgz varied}"},
		{"inner rule for nothing", declared + `, "vary": [{"file": "a.tgz//z.json", "at": "$.t", "as": "duration"}]`, first, nil, `error vary[0]: "a.tgz//z.json" names no file`},
		{"inner rule misfits", declared + `, "vary": [{"file": "a.tgz//*", "at": "$.t", "as": "duration"}]`, first, nil, "error a.tgz//y: vary[0] cannot apply"},
		{"inner file lost", declared, first, tgz("y", "text"), "DRIFT content a.tgz//x.json : only the reference's archive"},
		{"inner skip", declared + `, "skip": [{"file": "a.tgz//*.json", "why": "w"}]`, first, tgz("y", "text"), "MATCH…[{a.tgz//x.json skip w}]"},
		{"identical but malformed inside", declared, tgz("x.json", "{"), nil, "INVALID reference syntax a.tgz//x.json"},
		{"repeated", declared, first, tgz("y", "text", "y", "text"), "INVALID candidate member a.tgz//y"},
		{"not an archive", declared, first, files{"a.tgz": gz("text", 6)}, "INVALID candidate compression a.tgz"},
		{"nested", `"formats": {"a.zip": "zip", "a.zip//b.tar": "tar"}`, files{"a.zip": zipOf("b.tar", tarOf("y", "1\n"))},
			files{"a.zip": zipOf("b.tar", tarOf("y", "2\n"))}, "DRIFT content a.zip//b.tar//y :1"},
		{"bad checksum on both", zipped, files{"a.zip": strings.Replace(stored, "some", "same", 1)}, nil, "INVALID reference …a.zip"},
	})
}
