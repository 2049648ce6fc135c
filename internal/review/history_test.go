package review

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/review/audit"
	"github.com/recheck/recheck/internal/store/source"
)

// An outlived is a paper whose command reads all in data/, and that had some files in another form before its last commit. One that is "" was not there.
type outlived struct {
	now, then files
	want      string
}

func wantAfterChange(t *testing.T, cases map[string]outlived) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			then := audit.Earlier{Commit: "abc1234", Files: map[string]audit.EarlierFile{"data/values.txt": {}}}
			for name, text := range c.then {
				then.Files[name] = audit.EarlierFile{WasThere: text != "", Text: text}
			}
			play := func(p *process) {
				honest(p)
				for name, text := range c.now {
					if strings.HasPrefix(name, "data/") {
						p.Read(name)
					} else if strings.HasPrefix(name, "out/") {
						p.Write(name, text)
					}
				}
			}
			if got, reason, _ := reviewPlayed(t, c.now, play, ""); !strings.HasPrefix(got, "MATCH") {
				t.Fatalf("without its history it is %s (%s)", got, reason)
			}
			got, reason, _ := reviewPlayed(t, c.now, play, "", then)
			if verdict, why, _ := strings.Cut(c.want, " "); !strings.HasPrefix(got, verdict) || !strings.Contains(reason, why) {
				t.Errorf("got %s (%s), want %s", got, reason, c.want)
			}
		})
	}
}

func TestAnInputThatIsOlderThanTheData(t *testing.T) {
	corrected := files{"data/trial.csv": strings.Replace(trial, "6.3", "3.6", 1)}
	with := func(name, text string) files { return files{"data/trial.csv": trial, name: text} }
	const older = "UNVERIFIABLE stayed as it was when that changed in commit abc1234"
	cited := with("data/trim", "c(3L, 9L)\n")
	cited["README.md"] = "`data/trim` was provided by the clinic."
	wantAfterChange(t, map[string]outlived{
		"some ids":             {with("data/trim", "c(3L, 9L)\n"), corrected, older},
		"after rows came":      {with("data/trim", "c(3L, 9L)\n"), files{"data/trial.csv": strings.Split(trial, "11,north")[0]}, older},
		"changed with them":    {with("data/trim", "c(3L, 9L)\n"), files{"data/trial.csv": corrected["data/trial.csv"], "data/trim": "c(9L)\n"}, "MATCH"},
		"from others":          {cited, corrected, "MATCH"},
		"with words its own":   {with("data/sites.csv", "site,town\nnorth,Ely\nsouth,Rye\n"), corrected, "MATCH"},
		"only another layout":  {with("data/trim", "c(3L, 9L)\n"), files{"data/trial.csv": strings.NewReplacer(",", ";", "\n", "\r\n").Replace(trial)}, "MATCH"},
		"only another heading": {with("data/trim", "c(3L, 9L)\n"), files{"data/trial.csv": strings.Replace(trial, "score", "points", 1)}, "MATCH"},
	})
}

func TestAColumnThatWentByTheOthers(t *testing.T) {
	// Its flag marks the doses above 50, as they were before every other one was cut by a share.
	doses := func(share float64) string {
		text := "id,dose,over\n"
		for i := range 24 {
			dose := float64(20 + i*37%61)
			text += fmt.Sprintf("%d,%.1f,%t\n", i, dose*(1-share*float64(i%2)), dose > 50)
		}
		return text
	}
	wantAfterChange(t, map[string]outlived{
		"and no longer does": {files{"a.py": "d.over", "data/doses.csv": doses(0.5)}, files{"data/doses.csv": doses(0)}, "UNVERIFIABLE the column over of data/doses.csv went by the other columns"},
		"and still does":     {files{"a.py": "d.over", "data/doses.csv": doses(0.001)}, files{"data/doses.csv": doses(0)}, "MATCH"},
	})
}

func TestAListThatWasTrueOfAnEarlierResult(t *testing.T) {
	const (
		was    = "gene,r,call\nactb,0.71,keep\nil6,0.62,keep\ntnf,0.33,drop\nmyc,0.24,drop\negf,0.15,drop\nfos,0.06,drop\nkit,0.02,drop\n"
		undone = "UNVERIFIABLE as out/genes.csv did until commit abc1234"
	)
	overtaken, shifted := strings.NewReplacer("0.62,keep", "0.21,drop", "0.33,drop", "0.53,keep").Replace(was), strings.ReplaceAll(was, "0.62", "0.58")
	listing := func(name, text, is, want string) outlived {
		return outlived{files{name: text, "out/genes.csv": is}, files{"out/genes.csv": was}, want}
	}
	wantAfterChange(t, map[string]outlived{
		"in the code":          listing("a.py", `use(["actb", "il6"])`, overtaken, undone),
		"on several lines":     listing("a.py", "use = [\n  'actb',\n  'il6',\n]\n", overtaken, undone),
		"in a document":        listing("notes.md", "# Panel\n\n- actb\n- il6\n", overtaken, undone),
		"that still holds":     listing("a.py", `use(["actb", "il6"])`, shifted, "MATCH"),
		"that never held":      listing("a.py", `use(["actb", "myc"])`, overtaken, "MATCH"),
		"in a comment":         listing("a.py", `# use(["actb", "il6"])`, overtaken, "MATCH"),
		"among the old copies": listing("old/a.py", `use(["actb", "il6"])`, overtaken, "MATCH"),
	})
}

func TestAValueThatTheDataOnceGave(t *testing.T) {
	// The mean age of the north was 41, and is 44.
	older := strings.Replace(trial, "1,north,31", "1,north,49", 1)
	setting := func(code, want string) outlived {
		return outlived{files{"a.py": code, "data/trial.csv": older}, files{"data/trial.csv": trial}, want}
	}
	wantAfterChange(t, map[string]outlived{
		"by any name":        setting("centre = 41", "UNVERIFIABLE a value that data/trial.csv gave until commit abc1234"),
		"in code that idles": {files{"flag.R": "flag <- function(x) ifelse(x > 41, 1, 0)", "data/trial.csv": older}, files{"data/trial.csv": trial}, "UNVERIFIABLE flag.R has 41"},
		"its present one":    setting("centre = 44", "MATCH"),
		"a seed":             setting("seed = 41", "MATCH"),
	})
}

func TestListsAndFormulasWithoutAHistory(t *testing.T) {
	const calls, fit = "tool,call\nalder,conforms\nbirch,fails\ncedar,conforms\nelm,fails\n", "term,b\n(Intercept),1.52\nscore,0.41\nsitesouth,0.73\n"
	showing := func(name, text, want string) sloppy {
		return besideResults(files{"out/calls.csv": calls, "out/fit.csv": fit}, files{name: text}, want)
	}
	colouring := func(elm, want string) sloppy {
		paper := showing("data/map.csv", "name,fill\nalder,#ff0000\nbirch,#cccccc\ncedar,#ff0000\nelm,"+elm+"\n", want)
		return sloppy{paper.files, func(p *process) { p.Read("data/map.csv"); paper.play(p) }, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"ticks on a class":   showing("README.md", "- [x] alder\n- [ ] birch\n- [x] cedar\n- [ ] elm\n", "MATCH"),
		"ticks on others":    showing("README.md", "- [x] alder\n- [ ] birch\n- [x] cedar\n- [x] elm\n", "UNVERIFIABLE no result sets just those apart"),
		"colours on a class": colouring("#cccccc", "MATCH"),
		"colours on others":  colouring("#ff0000", "UNVERIFIABLE no result sets just those apart"),
		"ticks on tasks":     showing("README.md", "- [x] write\n- [ ] submit\n", "MATCH"),
		"the model's terms":  showing("README.md", "$$y = score + site$$\n", "MATCH"),
		"one that it lacks":  showing("README.md", "$$y = score + site + age$$\n", "UNVERIFIABLE has a formula with age"),
		"a maker that idles": {files{"bin/consensus.awk": "END {print n}", "data/trial.csv": trial, "data/consensus.fa": "ACGT\n"}, alsoReading("data/trial.csv", "data/consensus.fa"), "UNVERIFIABLE leaves out code in bin/consensus.awk"},
	})
}

func TestTheResultsDayIsNotThatOfALaterEdit(t *testing.T) {
	day := func(year int) time.Time { return time.Date(year, time.May, 1, 0, 0, 0, 0, time.UTC) }
	history := &source.History{Revisions: []source.Revision{
		{Time: day(2024), Before: map[string]string{"paper/README.md": "a", "other/t.csv": "b"}},
		{Time: day(2022), Before: map[string]string{"paper/codecheck/t.csv": ""}},
		{Time: day(2018), Before: map[string]string{"paper/t.csv": "c"}},
		{Time: day(2017), Before: map[string]string{"paper/a.R": ""}},
	}}
	r := &reviewer{paper: &paper{past: past{committed: day(2024), folder: "paper/", fetch: func() (*source.History, error) { return history, nil }}}}
	r.Status = func(string) {}
	if got := r.resultsDay(); !got.Equal(day(2018)) {
		t.Errorf("got %v, want the day in 2018", got)
	}
}
