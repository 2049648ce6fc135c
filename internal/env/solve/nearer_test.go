package solve

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/env/lockfile"
)

func specsOf(wants []*want) string {
	var all []string
	for _, w := range wants {
		all = append(all, strings.TrimSpace(w.names[0]+" "+w.spec())+map[bool]string{true: " (index)"}[w.fromIndex])
	}
	return strings.Join(all, "; ")
}

func TestWhatTheFilesSayOfVersions(t *testing.T) {
	const png = "\x89PNG\x00tEXtSoftware\x00Matplotlib version3.3.2, https://matplotlib.org/"
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"a.py": "print('print x')"}, "python >=3"},
		{map[string]string{"a.py": "print 'x'"}, "python <3"},
		{map[string]string{"a.py": "print(f'{x}')", "old.py": "print 'x'"}, "python >=3.6"},
		{map[string]string{"a.py": "import pylab", "a.png": png, "README.md": "Matplotlib: 2.0.2"}, "python >=3; matplotlib-base ==3.3.2"},
		{map[string]string{"a.py": "import pylab", "a.png": png, "requirements.txt": "matplotlib==3.1.0"}, "matplotlib-base ==3.1.0; python >=3"},
		{map[string]string{"a.py": "import numpy, scipy, torch", "README.md": "Python: 3.6.1\r\n| NumPy | v1.13.1 |\nscipy 1.0 or later, torch>=1.0.0"},
			"python 3.6.*; numpy ==1.13.1; scipy; pytorch"},
		{map[string]string{"a.R": "library(lme4)", "a.pdf": "/Producer (R 4.1.2)", "s.html": "R version 3.5.1 (2018-07-02)\n[1] lme4_1.1-19 sf_0.7"},
			"r-base 3.5.*; r-lme4 ==1.1_19"},
		{map[string]string{"a.R": "", "fit.rds": "X\n\x00\x00\x00\x02\x00\x03\x06\x01", "data/old.rds": "X\n\x00\x00\x00\x02\x00\x04\x00\x00"}, "r-base 3.6.*"},
		{map[string]string{"a.R": "", "codecheck/a.pdf": "/Producer (R 4.1.2)"}, "r-base"},
		{map[string]string{"a.py": "import pandas", "Dockerfile": "RUN pip install six \\\n  pandas==1.5.3"}, "python >=3; pandas ==1.5.3"},
		{map[string]string{"main.m": "x = 1;"}, "octave"},
		{map[string]string{"a.py": "import numpy", "poetry.lock": "[[package]]\nname = 'NumPy'\nversion = '1.20.1'\n[[package]]\nname = 'six'\nversion = '1.0.0'"},
			"python >=3; numpy ==1.20.1"},
		{map[string]string{"code/a.py": "import numpy", "code/paper_env.yml": "dependencies: [numpy=1.18]", "code/requirements.txt": "numpy==1.19", "requirements-dev.txt": "black"},
			"numpy 1.18.*; python >=3"},
		{map[string]string{"a.py": "import numpy", "setup/requirements.txt": "numpy==1.19", "pyproject.toml": "[tool.black]"}, "numpy ==1.19; python >=3"},
		{map[string]string{"requirements.txt": "a==1.0; python_version < '3.8'\na==2.0; python_version >= '3.8'"}, "python 3.8.*; a ==2.0"},
		{map[string]string{"pyproject.toml": "[tool.poetry.dependencies]\na = '^0.2.3'\nb = '~1.2.3'\nc = '~1'\nd = '^0.0'"}, "a >=0.2.3,<0.3; b >=1.2.3,<1.3; c >=1,<2; d >=0.0,<0.1"},
		{map[string]string{"a.ipynb": "{}", "requirements.txt": "ipykernel==4.8.0\ntornado==4.5"}, "ipykernel >=4.10; tornado; python >=3; nbconvert >=5.4; jupyter_client >=5.3; jupyter_core >=4.6"},
	} {
		if got := specsOf(surveyFiles(t, c.files).wants); got != c.want {
			t.Errorf("%q: got %s, want %s", c.files, got, c.want)
		}
	}
}

func pythonBuild(daysLater int, version string, depends ...string) release {
	r := builtOn(daysLater, version)
	r.Depends = slices.Concat(depends, []string{"python >=3"})
	return r
}

func TestWhatOnlyJupyterNeedsIsNotPinned(t *testing.T) {
	s := &search{survey: surveyFor(t, Request{Scripts: []string{"a.ipynb"}}, map[string]string{"requirements.txt": "backcall==0.1\njupyter==1.0", "a.ipynb": "{}"}), catalogue: catalogue{
		"backcall": {pythonBuild(0, "0.1")}, "jupyter": {pythonBuild(0, "1.0")}, "ipykernel": {pythonBuild(0, "5", "backcall")},
	}}
	s.prune()
	if got := listed(s.wants); got != "python; nbconvert; ipykernel; jupyter_client; jupyter_core" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyWhatTheScriptsReachIsWanted(t *testing.T) {
	s := &search{survey: surveyFor(t, Request{Scripts: []string{"run/a.py", "a.R"}}, map[string]string{
		"requirements.txt": "numpy==1.0\npylint==2.0\nxlrd", "run/a.py": "import lib\n!pylint lib\n", "lib/__init__.py": "", "lib/io.py": "import pandas",
		"lib/tests/t.py": "import pytest", "other.py": "import torch", "a.R": "source(file.path(d, 'b.R'))", "x/b.R": "library(sf)", "c.R": "library(no)",
	}), catalogue: catalogue{"pandas": {pythonBuild(0, "1", "numpy")}, "numpy": {pythonBuild(0, "1.0")}, "pylint": {pythonBuild(0, "2.0")}, "xlrd": {pythonBuild(0, "1")}}}
	s.prune()
	if got := listed(s.wants); got != "numpy ==1.0; xlrd; python; r-base; pandas; r-sf" {
		t.Errorf("got %s", got)
	}
}

// newestOf locks the newest version of each want that a catalogue had by a day.
func newestOf(c catalogue) func(context.Context, []*want, time.Time) ([]byte, error) {
	return func(_ context.Context, wants []*want, day time.Time) ([]byte, error) {
		lock := "@EXPLICIT\n"
		for _, w := range wants {
			if !w.fromIndex {
				lock += fmt.Sprintf("https://example.org/%s/%s-%s-0.conda#%064d\n", lockfile.Platform(), w.names[0], c.newest(w.names[0], w.spec(), day), 0)
			}
		}
		return []byte(lock), nil
	}
}

func TestALatePackageMovesNoOther(t *testing.T) {
	builds := catalogue{
		"python": {builtOn(0, "3.7.1"), builtOn(500, "3.9.0")}, "pip": {builtOn(0, "1")},
		"pandas": {pythonBuild(0, "0.25.1"), pythonBuild(400, "1.2.0")}, "late": {pythonBuild(900, "3.0")},
	}
	for hasIndex, want := range map[bool]string{
		false: "day 900: python >=3,<3.8; pandas <0.26; late",
		true:  "day 0: python >=3,<3.8; pandas <0.26; late (index); rare (index); pip",
	} {
		s := &search{
			survey: surveyFiles(t, map[string]string{"a.py": "import pandas, late, rare"}), catalogue: builds, hasIndex: hasIndex,
			solve: newestOf(builds), status: func(string) {}, today: firstDay.AddDate(0, 0, 2000),
		}
		_, day, err := s.run(t.Context(), firstDay)
		if got := fmt.Sprintf("day %v: %s", day.Sub(firstDay).Hours()/24, specsOf(s.wants)); got != want || err != nil || hasIndex != (len(s.absent) == 0) {
			t.Errorf("got %s without %q: %v", got, s.absent, err)
		}
	}
}

func TestAnOldPaperGetsTheNearestPythonAndTheLibrariesOfItsDay(t *testing.T) {
	builds := catalogue{
		"python": {builtOn(0, "3.5.1"), builtOn(0, "3.6.1"), builtOn(500, "3.7.0")}, "pip": {builtOn(0, "1")},
		"scipy": {pythonBuild(0, "0.19.0"), pythonBuild(400, "1.5.0")},
	}
	// What the old builds need is gone, or came only much later.
	solve := func(ctx context.Context, wants []*want, day time.Time) ([]byte, error) {
		specs, days := specsOf(wants), day.Sub(firstDay).Hours()/24
		if days < 500 || strings.Contains(specs, "3.5") || strings.Contains(specs, "scipy <") || strings.Contains(specs, "3.6") && days < 1500 || strings.Contains(specs, "<3.7") {
			return nil, &noSolution{explanation: "it needs what the channel lacks"}
		}
		return newestOf(builds)(ctx, wants, day)
	}
	s := &search{
		survey: surveyFiles(t, map[string]string{"runtime.txt": "python-3.5", "a.py": "import scipy"}), catalogue: builds, hasIndex: true,
		solve: solve, status: func(string) {}, today: firstDay.AddDate(0, 0, 2000),
	}
	if _, _, err := s.run(t.Context(), firstDay); err != nil || specsOf(s.wants) != "python 3.6.*; scipy (index); pip" {
		t.Errorf("got %s: %v", specsOf(s.wants), err)
	}
}

func FuzzReadingARepository(f *testing.F) {
	f.Add("R version 3.5.1 (2018-07-02) lme4_1.1-19\nimport a\np_load(b, char = c('d'))", "^1.2")
	f.Fuzz(func(t *testing.T, text, version string) {
		found := records{}
		found.readStamps("a", text)
		found.readList("a", text)
		found.readSavedObject("a", []byte(text))
		s := &survey{reached: map[string]bool{}, remotes: map[string]string{}}
		s.readPython("a.py", text)
		s.readMarkdown("a.Rmd", text)
		s.readR("a.R", text)
		s.addPython("a"+poetryVersion(version), "a")
		for _, w := range s.wants {
			if !constraint().MatchString(w.spec()) || !packageName().MatchString(w.names[0]) {
				t.Errorf("%s would reach the solver", w)
			}
		}
	})
}
