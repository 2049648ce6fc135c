package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestInputsThatFollowFromOtherData(t *testing.T) {
	reading := func(stored files, want string) sloppy {
		return sloppy{stored, alsoReading(slices.DeleteFunc(slices.Sorted(maps.Keys(stored)), func(name string) bool { return name == "README.md" })...), want}
	}
	const votes, gold = "item,rater,label\nq1,A,pos\nq1,B,pos\nq2,A,neg\nq2,B,neg\n", "{\"item\": \"q1\", \"label\": \"pos\"}\n{\"item\": \"q2\", \"label\": \"pos\"}\n"
	panel := func(late int) string {
		text := "state,year,post\n"
		for i, state := range []string{"AL", "CO", "DE", "GA"} {
			for year := 2000; year < 2030; year++ {
				text += fmt.Sprintf("%s,%d,%t\n", state, year, year >= []int{2003, 2025, 2007, 2019}[i]+late*(i/3))
			}
		}
		return text
	}
	const reforms = "state,enacted\nAL,2003\nCO,2025\nDE,2007\nGA,2019\n"
	sessions := func(off int) string {
		var all []string
		for i := range 8 {
			all = append(all, fmt.Sprintf(`{"n_correct": %d, "trials": [%s{"correct": false}]}`, 5+i+off*(i/7), strings.Repeat(`{"correct": true}, `, 5+i)))
		}
		return "[" + strings.Join(all, ",\n") + "]"
	}
	lengths := func(rows string) files {
		return files{"sheet.tsv": "sample\tdepth\n" + rows, "reads/a.seq": strings.Repeat("ACG\n", 11), "reads/b.seq": strings.Repeat("TTG\n", 17), "reads/c.seq": strings.Repeat("GGA\n", 23)}
	}
	// Its mean of three days is that of the cases before one was revised.
	daily := func(revised int) string {
		text, cases := "site,cases,avg3\n", func(day int) int { return 20 + day*day*7%61 }
		for day := range 40 {
			mean := float64(cases(day)+cases(max(day-1, day/20*20))+cases(max(day-2, day/20*20))) / 3
			text += fmt.Sprintf("%s,%d,%.2f\n", []string{"north", "south"}[day/20], cases(day)+revised*(day%37/36), mean)
		}
		return text
	}
	wantVerdicts(t, map[string]sloppy{
		"a stale running mean":     reading(files{"a.sh": "awk '{print $3}'", "data/daily.csv": daily(9)}, "UNVERIFIABLE follows from other columns in 37 of 40 rows"),
		"a current one":            reading(files{"a.sh": "awk '{print $3}'", "data/daily.csv": daily(0)}, "MATCH"),
		"the old lengths of files": reading(lengths("a\t11\nb\t12\nc\t23\n"), "UNVERIFIABLE may count what the files of its rows once held"),
		"their present lengths":    reading(lengths("a\t11\nb\t17\nc\t23\n"), "MATCH"),
		"by a vote":                reading(files{"README.md": "The label is the majority vote of the raters.", "data/votes.csv": votes, "data/gold.jsonl": gold}, "UNVERIFIABLE does not work it out from data/votes.csv"),
		"nothing said of a vote":   reading(files{"data/votes.csv": votes, "data/gold.jsonl": gold}, "MATCH"),
		"a matrix of its rows":     reading(files{"data/votes.csv": votes + "q3,A,pos\n", "data/d.csv": "item,q1,q2,q3\nq1,0,2,3\nq2,2,0,1\nq3,3,1,0\n"}, "UNVERIFIABLE may have been computed from data/votes.csv"),
		"a stale comparison":       reading(files{"a.py": "d['post']", "data/panel.csv": panel(2), "data/reforms.csv": reforms}, "UNVERIFIABLE says which of two others is larger"),
		"a current comparison":     reading(files{"a.py": "d['post']", "data/panel.csv": panel(0), "data/reforms.csv": reforms}, "MATCH"),
		"a stale count in JSON":    reading(files{"data/sessions.json": sessions(3)}, "UNVERIFIABLE the column n_correct of data/sessions.json/records may sum up"),
		"a current count":          reading(files{"data/sessions.json": sessions(0)}, "MATCH"),
	})
}

func TestAPickAmongAResultsRows(t *testing.T) {
	const counts = "era,word,n\nearly,rail,80\nearly,mill,29\nearly,farm,12\n"
	showing := func(word, want string) sloppy {
		return sloppy{files{"README.md": "# Results\n\n| Era | Commonest |\n|---|---|\n| early | " + word + " |\n", "out/n.csv": counts}, also("out/n.csv", always(counts)), want}
	}
	wantVerdicts(t, map[string]sloppy{"the highest": showing("rail", "MATCH"), "another": showing("mill", "UNVERIFIABLE 'early | mill' as a result")})
}

func TestABoundInATable(t *testing.T) {
	showing := func(p, want string) sloppy {
		fit := "term,b,p\nsleep,4.4025," + p + "\n"
		return sloppy{files{"notes.md": "# Results\n\n| Term | b | p |\n|---|---|---|\n| sleep | 4.40 | <0.001 |\n", "out/fit.csv": fit}, also("out/fit.csv", always(fit)), want}
	}
	wantVerdicts(t, map[string]sloppy{"kept": showing("1.087e-41", "MATCH"), "passed": showing("0.0042", "UNVERIFIABLE gives 0.001")})
}

func TestABoundAgainstPrintedOutput(t *testing.T) {
	showing := func(fit, want string) sloppy {
		return sloppy{files{"notes.md": "# Results\n\n| Term | b | p |\n|---|---|---|\n| sleep | 4.40 | <0.001 |\n", "out/fit.txt": fit}, also("out/fit.txt", always(fit)), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a p-value":           showing("sleep 4.4025 p = 0.0002\n", "MATCH"),
		"a column of them":    showing("  Estimate Pr(>|t|)\nsleep 4.4025 0.0002\n", "MATCH"),
		"another small value": showing("sleep 4.4025 p 0.31 se 0.0002\n", "UNVERIFIABLE gives 0.001"),
	})
}

func TestATableThatShowsAPartOfAResult(t *testing.T) {
	const means = "site,lead,zinc\nnorth,12.4,3.71\nsouth,15.16,2.93\neast,8.68,9.12\nwest,21.96,4.44\n"
	showing := func(table, want string) sloppy {
		return sloppy{files{"README.md": table, "out/means.csv": means}, also("out/means.csv", always(means)), want}
	}
	const top = "The two most polluted:\n\n| Site | Lead | Zinc |\n|---|---|---|\n"
	wantVerdicts(t, map[string]sloppy{
		"the highest":         showing(top+"| west | 21.96 | 4.44 |\n| south | 15.16 | 2.93 |\n", "MATCH"),
		"others":              showing(top+"| west | 21.96 | 4.44 |\n| north | 12.4 | 3.71 |\n", "UNVERIFIABLE a part of out/means.csv"),
		"all beyond a limit":  showing(strings.Replace(top, "The two most polluted", "All with lead > 15", 1)+"| west | 21.96 | 4.44 |\n| south | 15.16 | 2.93 |\n", "MATCH"),
		"some beyond a limit": showing(strings.Replace(top, "The two most polluted", "All with lead > 10", 1)+"| west | 21.96 | 4.44 |\n| south | 15.16 | 2.93 |\n", "UNVERIFIABLE its caption gives other rows"),
		"the reference's own": showing("| Site | Lead | Zinc |\n|---|---|---|\n| east (ref. west) | 21.96 | 4.44 |\n", "UNVERIFIABLE"),
		"a dash for a value":  showing(top+"| west | 21.96 | 4.44 |\n| south | 15.16 | -- |\n", "UNVERIFIABLE 'south | 15.16 | --' as a result"),
	})
}
