package engine

import (
	"fmt"
	"strings"
	"testing"
)

// rule is a policy of one rule on a.json.
func rule(list, rest string) string {
	return fmt.Sprintf(`%q: [{"file": "a.json", %s}]`, list, rest)
}

// logRule is a policy of one rule on a.log.
func logRule(list, rest string) string {
	return fmt.Sprintf(`%q: [{"file": "a.log", %s}]`, list, rest)
}

func TestPlaces(t *testing.T) {
	times := rule("vary", `"at": "$[*].t", "as": "duration"`)
	optional := rule("vary", `"at": "$[*].t", "as": "duration", "optional": true`)
	took := logRule("vary", `"match": "took (\\S+)$", "as": "duration"`)
	runVectors(t, []vector{
		{"nothing", times, j(`[]`), nil, "INVALID reference place vary[0] a.json $[*].t: $[*].t selects nothing"},
		{"element lacks it", times, j(`[{"t": 1}, {}, 3]`), nil, "INVALID reference place vary[0] a.json $[1].t: is missing…$[2].t: is missing"},
		{"optional", optional, j(`[{"t": 1}, {}]`), j(`[{"t": 2}, {}]`), "MATCH"},
		{"optional presence", optional, j(`[{"t": 1}, {}]`), j(`[{}, {"t": 1}]`), "DRIFT content a.json $[0].t: only the reference"},
		{"optional nothing", optional, j(`[{}]`), nil, "INVALID…selects nothing"},
		{"count", rule("vary", `"at": "$[*]", "as": "duration", "count": 2`), j(`[1, 2]`), j(`[1]`), "INVALID candidate place…selects 1 value, but count is 2"},
		{"from the end", rule("vary", `"at": "$[-1]", "as": "duration"`), j(`[1, 2]`), j(`[0, 3]`), "DRIFT content a.json $[0]: the values differ (1 -> 0)"},
		{"each of a list", rule("vary", `"at": ["$.a", "$.b"], "as": "duration"`), j(`{"a": 1}`), nil, "INVALID…$.b selects nothing"},
		{"each of a glob", `"vary": [{"file": "*.json", "at": "$.t", "as": "duration"}]`, files{"a.json": `{"t": 1}`, "b.json": "{}", "c/d.json": "{}"}, nil,
			"INVALID reference place vary[0] b.json…candidate place vary[0] b.json"},
		{"look-alike", times, j(`[{"t": 1, "in": {"t": 1}}]`), j(`[{"t": 2, "in": {"t": 2}}]`), "DRIFT content a.json $[0].in.t"},
		{"span", took, log("a took 1\r\n"), log("a took 22.5\r\n"), "MATCH [{a.log varied}] links 0 varied 1"},
		{"around a span", took, log("a took 1\n"), log("b took 2\n"), "DRIFT content a.log :1"},
		{"ending after a span", took, log("a took 1\n"), log("a took 1\r\n"), "DRIFT…line endings"},
		{"either case, either word", logRule("vary", `"match": "(?i:took|spent) (?:about )?(\\d)", "as": "duration"`), log("TOOK 1\nspent 1\n"), log("TOOK 2\nspent 2\n"), "MATCH"},
		{"UTF-16 lines", took, log("\xff\xfet\x00"), nil, "INVALID…the file is UTF-16"},
		{"span in a string", rule("vary", `"at": "$", "match": "\\((\\S+)s\\)", "as": "duration"`), j(`"x (1s) (2s)"`), j(`"x (\u0033s) (4s)"`), "MATCH…varied 2"},
		{"span in no string", rule("vary", `"at": "$", "match": "(.)", "as": "duration"`), j(`1`), nil, "INVALID…match applies to strings"},
		{"no text is a mask", optional, j(`[{"t": 1}, {"u": 1}]`), j(`[{"t": 1}, {"u": "vary[0]"}]`), "DRIFT"},
		{"spans overlap", `"vary": [{"file": "a.log", "match": "(\\d+) s", "as": "duration"}, {"file": "a.log", "match": "t (\\d)", "as": "number"}]`,
			log("t 12 s\n"), nil, "error reference: a.log: the masks of vary[0] and vary[1] overlap at line 1"},
	})
}

func TestRequireAndSame(t *testing.T) {
	const printed = `"same": [{"places": [{"file": "a.json", "at": "$[*]"}, {"file": "a.log", "match": "=(\\S+)"}]}]`
	const copies = `"same": [{"places": [{"file": "a.json", "at": "$.a"}, {"file": "a.json", "at": "$.b"}]}]`
	runVectors(t, []vector{
		{"equals", rule("require", `"at": "$[*]", "equals": 0`), j(`[0, false, 0.0]`), nil, "INVALID reference require require[0] a.json $[1]: is false, but must be 0…$[2]"},
		{"equals an object", rule("require", `"at": "$", "equals": {"b": 1.0, "a": []}`), j(`{"a": [], "b": 1.00}`), nil, "MATCH"},
		{"values", rule("require", `"at": "$[*]", "values": [1, 2]`), j(`[1, 2]`), j(`[1, 2, 3]`), "INVALID candidate require…selects 3 values, but must select 2"},
		{"values by key", rule("require", `"at": "$.*", "values": [1, 2]`), j(`{"a": 1, "b": 2}`), j(`{"b": 2, "a": 1}`), "MATCH"},
		{"span is a string", logRule("require", `"match": "(\\d)", "equals": 0`), log("0"), nil, "INVALID…put the literal in quotes"},
		{"span and number", printed, files{"a.json": `[1.50, 2, "x"]`, "a.log": "=1.5 =2.0 =x"}, nil, "MATCH"},
		{"span and string", printed, files{"a.json": `["1.50"]`, "a.log": "=1.5"}, nil, `INVALID reference same same[0] a.log :1: is "1.5", but must be the same as a.json $[0]`},
		{"lengths", printed, files{"a.json": `[1]`, "a.log": "=1 =1"}, nil, "INVALID reference same…the number of values is 2 for =(\\S+), but 1 for $[*] in a.json"},
		{"typed", copies, j(`{"a": 1, "b": 1.0}`), nil, "INVALID reference same"},
		{"through a span", `"same": [{"places": [{"file": "a.log", "match": "(.+)"}, {"file": "a.json", "at": ["$[0]", "$[1]"]}]}]`,
			files{"a.json": `[1, "1"]`, "a.log": "1"}, nil, "INVALID reference same"},
		{"before masking", copies + "," + rule("vary", `"at": "$.*[*]", "as": "duration"`), j(`{"a": [1], "b": [1]}`), j(`{"a": [2], "b": [3]}`),
			"INVALID candidate same same[0] a.json $.b: is an array that differs from the one at a.json $.a"},
	})
}

func TestLinks(t *testing.T) {
	linked := func(target string) files {
		return files{"t.json": target, "a.json": fmt.Sprintf(`{"in": [{"sum": %q}], "name": "t"}`, sum(target))}
	}
	exact := rule("links", `"at": "$.in[*].sum", "target": "{name}.json"`)
	rebound := rule("links", `"at": "$.in[*].sum", "target": "{name}.json", "rebind": true`)
	stale := files{"t.json": "[2]", "a.json": linked("[1]")["a.json"]}
	digest := func(options, value string) vector {
		return vector{options, rule("links", `"at": "$", "target": "t", `+options), files{"t": "abc", "a.json": value}, nil, "MATCH…links 1"}
	}
	const sums = `"links": [{"file": "SUMS", "match": "^(?P<value>\\S+)  (?P<name>.+)$", "target": "{name}", "rebind": true}]`
	runVectors(t, []vector{
		{"rebound", rebound, linked("[1]"), linked("[ 1 ]"), "MATCH [{a.json rebound} {t.json layout}] links 1 varied 0"},
		{"repaired", rebound, linked("[1]"), linked("[2]"), "DRIFT content t.json $[0]"},
		{"cause first", exact, linked("[1]"), linked("[2]"), "DRIFT content t.json $[0]…content a.json $.in[0].sum: the digest of t.json differs, because"},
		{"not rebound", exact, linked("[1]"), linked("[ 1 ]"), "DRIFT content a.json $.in[0].sum…rebind"},
		{"stale on both", rebound, stale, nil, "INVALID reference link links[0] a.json $.in[0].sum: is stale…candidate link"},
		{"no field", rule("links", `"at": "$.in[*].sum", "target": "{other}"`), linked("1"), nil, "INVALID…has no target"},
		{"no number", rule("links", `"at": "$", "target": "t"`), files{"t": "", "a.json": "1"}, nil, "INVALID…not a digest"},
		{"outside the side", sums, files{"SUMS": sum("") + "  ../t\n"}, nil, `INVALID…target "../t" is not a member`},
		{"present target", sums + `, "formats": {"t": "present"}`, files{"SUMS": sum("") + "  t\n", "t": ""}, nil, "INVALID…not compared in full"},
		{"target holds a skip", sums + `, "formats": {"t": "tar"}, "skip": [{"file": "t//x", "why": "w"}]`,
			files{"SUMS": sum(tarOf("x", "")) + "  t\n", "t": tarOf("x", "")}, nil, "INVALID…not compared in full"},
		{"stored bytes", sums, files{"SUMS": sum(gz("x", 0)) + "  ./t.gz\n", "t.gz": gz("x", 0)}, files{"SUMS": sum(gz("x", 9)) + "  ./t.gz\n", "t.gz": gz("x", 9)}, "MATCH"},
		{"by a row's cell", `"links": [{"file": "a.csv", "column": "bytes", "target": "{file}", "digest": "size"}]`, files{"a.csv": "file,bytes\nt,3\n", "t": "abc"}, nil, "MATCH…links 1"},
		digest(`"digest": "md5"`, `"900150983CD24FB0D6963F7D28E17F72"`),
		digest(`"digest": "sha1", "encoding": "base64"`, `"qZk+NkcGgWq6PiVxeFDCbJzQ2J0="`),
		digest(`"digest": "sha512", "encoding": "base64"`, `"3a81oZNherrMQXNJriBBMRLm+k6JqX6iCp7u5ktV05ohkpkqJ0/BqDa6PCOj/uu9RU1EI2Q86A4qmslPpUyknw=="`),
		digest(`"digest": "size"`, `3`),
	})
}

func TestRoles(t *testing.T) {
	const keys = `"at": "$", "keys": {"{work}/t": "t.json", "{win}/in/u": "@u"}`
	run := func(work, win, target string) files {
		return files{"t.json": target, "@u": "u", "a.json": fmt.Sprintf(`{%q: %q, %q: %q}`, work, sum(target), win, sum("u"))}
	}
	first := run("/run/t", `C:\Users\a\in\u`, "1")
	runVectors(t, []vector{
		{"relocated", rule("roles", keys), first, run("/home/b/try/t", "/w/in/u", "1"), "MATCH…{a.json relocated}…links 2 varied 0"},
		{"the other side's root", rule("roles", keys), first, run("/run/t", "/w/in/u", "1"), `INVALID candidate role roles[0] a.json $: lacks the key "{work}/t"…$['/run/t']: is not one`},
		{"the template itself", rule("roles", keys), first, run("{work}/t", "/w/in/u", "1"), "INVALID candidate role"},
		{"backslash elsewhere", rule("roles", keys), first, run("/home/b/try/t", `/w\in\u`, "1"), "INVALID candidate role"},
		{"values count", rule("roles", keys), first, run("/home/b/try/t", "/w/in/u", " 1"), "DRIFT content a.json $['/run/t']: the digest of t.json differs"},
		{"rebind", rule("roles", keys+`, "rebind": true`), first, run("/home/b/try/t", "/w/in/u", " 1"), "MATCH"},
		{"stale", rule("roles", keys+`, "rebind": true`), first, files{"t.json": " 1", "@u": "u", "a.json": run("/home/b/try/t", "/w/in/u", "1")["a.json"]}, "INVALID candidate role…is stale"},
		{"root not given", rule("roles", `"at": "$", "keys": {"{other}/t": "t.json"}`), first, nil, `error the reference has no root "other", which roles[0] needs`},
	})
}

func TestKinds(t *testing.T) {
	vary := func(rest string) string { return rule("vary", `"at": "$[*]", `+rest) }
	tolerance := rule("vary", `"at": "$.*", "as": "number", "abs": 0.1, "rel": 0.1`)
	ids := vary(`"as": "token", "pattern": "[a-z]", "consistent": true`)
	padding := logRule("vary", `"match": "^(\\W*)x", "as": "padding"`)
	root := logRule("vary", `"as": "root", "root": "work"`)
	const length = `"vary": [{"file": "a.json", "at": "$", "as": "length"}, {"file": "a.json", "at": "$[*].t", "as": "duration"}],
		"require": [{"file": "a.json", "at": "$[*].code", "equals": 0}]`
	vectors := []vector{
		{"duration", vary(`"as": "duration"`), j(`[1, 0.5]`), j(`[2e3, 0]`), "MATCH"},
		{"number", vary(`"as": "number"`), j(`[1]`), j(`[-1e999999999]`), "MATCH"},
		{"not finite", vary(`"as": "number"`) + `, "formats": {"a.json": "json+nan"}`, j(`[NaN]`), nil, "INVALID…not a finite number"},
		{"within, paired by path", tolerance, j(`{"a": 1, "b": 100}`), j(`{"b": 110.1, "a": 0.8}`), "MATCH…number 2 10.1"},
		{"just outside", tolerance, j(`{"a": 1}`), j(`{"a": 1.2000000000000000000001}`), "DRIFT tolerance vary[0] a.json $.a…(1 -> 1.2000000000000000000001)"},
		{"tolerance after a blank line", `"vary": [{"file": "a.csv", "column": "v", "as": "number", "abs": 1}]`, csv("k,v\na,1\n"), csv("k;v\n\na;2,5\n"), "DRIFT tolerance"},
		{"timestamp", vary(`"as": "timestamp"`), j(`["2024-02-29T01:02:03Z"]`), j(`["2025-01-01 00:00:00.5"]`), "MATCH"},
		{"no such day", vary(`"as": "timestamp"`), j(`["2023-02-29T01:02:03Z"]`), nil, "INVALID…not a real ISO 8601"},
		{"layout", vary(`"as": "timestamp", "layout": "%d/%m/%Y"`), j(`["31/01/2024"]`), j(`["01/31/2024"]`), "INVALID candidate vary"},
		{"token", vary(`"as": "token", "pattern": "a|ab"`), j(`["ab"]`), j(`["abc"]`), "INVALID candidate vary…wholly matches"},
		{"renamed", ids, j(`["a", "b", "a"]`), j(`["b", "a", "b"]`), "MATCH"},
		{"split", ids, j(`["a", "a"]`), j(`["x", "y"]`), `DRIFT renaming vary[0] a.json $[1]: elsewhere the reference's token became "x"`},
		{"merged", ids, j(`["a", "b"]`), j(`["x", "x"]`), "DRIFT renaming…must stay different"},
		{"split between files", `"vary": [{"file": "*", "match": "(.+)", "as": "token", "pattern": ".", "consistent": true}]`, files{"a": "p", "b": "p"}, files{"a": "p", "b": "q"}, "DRIFT renaming vary[0] b :1"},
		{"padding", padding, log("==x\nx\n"), log("=====x\n  x\n"), "MATCH"},
		{"other padding", padding, log("==x\n"), log("--x\n"), "DRIFT…another character"},
		{"mixed padding", padding, log("=-x\n"), nil, "INVALID…one repeated character"},
		{"length", length, j(`[{"t": 1, "code": 0}]`), j(`[{"t": 1, "code": 0}, {"code": 0, "t": 2}]`), "MATCH"},
		{"length zero", length, j(`[{"t": 1, "code": 0}]`), j(`[]`), "INVALID candidate vary vary[0] a.json $: is empty"},
		{"length hides nothing", length, j(`[{"t": 1, "code": 0, "result": 5}]`), nil, "INVALID reference vary vary[0] a.json $[0].result: lies in an array of any length"},
		{"root", root, log("-I/run/x in /run. file:///run\n"), log("-I/home/b/try/x in /home/b/try. file:///home/b/try\n"), "MATCH [{a.log relocated}] links 0 varied 3"},
		{"not the root", root, log("/run /data/run /run2 ./run /run.bak\n"), log("/home/b/try /data/run /run2 ./run /run.bak\n"), "MATCH…varied 1"},
		{"no root", root, log("/run\n"), nil, "INVALID candidate vary vary[0] a.log : the root \"work\" does not occur"},
		{"root in one string", vary(`"as": "root", "root": "work"`), j(`["cc", "/run/a"]`), j(`["cc", "/home/b/try/a"]`), "MATCH"},
		{"longest root", `"vary": [{"file": "a.log", "as": "root", "root": "work"}, {"file": "a.log", "as": "root", "root": "data"}]`,
			log("/run/a /run/data/b\n"), log("/home/b/try/a /mnt/in/b\n"), "MATCH"},
		{"roots have names", `"vary": [{"file": "a.log", "as": "root", "root": "work"}, {"file": "a.log", "as": "root", "root": "data"}]`,
			log("/run /run/data\n"), log("/mnt/in /home/b/try\n"), "DRIFT"},
		{"longest root without a rule", root, log("/run/data/b\n"), log("/home/b/try/data/b\n"), "DRIFT"},
	}
	for _, wrong := range []string{`-1`, `true`, `"1"`, `null`, `[1]`, `{}`} {
		vectors = append(vectors, vector{"duration " + wrong, vary(`"as": "duration"`), j(`[1]`), j("[" + wrong + "]"), "INVALID candidate vary vary[0] a.json $[0]…not a duration"})
	}
	runVectors(t, vectors)
}

func TestUnordered(t *testing.T) {
	free := rule("unordered", `"at": "$"`)
	lines := `"unordered": [{"file": "a.log"}]`
	events := func(text string) files {
		var out string
		for event := range strings.FieldsSeq(text) {
			out += fmt.Sprintf("{\"test\": %q, \"step\": %q}\n", event[:1], event[1:])
		}
		return files{"a.jsonl": out}
	}
	const grouped = `"unordered": [{"file": "a.jsonl", "by": ["test"]}]`
	ids := lines + "," + logRule("vary", `"match": "([a-z])", "as": "token", "pattern": ".", "consistent": true`)
	edges := func(text string) files { return log(strings.ReplaceAll(text, " ", "\n") + "\n") }
	runVectors(t, []vector{
		{"array", free, j(`[1, [2], 1]`), j(`[[2], 1, 1]`), "MATCH [{a.json varied}]"},
		{"repeats count", free, j(`[1, 1, 2, 2]`), j(`[3, 3, 2, 2]`), "DRIFT content a.json $[0]: this element of the reference has no partner"},
		{"one changed", free, j(`[{"k": 1, "v": 1}, 2]`), j(`[2, {"k": 1, "v": 5}]`), "DRIFT content a.json $[0].v: the values differ (1 -> 5)"},
		{"only that array", free, j(`[[1, 2]]`), j(`[[2, 1]]`), "DRIFT"},
		{"not an array", free, j(`{}`), nil, "INVALID…applies to an array"},
		{"after masks", free + "," + rule("vary", `"at": "$[*][1]", "as": "duration"`), j(`[["a", 1], ["b", 2]]`), j(`[["b", 3], ["a", 4]]`), "MATCH"},
		{"lines", lines, log("a\nb\nc"), log("c\na\nb"), "MATCH"},
		{"line lost", lines, log("a\nb\na\n"), log("b\na\n"), "DRIFT content a.log :3: this line of the reference has no partner"},
		{"final ending", lines, log("a\nb\n"), log("b\na"), "DRIFT"},
		{"rows", `"formats": {"a.csv": "csv"}, "unordered": [{"file": "a.csv"}]`, csv("k,v\na,1\nb,2\n"), csv("k,v\nb,2\na,1\n"), "MATCH"},
		{"header stays", `"formats": {"a.csv": "csv"}, "unordered": [{"file": "a.csv"}]`, csv("k,v\na,1\n"), csv("a,1\nk,v\n"), "DRIFT"},
		{"rows by", `"formats": {"a.csv": "csv"}, "unordered": [{"file": "a.csv", "by": ["k"]}]`, csv("k,v\na,1\na,2\n"), csv("k,v\na,2\na,1\n"), "DRIFT…another order"},
		{"groups interleave", grouped, events("a1 a2 b1 b2"), events("b1 a1 b2 a2"), "MATCH"},
		{"order in a group", grouped, events("a1 a2 b1"), events("a2 a1 b1"), "DRIFT content a.jsonl $[0]: the group that starts with this element"},
		{"tokens", ids, edges("ab bc cd 1a"), edges("zw 1x yz xy"), "MATCH"},
		{"tokens in two rings", ids, edges("ab bc ca de ef fd"), edges("xy uv yz vw wu zx"), "MATCH"},
		{"tokens linked otherwise", ids, edges("ab bc"), edges("xy zy"), "DRIFT renaming"},
		{"tokens too much alike", ids, edges("ab bc ca de ef fd"), edges("ab bc cd de ef fa"), "error a.log: the tokens of vary[0] are too much alike"},
		{"more than fits in memory", free, j("[" + strings.Repeat("1,2,", 140_000) + "3]"), j("[3" + strings.Repeat(",2,1", 140_000) + "]"), "MATCH"},
	})
}
