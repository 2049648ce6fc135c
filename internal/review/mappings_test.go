package review

import "testing"

func TestCodeThatListsTheDatasNames(t *testing.T) {
	const status, ranking = "site,level,status\nnorth,37,pass\nsouth,61,fail\n", "column,r\nage,0.57\nscore,0.45\nid,0.21\nsite,0.18\n"
	beside := func(stored files, want string) sloppy {
		stored["data/trial.csv"], stored["out/status.csv"], stored["out/screen.csv"] = trial, status, ranking
		return sloppy{stored, func(p *process) {
			alsoReading("data/trial.csv")(p)
			p.Write("out/status.csv", status)
			p.Write("out/screen.csv", ranking)
		}, want}
	}
	const chosen = "The model has the two that correlate most in `out/screen.csv`."
	wantVerdicts(t, map[string]sloppy{
		"the result's words":   beside(files{"map.js": `var s = [{name: "north", is: "pass"}, {name: "south", is: "fail"}]`}, "MATCH"),
		"another word":         beside(files{"map.js": `var s = [{name: "north", is: "pass"}, {name: "south", is: "pass"}]`}, "UNVERIFIABLE gives south another value"),
		"other small numbers":  beside(files{"b.py": "import os\nPOINTS = {'age': 2, 'score': 2}"}, "UNVERIFIABLE gives age another value"),
		"places in an order":   beside(files{"b.py": "import os\nplot(at={'age': 0, 'score': 1})"}, "MATCH"),
		"the first of a rank":  beside(files{"README.md": chosen, "a.py": `use(["score", "age"])`}, "UNPROVEN does not take from out/screen.csv"),
		"others than the best": beside(files{"README.md": chosen, "a.py": `use(["age", "id"])`}, "UNPROVEN does not take from out/screen.csv"),
		"a list with no rule":  beside(files{"a.py": `use(["age", "id"])`}, "MATCH"),
	})
}
