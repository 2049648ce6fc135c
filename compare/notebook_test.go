package compare_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/policy"
)

func TestNotebookTextIsOneStringOrLines(t *testing.T) {
	notebook := func(source, text, data string) compare.Paths {
		path := filepath.Join(t.TempDir(), "n.ipynb")
		content := fmt.Sprintf(`{"cells": [{"source": %s, "metadata": {"n": 1}, "outputs": [
			{"output_type": "stream", "name": "stdout", "text": %s}, {"data": %s}]}]}`, source, text, data)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		return compare.Paths{Tree: filepath.Dir(path)}
	}
	strings := notebook(`"a\nb"`, `"1\n2\n"`, `{"text/plain": "x", "application/json": "y"}`)
	lines := notebook(`["a\n", "", "b"]`, `["1\n", "2\n"]`, `{"text/plain": ["x"], "application/json": "y"}`)
	other := notebook(`"a\nb"`, `"1\n3\n"`, `{"text/plain": "x", "application/json": "y"}`)
	const text = `"at": "$.cells[*].outputs[*].text`
	for name, test := range map[string]struct {
		candidate compare.Paths
		rule      string
		want      compare.Verdict
	}{
		"lines":                   {lines, "", compare.Match},
		"a rule elsewhere":        {lines, `"at": "$.cells[*].metadata.n", "as": "duration"`, compare.Match},
		"another text":            {other, "", compare.Drift},
		"a list in JSON data":     {notebook(`"a\nb"`, `"1\n2\n"`, `{"text/plain": "x", "application/json": ["y"]}`), "", compare.Drift},
		"a rule for the string":   {other, text + `", "optional": true, "match": "(\\d)", "as": "duration"`, compare.Match},
		"a rule for absent lines": {other, text + `[*]", "optional": true, "match": "(\\d)", "as": "duration"`, compare.Invalid},
	} {
		rules := ""
		if test.rule != "" {
			rules = `, "vary": [{"file": "n.ipynb", ` + test.rule + `}]`
		}
		p, err := policy.Parse("policy.json", []byte(`{"schema": "recheck.policy/v1"`+rules+`}`))
		if err != nil {
			t.Fatal(err)
		}
		report, err := compare.RunPaths(t.Context(), strings, test.candidate, p, compare.Options{Controls: true})
		if err != nil || report.Verdict != test.want {
			t.Errorf("%s: got %+v, %v; want %s", name, report, err, test.want)
		}
	}
}
