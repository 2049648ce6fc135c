package solve

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/env"
)

func surveyFiles(t *testing.T, files map[string]string, add ...string) *survey {
	return surveyFor(t, Request{Add: add, Recorded: true, AsOf: firstDay}, files)
}

func surveyFor(t *testing.T, r Request, files map[string]string) *survey {
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	r.Dir = dir
	s, err := surveyOf(r)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func listed(wants []*want) string {
	var all []string
	for _, w := range wants {
		all = append(all, w.String())
	}
	return strings.Join(all, "; ")
}

func TestWhatARepositoryAsksFor(t *testing.T) {
	for _, c := range []struct {
		files    map[string]string
		want     string
		unmapped int
	}{
		{map[string]string{
			"environment.yml": "dependencies:\n- python=3.7\n- conda-forge::numpy=1.18.1=py37_0\n- scipy >= 1.4\n- pip:\n  - Torch==1.5.0+cpu\n  - -r more.txt\n  - git+https://example.org/a.git\n",
			"more.txt":        "\ufefftqdm[x]~=4.1 # bars\r\npywin32; sys_platform == 'win32'\r\n-e .\r\n--index-url https://example.org\r\n", "a.py": "import unused",
		}, "python 3.7.*; numpy 1.18.1.*; scipy >=1.4; pytorch ==1.5.0; tqdm ~=4.1; unused", 1},
		{map[string]string{"pyproject.toml": "[project]\nrequires-python = '>=3.9'\ndependencies = ['a_b (>=1,<2)']\n[tool.poetry.dependencies]\nc = '^1.2'\nd = {version = '2.0'}"},
			"python >=3.9; a-b >=1,<2; c >=1.2,<2; d ==2.0", 0},
		{map[string]string{
			"Pipfile":      "[packages]\npandas = '*'\nxlrd = {version = '<2'}\nown = {path = '.', editable = true}\nfar = {git = 'https://example.org/a.git'}\n[requires]\npython_version = '3.8'",
			"Pipfile.lock": `{"default": {"pandas": {"version": "==1.0.4"}, "appnope": {"version": "==0.1.0", "markers": "sys_platform == 'win32'"}}}`,
		}, "pandas ==1.0.4; python 3.8.*; xlrd <2", 1},
		{map[string]string{"environment.yml": "dependencies: [python >=3.7 *_cpython, 'r-base >=4,<5', pip]", "a.py": "# old\rimport numpy\r", "a.R": "# old\rlibrary(sf)"},
			"python >=3.7; r-base >=4,<5; pip; r-sf; numpy", 0},
		{map[string]string{"requirements.txt": "# old\ra==1\r-c other.txt\rb\r", "runtime.txt": "r-2019-04-10", "half.py": "\xff\xfei"}, "a ==1; b", 3},
		{map[string]string{"Pipfile": "[requires]\npython_version = '3.8'", "pyproject.toml": "[project]\nrequires-python = '>=3.9'"}, "python >=3.9", 0},
		{map[string]string{"binder/runtime.txt": "r-4.1-2021-10-01", "binder/install.R": "install.packages(c('MASS', \"sf\"), repos='x')\nremotes::install_github('a/b')"},
			"r-base 4.1.*; r-remotes; r-mass; r-sf; r-b", 0},
		{map[string]string{"renv.lock": `{"R": {"Version": "4.0.2"}, "Packages": {"Matrix": {"Version": "1.2-18"}}}`, "DESCRIPTION": "Depends: R (>= 3.5)\nImports:\n    stats,\n    dplyr (>= 1.0)\nSuggests: no"},
			"r-base 4.0.*; r-matrix ==1.2_18; r-dplyr >=1.0", 0},
		{map[string]string{
			"a.py":        "\"\"\"\nimport prose\n\"\"\"\nimport os, pandas as pd, yaml  # import no\nfrom . import x\nfrom lib.util import y\nif 1:\n  from PIL import Image\npd.read_parquet(f)",
			"lib/util.py": "import urllib2", ".venv/b.py": "import hidden",
		}, "python; pandas; pyyaml; pillow; pyarrow", 0},
		{map[string]string{
			"a.ipynb": `{"metadata": {"language_info": {"name": "python", "version": "3.7.6"}}, "cells": [{"cell_type": "markdown", "source": "import prose"},
				{"cell_type": "code", "source": ["%matplotlib inline\n", "import numpy"]}]}`, "cut.ipynb": "{",
		}, "python 3.7.*; matplotlib-base; numpy; nbconvert; ipykernel; jupyter_client; jupyter_core", 1},
		{map[string]string{
			"a.R":   "library(ggplot2) # library(no)\nrequire('stats'); x <- data.table::fread(f)\npkgs <- c('sf')\nlibrary(p, character.only = TRUE)\npacman::p_load(here)",
			"b.Rmd": "library(prose)\n```{r x}\nlibrary(lme4)\n```\n",
		}, "r-base; r-ggplot2; r-data.table; r-pacman; r-sf; r-here; r-rmarkdown; pandoc; r-lme4", 0},
	} {
		if s := surveyFiles(t, c.files); listed(s.wants) != c.want || len(s.unmapped) != c.unmapped {
			t.Errorf("got %s\nwant %s\nunmapped %q", listed(s.wants), c.want, s.unmapped)
		}
	}
}

// channel answers as a solver would, for a channel that has had each package and constraint from a day on.
type channel map[string]int

var firstDay = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func (c channel) solve(_ context.Context, wants []*want, day time.Time) ([]byte, error) {
	for _, w := range wants {
		if since, ok := c[w.String()]; !ok {
			return nil, &noSolution{absent: w.names[0]}
		} else if day.Before(firstDay.AddDate(0, 0, since)) {
			return nil, &noSolution{explanation: "too new"}
		}
	}
	return []byte(listed(wants)), nil
}

func TestTheNearestSolutionIsTaken(t *testing.T) {
	const never = 1 << 20
	for _, c := range []struct {
		requirements string
		channel      channel
		want         string
		daysLater    int
	}{
		{"a\nb", channel{"a": 0, "b": 1}, "a; b", 1},
		{"a\nb", channel{"a": 777, "b": 0}, "a; b", 777},
		{"a\nprivate", channel{"a": 2000}, "a", 2000},
		{"a==1.2.3\nb-c==2.0", channel{"a 1.2.*": 0, "b_c ==2.0": 0}, "a 1.2.*; b_c ==2.0", 0},
		{"a==1.2.3", channel{"a ==1.2.3": never, "a 1.2.*": never, "a": 3}, "a", 3},
		{"matplotlib", channel{"matplotlib-base": 300, "matplotlib": 0}, "matplotlib", 0},
	} {
		s := &search{survey: surveyFiles(t, map[string]string{"requirements.txt": c.requirements}), solve: c.channel.solve, status: func(string) {}, today: firstDay.AddDate(0, 0, 2000)}
		lock, day, err := s.run(t.Context(), firstDay)
		if string(lock) != c.want || day.Before(firstDay.AddDate(0, 0, c.daysLater)) || day.After(firstDay.AddDate(0, 0, max(30*min(1, c.daysLater), 2*c.daysLater))) || err != nil {
			t.Errorf("%q: got %q on %v, %v", c.requirements, lock, day, err)
		}
	}
	s := &search{survey: surveyFiles(t, nil, "a=1"), solve: channel{"a 1.*": never, "a": 0}.solve, status: func(string) {}, today: firstDay}
	if _, _, err := s.run(t.Context(), firstDay); err == nil || !strings.Contains(err.Error(), "no solution on any date") {
		t.Errorf("a version from --add was loosened: %v", err)
	}
}

func TestAWrappedNameIsReadWhole(t *testing.T) {
	err := refusalIn(&env.Failure{Output: "  ╰─▶ Cannot solve the request because of: No candidates were found for r-\n      data.table *.\n"})
	if refusal, ok := errors.AsType[*noSolution](err); !ok || refusal.absent != "r-data.table" {
		t.Errorf("got %#v", err)
	}
	if isRefusal(refusalIn(&env.Failure{Output: "error sending request"})) {
		t.Error("a network's fault was taken for a refusal")
	}
}
