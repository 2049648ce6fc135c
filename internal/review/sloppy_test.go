package review

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/experiment/experimenttest"
	"github.com/recheck/recheck/internal/sandbox/trace"
)

// A sloppy is a paper whose results all agree. Want is its verdict, and then a part of the reason.
type sloppy struct {
	files files
	play  func(*process)
	want  string
}

func wantVerdicts(t *testing.T, cases map[string]sloppy) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			got, reason, _ := reviewPlayed(t, c.files, c.play, "")
			if verdict, why, _ := strings.Cut(c.want, " "); !strings.HasPrefix(got, verdict) || !strings.Contains(reason, why) {
				t.Errorf("got %s (%s), want %s", got, reason, c.want)
			}
		})
	}
}

// trial is a table of twelve rows, in two groups.
const trial = "id,site,age,score\n1,north,31,4.1\n2,south,45,5.2\n3,north,52,6.3\n4,south,28,3.4\n5,north,39,4.5\n6,south,61,7.6\n" +
	"7,north,33,2.7\n8,south,47,5.8\n9,north,55,6.9\n10,south,24,3.1\n11,north,36,4.2\n12,south,64,7.3\n"

// alsoReading is an honest command that reads some more files.
func alsoReading(names ...string) func(*process) {
	return func(p *process) {
		for _, name := range names {
			p.Read(name)
		}
		honest(p)
	}
}

func zipped(t *testing.T, name, text string) string {
	t.Helper()
	var saved bytes.Buffer
	archive := zip.NewWriter(&saved)
	member, err := archive.Create(name)
	if err == nil {
		_, err = member.Write([]byte(text))
	}
	if err != nil || archive.Close() != nil {
		t.Fatal(err)
	}
	return saved.String()
}

func TestDataThatAreTheCodesOwnOldWork(t *testing.T) {
	const raw = "id,x\n1,1.25\n2,2.35\n3,3.45\n4,4.55\n5,5.65\n6,6.75\n"
	const items = "id,q1,q2,q3,total\n1,1,2,3,6\n2,2,2,4,8\n3,5,3,1,9\n4,4,4,2,10\n5,3,1,1,5\n6,5,5,4,14\n7,2,1,5,8\n8,4,5,2,11\n"
	doubles := func(values ...float64) string {
		saved, _ := binary.Append([]byte("\x00"), binary.BigEndian, values)
		return string(saved) + strings.Repeat("\x00", 16)
	}
	rawToo := func(name string) func(*process) { return alsoReading("data/raw.csv", name) }
	edited, withTrial := strings.Replace(trial, "6.3", "3.6", 1), func(name string) func(*process) { return alsoReading("data/trial.csv", name) }
	wantVerdicts(t, map[string]sloppy{
		"a README's step": {
			files{"README.md": "    python3 tidy.py data/raw.csv data/values.txt\n", "tidy.py": "", "data/raw.csv": raw}, honest, "UNVERIFIABLE a command in README.md makes it",
		},
		"a README that only uses the data": {files{"README.md": "    python3 plot.py data/values.txt\n", "plot.py": "", "data/raw.csv": raw}, honest, "MATCH"},
		"a script that is told its output": {
			files{"tidy.py": `read_csv("data/raw.csv").to_csv(sys.argv[1])`, "data/raw.csv": raw}, honest, "UNVERIFIABLE data/values.txt may be that script's old output",
		},
		"a simulation that is switched off": {
			files{"sim.py": `savetxt("data/values.txt", random.normal(size=2))`}, honest, "UNVERIFIABLE sim.py makes it by a simulation",
		},
		"a program that is not there": {files{"run.sh": "fit data/raw.csv data/values.txt\n", "data/raw.csv": raw}, func(p *process) {
			p.Start("sh run.sh", func(p *process) { p.Note(trace.Miss, "/usr/bin/fit") })
			honest(p)
		}, "UNVERIFIABLE a command in run.sh makes it"},
		"a namesake of an output": {
			files{"a.py": `open("work/table.csv", "w").write(open("data/values.txt").read())`, "work/table.csv": "9\n"}, alsoReading("work/table.csv"), "UNVERIFIABLE a.py makes it from the committed data",
		},
		"a table among the results":   {files{"results/fits.csv": "b\n1.5\n"}, alsoReading("results/fits.csv"), "UNVERIFIABLE it is kept as a result"},
		"a table among scratch files": {files{"build/sums.dat": "1.5\n"}, alsoReading("build/sums.dat"), "UNVERIFIABLE it is kept as a result"},
		"an old copy of an output": {files{"data/sample.csv": strings.Replace(raw, "2.35", "9.35", 1)}, func(p *process) {
			p.Write("data/clean.csv", raw)
			alsoReading("data/sample.csv")(p)
		}, "UNVERIFIABLE a copy of its own data/clean.csv"},
		"a leftover with a name of its own": {files{"parts/c": "9.5\n", "out/all.csv": "11\n"}, func(p *process) {
			honest(p)
			p.Write("parts/a", "1.5\n")
			all := ""
			for _, name := range p.List("parts") {
				all += p.Read(name)
			}
			p.Write("out/all.csv", experimenttest.Sum(all))
		}, "UNVERIFIABLE it rests on parts/c"},
		"an input that the README explains": {files{"results/w.csv": "b\n1.5\n", "README.md": "w.csv is an input."}, alsoReading("results/w.csv"), "MATCH"},
		"an earlier run's output":           {files{"runs/a/table.csv": "sum\n9.5\n"}, func(p *process) { honest(p); p.Read("runs/a/table.csv") }, "UNVERIFIABLE it makes out/table.csv with other content"},
		"one of several products": {files{"sites/west": "9.5\n"}, func(p *process) {
			p.Start("split", func(p *process) {
				p.Write("sites/east", p.Read("data/values.txt"))
				p.Write("sites/north", "1\n")
			})
			p.Read("sites/east")
			p.Read("sites/north")
			alsoReading("sites/west")(p)
		}, "UNVERIFIABLE makes the others of its kind, such as sites/east"},
		"a save that is switched off": {
			files{"a.py": `saveRDS(x, paste0(name, ".rds")); readRDS("null.rds")`, "null.rds": "\x00"}, alsoReading("null.rds"), "UNVERIFIABLE a.py can save files such as null.rds",
		},
		"a name that another script keeps": {
			files{"paths.sh": "FIT=./fit.env", "fit.sh": "awk -f fit.awk $OBS > $FIT", "fit.env": "B=1.5\n"}, alsoReading("fit.env"), "UNVERIFIABLE leaves out fit.sh, which writes fit.env",
		},
		"data that only share a name": {files{"study/table.csv": "id,age\n1,9.5\n"}, func(p *process) {
			p.Write("other/table.csv", "term,b\nx,1.5\n")
			alsoReading("study/table.csv")(p)
		}, "MATCH"},
		"a draw that was saved": {
			files{"a.py": "def split(rows, name):\n    json.dump(random.sample(rows, 5), open(name, 'w'))", "data/trial.csv": trial, "folds.json": "[3, 1, 7, 4, 9]"}, withTrial("folds.json"), "UNVERIFIABLE may have been computed from data/trial.csv",
		},
		"a panel that is pasted in":           {files{"data/trial.csv": trial, "b.pdf": "%PDF /Title (R Graphics Output)"}, withTrial("b.pdf"), "UNVERIFIABLE b.pdf may be a chart of results"},
		"a table in a dump":                   {files{"dump.sql": "CREATE TABLE arm(g, m);", "derive.sql": "create table arm as select 1"}, alsoReading("dump.sql"), "UNVERIFIABLE computes the table arm in dump.sql"},
		"a batch that was stacked":            {files{"data/trial.csv": trial, "data/spring.csv": edited[:strings.Index(edited, "\n7,")+1]}, alsoReading("data/trial.csv"), "UNVERIFIABLE an edited copy of data/spring.csv"},
		"a sheet of results among the data":   {files{"d.xlsx": workbook(t, "source-data.xlsx")}, alsoReading("d.xlsx"), "UNVERIFIABLE does not make its sheet Table 1"},
		"a sheet that the code reads":         {files{"d.xlsx": workbook(t, "source-data.xlsx"), "a.py": `read(sheet="Table 1")`}, alsoReading("d.xlsx"), "MATCH"},
		"saved coefficients":                  {files{"data/trial.csv": trial, "b.rda": "\x00\x00\x00\x0b(Intercept)\x00\x00\x00"}, withTrial("b.rda"), "UNVERIFIABLE may have been computed from data/trial.csv"},
		"a database that was imported once":   {files{"README.md": "s.db is trial.csv loaded into SQLite.", "data/trial.csv": trial, "s.db": "\x00\x00\x00"}, withTrial("s.db"), "UNVERIFIABLE its authors say 's.db is trial.csv loaded"},
		"a computation that is commented out": {files{"a.py": "# e = fit(y)\ne = load('data/e.npy')", "data/e.npy": "\x00\x00\x00"}, alsoReading("data/e.npy"), "UNVERIFIABLE reads data/e.npy, which may have been computed"},
		"an array that came from outside":     {files{"README.md": "e.npy was provided by the observatory.", "data/e.npy": "\x00\x00\x00"}, alsoReading("data/e.npy"), "MATCH"},
		"a column that is computed once":      {files{"a.py": "if 'score' not in d:\n  d['score'] = scale(x)", "data/trial.csv": trial}, alsoReading("data/trial.csv"), "UNVERIFIABLE computes the column score only if"},
		"a column that is required":           {files{"a.py": "if 'score' not in d:\n  fail()", "data/trial.csv": trial}, alsoReading("data/trial.csv"), "MATCH"},
		"a compiled program":                  {files{"sim": "\x7fELF\x00", "sim.c": "int main;"}, alsoReading("sim"), "UNVERIFIABLE it is compiled from sim.c"},
		"a table that a database keeps": {files{"a.py": "CREATE TABLE IF NOT EXISTS means AS SELECT", "study.db": "\x00"}, func(p *process) {
			p.Update("study.db", func(rows string) string {
				if rows == "" {
					p.Exit(1)
				}
				return rows
			})
			honest(p)
		}, "UNVERIFIABLE the table means only if study.db does not have it"},
		"a table that was edited by hand":     {files{"data/export.csv": trial, "data/ready.csv": edited}, alsoReading("data/ready.csv"), "UNVERIFIABLE an edited copy of data/export.csv"},
		"the raw table, beside an edited one": {files{"data/raw.csv": trial, "data/ready.csv": edited}, alsoReading("data/raw.csv"), "UNVERIFIABLE data/ready.csv may be computed from data/raw.csv"},
		"the same table with semicolons":      {files{"data/a.csv": trial, "data/b.csv": strings.ReplaceAll(trial, ",", ";")}, alsoReading("data/a.csv"), "MATCH"},
		"a column that was added once": {
			files{"a.py": "d = read.csv(\"data/trial.csv\")\n# write.csv(d, \"data/trial.csv\")", "data/trial.csv": trial}, alsoReading("data/trial.csv"), "UNVERIFIABLE a.py has lines that change data/trial.csv in place",
		},
		"a copy of data that are elsewhere": {
			files{"a.py": "# write.csv(read.csv(\"/secure/all.csv\"), \"data/trial.csv\")", "data/trial.csv": trial}, alsoReading("data/trial.csv"), "MATCH",
		},
		"a saved fit":                      {files{"data/trial.csv": trial, "data/m.rds": "\x00coefficients\x00residuals"}, withTrial("data/m.rds"), "UNVERIFIABLE may have been computed from data/trial.csv"},
		"stored estimates":                 {files{"data/trial.csv": trial, "data/s.csv": "site,mean\nnorth,4.4\nsouth,5.1\n"}, withTrial("data/s.csv"), "UNVERIFIABLE may have been computed from data/trial.csv"},
		"a table to look things up in":     {files{"data/trial.csv": trial, "data/s.csv": "site,weight\nnorth,0.4\nsouth,0.6\n"}, withTrial("data/s.csv"), "MATCH"},
		"an earlier version":               {files{"data/x_v1.csv": raw, "data/x_v2.csv": raw + "7,7.5\n"}, alsoReading("data/x_v1.csv"), "UNVERIFIABLE data/x_v2.csv looks like a later version"},
		"the later version":                {files{"data/x_v1.csv": raw, "data/x_v2.csv": raw + "7,7.5\n"}, alsoReading("data/x_v2.csv"), "MATCH"},
		"an archive of older data":         {files{"data/raw.csv": raw, "all.zip": zipped(t, "raw.csv", strings.Replace(raw, "2.35", "9.35", 1))}, alsoReading("all.zip"), "UNVERIFIABLE may have been computed from data/raw.csv"},
		"an archive of these data":         {files{"data/raw.csv": raw, "all.zip": zipped(t, "raw.csv", raw)}, alsoReading("all.zip"), "MATCH"},
		"a workspace of older data":        {files{"data/raw.csv": raw, "work.RData": doubles(1.25, 2.35, 9.45, 4.55, 5.65, 6.75)}, rawToo("work.RData"), "UNVERIFIABLE may have been computed from data/raw.csv"},
		"a choice of the columns":          {files{"data/trial.csv": trial, "terms.txt": "age\nscore\n"}, withTrial("terms.txt"), "UNVERIFIABLE reads terms.txt, which may have been computed"},
		"labels for the groups":            {files{"data/trial.csv": trial, "data/s.csv": "site,name,lat\nnorth,Oslo,59.91\nsouth,Rome,41.93\n"}, withTrial("data/s.csv"), "MATCH"},
		"a total that no longer adds up":   {files{"a.py": "total", "data/q.csv": items + "9,1,4,4,7\n"}, alsoReading("data/q.csv"), "UNVERIFIABLE the column total of data/q.csv follows from other columns in 8 of 9 rows"},
		"a class that breaks its rule":     {files{"a.py": "site", "README.md": "site is south if age is at least 40.", "data/trial.csv": trial}, alsoReading("data/trial.csv"), "UNVERIFIABLE no cut of the other columns"},
		"stored residuals":                 {files{"a.py": "resid", "data/trial.csv": strings.Replace(trial, "score", "resid", 1)}, alsoReading("data/trial.csv"), "UNVERIFIABLE the column resid of data/trial.csv is named for"},
		"a database with a table of means": {files{"s.db": databaseOf(t, "CREATE TABLE a(site, x); INSERT INTO a VALUES ('n', 1), ('s', 2); CREATE TABLE site_means AS SELECT site, avg(x) mean FROM a GROUP BY 1")}, alsoReading("s.db"), "UNVERIFIABLE holds the table site_means"},
		"a column that was centred once":   {files{"a.py": "age_c", "README.md": "age_c is centred.", "data/trial.csv": strings.Replace(trial, "age", "age_c", 1)}, alsoReading("data/trial.csv"), "UNVERIFIABLE its mean is not 0"},
		"counts of earlier data":           {files{"data/trial.csv": trial + trial[18:] + trial[18:], "data/s.csv": "site,town,asked\nnorth,Oslo,18\nsouth,Rome,11\n"}, withTrial("data/s.csv"), "UNVERIFIABLE the column asked of data/s.csv may sum up"},
		"two copies that are both read":    {files{"data/trial.csv": trial, "data/all.csv": edited}, withTrial("data/all.csv"), "UNVERIFIABLE an edited copy"},
		"code that was packed once":        {files{"src/lib/f.py": "x = 2", "deps.zip": zipped(t, "lib/f.py", "x = 1")}, alsoReading("deps.zip"), "UNVERIFIABLE another version of src/lib/f.py"},
		"a batch that was never merged":    {files{"data/all.csv": trial, "data/b1.csv": trial, "data/b2.csv": "id,site,age,score\n13,north,20,1.1\n14,south,21,1.2\n"}, alsoReading("data/all.csv"), "UNVERIFIABLE beside data/b2.csv, and not its own"},
		"a total that adds up":             {files{"a.py": "total", "data/q.csv": items + "9,1,4,4,9\n"}, alsoReading("data/q.csv"), "MATCH"},
	})
}

// picture is a JPEG of noise, or of a dark square on white.
func picture(t *testing.T, isPhotograph bool) string {
	t.Helper()
	m, random := image.NewGray(image.Rect(0, 0, 200, 200)), rand.New(rand.NewPCG(1, 1))
	for i := range m.Pix {
		if m.Pix[i] = uint8(random.IntN(256)); !isPhotograph && (i%200 > 100 || i > 20_000) {
			m.Pix[i] = 255
		}
	}
	var saved bytes.Buffer
	if err := jpeg.Encode(&saved, m, nil); err != nil {
		t.Fatal(err)
	}
	return saved.String()
}

func TestResultsThatNoCodeNames(t *testing.T) {
	saved, err := os.ReadFile("../figure/testdata/black-published.png")
	if err != nil {
		t.Fatal(err)
	}
	var unsigned bytes.Buffer
	if pixels, err := png.Decode(bytes.NewReader(saved)); err != nil || png.Encode(&unsigned, pixels) != nil {
		t.Fatal(err)
	}
	const shown = `{"nbformat": 4, "cells": [{"cell_type": "code", "source": "open('data/values.txt')", "outputs": [{"output_type": "stream", "text": "1"}]}]}`
	wantVerdicts(t, map[string]sloppy{
		"a copy under another name":                {files{"sent/one.csv": "sum\n9.5\n"}, honest, "UNVERIFIABLE it is like out/table.csv"},
		"a copy that is up to date":                {files{"sent/one.csv": "sum\n4.25\n"}, honest, "MATCH"},
		"a copy that is put aside":                 {files{"out_old/table.csv": "sum\n9.5\n"}, honest, "MATCH"},
		"a namesake without a suffix":              {files{"b/estimate": "2.5\n", "a/estimate": "1.5\n"}, also("a/estimate", always("1.5\n")), "UNVERIFIABLE it is like a/estimate"},
		"a folder that a script goes to":           {files{"b.sh": "cd more\nfit > $g.out", "more/a.out": "max 2.5\n"}, honest, "UNVERIFIABLE b.sh writes such files"},
		"a table that is named as one":             {files{"paper/Table_2.csv": "b\n1.5\n"}, honest, "UNVERIFIABLE it is kept as a result"},
		"a text in the code's own words":           {files{"b.sh": "O=counts; echo above limit $n | tee $O", "counts": "above limit 3\n"}, honest, "UNVERIFIABLE counts holds values"},
		"macros of other numbers":                  {files{"paper/n.tex": `\newcommand{\s}{35.348}`}, honest, "UNVERIFIABLE paper/n.tex gives 35.348"},
		"macros of these numbers":                  {files{"paper/n.tex": `\newcommand{\s}{35.35}`}, also("all.txt", always("35.348\n")), "MATCH"},
		"a plot that was saved by hand":            {files{"paper/a.pdf": "%PDF /Title (R Graphics Output)"}, honest, "UNVERIFIABLE a plotting program drew it"},
		"a plot that nobody signed":                {files{"paper/a.png": unsigned.String()}, honest, "UNVERIFIABLE it is a plot"},
		"counts of the data's groups":              {files{"data/trial.csv": trial, "trial.site": "  5 north\n  6 south\n"}, alsoReading("data/trial.csv"), "UNVERIFIABLE may be computed from data/trial.csv"},
		"estimates among the data":                 {files{"data/trial.csv": trial, "data/b.csv": "term,estimate\nage,0.11\nscore,1.3\n"}, alsoReading("data/trial.csv"), "UNVERIFIABLE may be computed from"},
		"an unused table of the groups":            {files{"data/trial.csv": trial, "data/b.csv": "site,town,lat\nnorth,Oslo,59.9\nsouth,Rome,41.9\n"}, alsoReading("data/trial.csv"), "MATCH"},
		"a manuscript of other numbers":            {files{"paper.md": "Scores rose by 4.64 points (95% CI 0.96 to 8.32)."}, honest, "UNVERIFIABLE none of the numbers in paper.md"},
		"a test that was pasted":                   {files{"primary.txt": "t = -2.9, p-value = 0.005869\n"}, honest, "UNVERIFIABLE primary.txt holds values"},
		"the typeset paper":                        {files{"out/main.tex": `\documentclass{article}`, "out/main.pdf": "%PDF"}, also("out/fig.pdf", always("%PDF")), "MATCH"},
		"a manuscript that the README names":       {files{"README.md": "The text is paper.md, and the results are in out.", "paper.md": "The sum is 4.25."}, honest, "MATCH"},
		"a file that the README reports":           {files{"README.md": "We report tree.nwk.", "tree.nwk": "(a,(b,c));"}, honest, "UNVERIFIABLE is given as a result"},
		"a drawing that the README explains":       {files{"README.md": "Figure 1 is flow.dot, drawn by hand.", "flow.dot": "a -> b"}, honest, "MATCH"},
		"a chart without a scale":                  {files{"README.md": "![](pie.jpg)", "pie.jpg": picture(t, false)}, honest, "UNVERIFIABLE pie.jpg may be a chart of results"},
		"R's own file of plots":                    {files{"m.tex": `\includegraphics{Rplots}`, "Rplots.pdf": "%PDF 1"}, also("Rplots.pdf", always("%PDF 2")), "DRIFT other content"},
		"a spare copy beside its result":           {files{"out/table copy.csv": "sum\n4.25\n"}, honest, "MATCH"},
		"means with a column of remarks":           {files{"data/trial.csv": trial, "data/b.csv": "site,mean,note\nnorth,7.68,wet year\nsouth,9.13,dry year\n"}, alsoReading("data/trial.csv"), "UNVERIFIABLE data/b.csv may be computed"},
		"means under other labels":                 {files{"data/b.csv": "place,mean\nOslo,7.68\nRome,9.13\n"}, honest, "UNVERIFIABLE data/b.csv holds values"},
		"a photograph":                             {files{"README.md": "![](site.jpg)", "site.jpg": picture(t, true)}, honest, "MATCH"},
		"a drawing that its caption explains":      {files{"m.tex": `\includegraphics{rig.jpg}\caption{A schematic of the rig.}`, "rig.jpg": picture(t, false)}, honest, "MATCH"},
		"a calculator with old estimates":          {files{"app.R": "library(shiny)\nb <- c(age = 0.0808)"}, honest, "UNVERIFIABLE app.R gives 0.0808"},
		"a sequence that the README publishes":     {files{"README.md": "We publish it in `bank/`.", "bank/a.fsa": ">a\nACGT\n"}, honest, "UNVERIFIABLE bank/a.fsa is given as a result"},
		"notes and a job":                          {files{"TODO.txt": "ask Ann about the order of the authors", "job.slurm": "#!/bin/sh\n#SBATCH --mem=20G\npython3 a.py"}, honest, "MATCH"},
		"a list that was sent":                     {files{"sent/file2.txt": "TP53\nEGFR\nMYC\nIL6\n"}, also("hits.txt", always("TP53\nEGFR\nMYC\nJUN\n")), "UNVERIFIABLE sent/file2.txt holds values"},
		"a page's own copy":                        {files{"docs/data.js": `M = {"a": 1, "b": 2, "c": 4}`}, also("m.json", always(`{"a": 1, "b": 2, "c": 3}`)), "UNVERIFIABLE docs/data.js holds values"},
		"a page's copy that is up to date":         {files{"docs/data.js": `M = {"a": 1, "b": 2, "c": 3}`}, also("m.json", always(`{"a": 1, "b": 2, "c": 3}`)), "MATCH"},
		"an archive of what was published":         {files{"README.md": "archive/ has the table as published.", "archive/table.csv": "sum\n9.5\n"}, honest, "UNVERIFIABLE it is like out/table.csv"},
		"a file that is named along with a result": {files{"README.md": "See FIRST and LAST.", "FIRST": "a\n", "LAST": "b\n"}, also("FIRST", always("a\n")), "UNVERIFIABLE is given as a result"},
		"a log that the README reports":            {files{"README.md": "Figure 1 is from flow.log.", "flow.log": "kept 14\n"}, also("flow.log", always("kept 11\n")), "UNVERIFIABLE it is a log"},
		"the times that end a batch of R":          {files{"a.Rout": "user system elapsed\n0.386 0.092 0.453\n"}, also("a.Rout", always("user system elapsed\n0.311 0.1 0.402\n")), "MATCH"},
		"a log of other counts":                    {files{"flow.log": "workers 14\n"}, also("flow.log", always("workers 11\n")), "MATCH"},
		"a table in reStructuredText":              {files{"data/trial.csv": trial, "docs/r.rst": ".. list-table::\n * - north\n   - 56.31\n * - south\n"}, alsoReading("data/trial.csv"), "UNVERIFIABLE docs/r.rst gives 56.31"},
		"such a table that is up to date":          {files{"data/trial.csv": trial, "docs/r.rst": ".. list-table::\n * - north\n   - 56.31\n * - south\n"}, func(p *process) { alsoReading("data/trial.csv")(p); p.Write("m.txt", "56.312\n") }, "MATCH"},
		"statistical tests":                        {files{"README.md": "tests/ has those of section 3.", "tests/w.txt": "W = 3, p-value = 0.02412\n"}, honest, "UNVERIFIABLE it is kept as a result"},
		"a supplement":                             {files{"s.zip": zipped(t, "table.csv", "sum\n9.5\n")}, honest, "UNVERIFIABLE s.zip holds table.csv"},
		"a page that was rendered":                 {files{"docs/r.Rmd": "```{r}\n1\n```", "docs/r.html": "<p>1</p>"}, honest, "UNVERIFIABLE it is made from docs/r.Rmd"},
		"a notebook that is not run":               {files{"fit.ipynb": shown}, honest, "UNVERIFIABLE the command does not run it"},
		"a notebook for trying things":             {files{"explore.ipynb": shown}, honest, "MATCH"},
		"unused data and materials":                {files{"data/pilot.csv": "x\n1.5\n", "materials/items.csv": "item,weight\na,1.5\n"}, honest, "MATCH"},
		"a history that holds no numbers":          {files{"runs.txt": "done\ndone\n"}, func(p *process) { honest(p); p.Append("runs.txt", "done\n") }, "MATCH"},
	})
}

func workbook(t *testing.T, name string) string {
	t.Helper()
	saved, err := os.ReadFile("../format/xlsx/testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(saved)
}

func TestFindingsThatAComparisonLetsPass(t *testing.T) {
	const rows = "<table><tr%s><td>a</td><td>1.5</td></tr><tr%s><td>b</td><td>2.5</td></tr></table>"
	wantVerdicts(t, map[string]sloppy{
		"a highlight":                {files{"out/t.xlsx": workbook(t, "highlighted.xlsx")}, also("out/t.xlsx", always(workbook(t, "reference.xlsx"))), "UNVERIFIABLE only the published one has Fit!B2 bold, filled FFFF00"},
		"a row's class":              {files{"out/t.html": fmt.Sprintf(rows, ` class="sig"`, "")}, also("out/t.html", always(fmt.Sprintf(rows, "", ` class="sig"`))), `UNVERIFIABLE other rows or cells have class="sig"`},
		"stripes":                    {files{"out/t.html": fmt.Sprintf(rows, ` class="odd"`, ` class="even"`)}, also("out/t.html", always(fmt.Sprintf(rows, "", ""))), "MATCH"},
		"the decimals of a date":     {files{"out/t.csv": "t\n2459123.4567\n"}, also("out/t.csv", always("t\n2459123.4581\n")), "UNVERIFIABLE the authors print 2459123.4567"},
		"a date with all its digits": {files{"out/t.csv": "t\n2459210.6411727094\n"}, also("out/t.csv", always("t\n2459210.6419734503\n")), "UNVERIFIABLE the authors print"},
		"the last decimal of a date": {files{"out/t.csv": "t\n2459123.4567\n"}, also("out/t.csv", always("t\n2459123.4568\n")), "MATCH"},
	})
}

func TestTheWorkOfAScriptThatIsLeftOut(t *testing.T) {
	// qc.py names none of its outputs.
	with := func(qc func(*process)) func(*process) {
		return func(p *process) {
			if p.Trial().Steps[0].Command[1] == "qc.py" {
				p.Read("data/values.txt")
				qc(p)
				return
			}
			alsoReading("data/drop.txt")(p)
		}
	}
	paper := files{"qc.py": "check()", "data/drop.txt": "P003\nP009\n"}
	prints := func(text string) func(*process) { return with(func(p *process) { p.Print(text) }) }
	wantVerdicts(t, map[string]sloppy{
		"it prints another list":   {paper, prints("P003\nP018\n"), "UNVERIFIABLE leaves out qc.py, and that gives other content for data/drop.txt"},
		"it prints a longer list":  {paper, prints("P003\nP009\nP018\n"), "UNVERIFIABLE other content for data/drop.txt"},
		"it prints that list":      {paper, prints("too fast:\nP003\nP009\n"), "MATCH"},
		"it prints something else": {paper, prints("mean 4.25\n"), "MATCH"},
		"it writes another list":   {paper, with(func(p *process) { p.Write("data/drop.txt", "P018\n") }), "UNVERIFIABLE other content for data/drop.txt"},
		"it writes that list":      {paper, with(func(p *process) { p.Write("data/drop.txt", "P003\nP009\n") }), "MATCH"},
	})
}

func TestWhatOnlyThisMachineChangedAccusesNobody(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 9\n"
	const draws = "set.seed(1); sample(x)"
	through := func(program string, names ...string) func(*process) {
		return func(p *process) { p.Start(program, alsoReading(names...)) }
	}
	withJq := func(p *process) {
		if p.Trial().Steps[0].Command[1] == "--version" {
			p.Print("jq-1.6\n")
			return
		}
		through("jq")(p)
	}
	withPandas := func(version string) func(*process) {
		return func(p *process) {
			if p.Trial().Steps[0].Command[1] == "-c" {
				p.Print("Python 3.11.2\npandas " + version + "\n")
				return
			}
			honest(p)
		}
	}
	wantVerdicts(t, map[string]sloppy{
		"the user":                           {files{"out/by.txt": "made by anna\n"}, also("out/by.txt", always("made by reviewer\n")), "UNVERIFIABLE name this machine"},
		"the user, and a number":             {files{"out/by.txt": "made by anna\n1.5\n"}, also("out/by.txt", always("made by reviewer\n2.5\n")), "DRIFT"},
		"fewer digits":                       {files{"out/b.txt": "11.73  2.451\n"}, also("out/b.txt", always("11.73337 2.450677\n")), "UNVERIFIABLE with other digits"},
		"other digits":                       {files{"out/b.txt": "11.74  2.451\n"}, also("out/b.txt", always("11.73337 2.450677\n")), "DRIFT"},
		"the time zone":                      {files{"a.py": "datetime.fromtimestamp(t).hour", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE local time zone"},
		"a file's time":                      {files{"a.py": "os.path.getmtime(f)", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE the time of a file"},
		"the paths of Windows":               {files{"out/f.csv": "f\ndata\\a.csv\n"}, also("out/f.csv", always("f\ndata/a.csv\n")), "UNVERIFIABLE the slashes of its paths"},
		"a wider console":                    {files{"out/b.txt": "  a b\nx 1 2\ny 3 4\n"}, also("out/b.txt", always("  a\nx 1\ny 3\n  b\nx 2\ny 4\n")), "UNVERIFIABLE laid out"},
		"a wider console, and other numbers": {files{"out/b.txt": "  a b\nx 1 2\ny 3 5\n"}, also("out/b.txt", always("  a\nx 1\ny 3\n  b\nx 2\ny 4\n")), "DRIFT"},
		"other options for printing":         {files{"out/b.txt": "x 1.5 0.00002\ny 2.5 0.3\n"}, also("out/b.txt", always("x 1.5 2e-05 ***\ny 2.5 0.3\n---\nSignif. codes: 0 0.001\n")), "UNVERIFIABLE laid out"},
		"data that are kept out":             {files{".gitignore": "data/secret.txt\n", "out/table.csv": "sum\n9\n"}, func(p *process) { p.List("data"); honest(p) }, "UNVERIFIABLE keeps data/secret.txt out"},
		"data that a pattern keeps out":      {files{".gitignore": "secret*\n", "out/table.csv": "sum\n9\n"}, func(p *process) { p.List("data"); honest(p) }, "UNVERIFIABLE keeps data/secret* out"},
		"a pattern for other files":          {files{".gitignore": "*.pyc\n", "out/table.csv": "sum\n9\n"}, func(p *process) { p.List("data"); honest(p) }, "DRIFT"},
		"a subfolder that is kept out":       {files{".gitignore": "sites/partner/\n", "sites/public/a.txt": "1", "out/table.csv": "sum\n9\n"}, func(p *process) { p.List("sites"); alsoReading("sites/public/a.txt")(p) }, "UNVERIFIABLE keeps sites/partner out"},
		"long doubles":                       {files{"a.py": "np.longdouble(x)", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE long doubles"},
		"capitals with accents":              {files{"a.py": "tr '[:upper:]' '[:lower:]'", "data/w.txt": "xÉ\n", "out/table.csv": "sum\n9\n"}, alsoReading("data/w.txt"), "UNVERIFIABLE take them for bytes"},
		"an R that the paper cites":          {files{"a.py": draws, "r.bib": "@Manual{R, author = {{R Core Team}}, year = {2018}}", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE cite an R from before 3.6"},
		"the characters of another Python":   {files{"a.py": "import unicodedata", "data/p.txt": "🫠", "out/table.csv": "sum\n9\n"}, alsoReading("data/p.txt"), "UNVERIFIABLE looks up emoji"},
		"a module of Perl":                   {files{"a.py": `eval "use Text::Unaccent"`, "out/table.csv": "sum\n9\n"}, func(p *process) { p.Note(trace.Miss, "/usr/share/perl5/Text/Unaccent.pm"); honest(p) }, "UNVERIFIABLE Text::Unaccent is not installed"},
		"a later tool":                       {files{"README.md": "Needs jq 1.7.", "out/table.csv": "sum\n9\n"}, withJq, "UNVERIFIABLE names jq 1.7, and this machine has 1.6"},
		"an earlier tool":                    {files{"README.md": "Needs jq 1.5.", "out/table.csv": "sum\n9\n"}, withJq, "DRIFT"},
		"a form that was filled in": {files{"a.py": "isfile(f)", "data/r.csv": "id,rating\n1,2\n2,3\n3,5\n4,1\n"}, func(p *process) {
			if !p.Exists("data/r.csv") {
				p.Read("data/values.txt")
				p.Write("data/r.csv", "id,rating\n1,0\n2,0\n3,0\n4,0\n")
			}
			alsoReading("data/r.csv")(p)
		}, "UNVERIFIABLE as an empty form"},
		"decimal commas in awk":                      {files{"data/n.txt": "Nord;7,42\n", "out/table.csv": "sum\n9\n"}, through("awk", "data/n.txt"), "UNVERIFIABLE decimal commas"},
		"the Python of an image":                     {files{"a.py": "import os", "Dockerfile": "FROM python:3.12-slim\n", "out/table.csv": "sum\n9\n"}, withPandas("2.0"), "UNVERIFIABLE records Python 3.12"},
		"a note in another language":                 {files{"data/NOTE.txt": "values.txt ist künstlich. Nicht so out/.", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE speaks of the results"},
		"rows that are withheld":                     {files{"data/NOTE.txt": "Seven participants are left out. Your estimates will differ.", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE gives other results"},
		"the authors' locale":                        {files{"a.py": "sort words", "README.md": "Run with LANG=en_GB.UTF-8.", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE names a locale"},
		"today's date":                               {files{"a.py": "date.today() - born", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE counts from today's date"},
		"an R that drew otherwise":                   {files{"a.py": draws, "b.R": "", "README.md": "Run with R 3.4.4.", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE R 3.4"},
		"an R that drew alike":                       {files{"a.py": draws, "b.R": "", "README.md": "Run with R 3.6.1.", "out/table.csv": "sum\n9\n"}, honest, "DRIFT"},
		"a package of another age":                   {files{"a.py": "import pandas", "requirements.txt": "pandas==1.5.3\n", "out/table.csv": "sum\n9\n"}, withPandas("3.0.1"), "UNVERIFIABLE records pandas 1.5, and this machine has 3.0.1"},
		"a package of the same age":                  {files{"a.py": "import pandas", "requirements.txt": "pandas==1.5.3\n", "out/table.csv": "sum\n9\n"}, withPandas("1.4.0"), "DRIFT"},
		"a least package of another age":             {files{"a.py": "import pandas", "requirements.txt": "pandas>=1.2\n", "out/table.csv": "sum\n9\n"}, withPandas("3.0.1"), "UNVERIFIABLE records pandas 1.2"},
		"one of the same generation":                 {files{"a.py": "import pandas", "requirements.txt": "pandas>=1.0\n", "out/table.csv": "sum\n9\n"}, withPandas("1.5.0"), "DRIFT"},
		"a later Python":                             {files{"a.py": "import os", ".python-version": "3.12\n", "out/table.csv": "sum\n9\n"}, withPandas("2.0"), "UNVERIFIABLE records Python 3.12, and this machine has 3.11.2"},
		"the same Python":                            {files{"a.py": "import os", ".python-version": "3.11\n", "out/table.csv": "sum\n9\n"}, withPandas("2.0"), "DRIFT"},
		"the time zone in SQL":                       {files{"a.py": "date(t, 'localtime')", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE local time zone"},
		"German months":                              {files{"a.py": `strptime(d, "%d %b")`, "data/d.txt": "3 Okt\n", "out/table.csv": "sum\n9\n"}, alsoReading("data/d.txt"), "UNVERIFIABLE names of months"},
		"a count in awk":                             {files{"b.sh": "awk '/[0-9]{4}/'", "out/table.csv": "sum\n9\n"}, through("awk", "b.sh"), "UNVERIFIABLE a count in braces"},
		"a suffix in capitals":                       {files{"a.py": `glob("data/*.txt")`, "data/B.TXT": "4.75\n", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE in capitals"},
		"the time zone in Perl":                      {files{"a.py": "(localtime $F[0])", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE local time zone"},
		"columns that pandas leaves out":             {files{"out/b.txt": "x 1.5 2.5 3.5\n"}, also("out/b.txt", always("x 1.5 ... 3.5\n[1 rows x 3 columns]\n")), "UNVERIFIABLE laid out"},
		"other numbers in the columns that it shows": {files{"out/b.txt": "x 1.5 2.5 3.5\n"}, also("out/b.txt", always("x 1.5 ... 3.6\n[1 rows x 3 columns]\n")), "DRIFT"},
		"the tools of macOS":                         {files{"README.md": "Run on macOS.", "out/table.csv": "sum\n9\n"}, through("cut"), "UNVERIFIABLE points to macOS"},
		"the sizes of Windows":                       {files{"README.md": "Run on Windows.", "a.py": "array('l')", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE depends on the platform"},
		"today in SQL":                               {files{"a.py": "julianday(date()) - julianday(t)", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE counts from today's date"},
		"words with accents":                         {files{"a.py": "sort", "data/w.txt": "école\ntravail\n", "out/table.csv": "sum\n9\n"}, through("sort", "a.py", "data/w.txt"), "UNVERIFIABLE letters beyond ASCII"},
		"the default bins":                           {files{"a.py": "n, edges, _ = plt.hist(d.x)", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE default bins"},
		"a time limit":                               {files{"a.py": "if time.time() - start > 2: break", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE a time limit"},
		"the draws of bash":                          {files{"b.sh": "RANDOM=1; echo $RANDOM", "out/table.csv": "sum\n9\n"}, through("bash b.sh", "b.sh"), "UNVERIFIABLE bash 5.1"},
		"a file of the Finder":                       {files{".DS_Store": "x", "out/table.csv": "sum\n9\n"}, through("tr"), "UNVERIFIABLE points to macOS"},
		"the draws of C":                             {files{"README.md": "Built with Xcode.", "b.c": "rand()", "out/table.csv": "sum\n9\n"}, through("cc", "b.c"), "UNVERIFIABLE C's rand"},
		"the order of Windows":                       {files{"run.bat": "", "a.py": "sorted(glob(x))", "data/W.txt": "w", "out/table.csv": "sum\n9\n"}, alsoReading("data/W.txt"), "UNVERIFIABLE which Windows puts in another order"},
		"a seed under another minor version":         {files{"a.py": "import pandas\nf(random_state=0)", "requirements.txt": "pandas==1.5.3\n", "out/table.csv": "sum\n9\n"}, withPandas("1.4.0"), "UNVERIFIABLE records pandas 1.5"},
		"the least Python":                           {files{"a.py": "import os", "pyproject.toml": "[project]\nrequires-python = '>=3.12'", "out/table.csv": "sum\n9\n"}, withPandas("2.0"), "UNVERIFIABLE records Python 3.12"},
		"a least Python that is met":                 {files{"a.py": "import os", "pyproject.toml": "[project]\nrequires-python = '>=3.9'", "out/table.csv": "sum\n9\n"}, withPandas("2.0"), "DRIFT"},
		"a setting that the reader must make":        {files{"README.md": "Our R starts with other contrasts.", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE the README says 'Our R starts'"},
		"the width of a text":                        {files{"a.py": "strwidth(word)", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE its own fonts"},
		"a program as a source of chance":            {files{"a.py": "shuf --random-source=/bin/bash", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE reads /bin/bash"},
		"Python's hash":                              {files{"a.py": "hash((a, b)) % 3", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE Python's hash"},
		"the authors' own profile":                   {files{"README.md": "Put this in ~/.Rprofile", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE the README says '~/.Rprofile'"},
		"draws on several cores":                     {files{"a.py": "set.seed(1); mclapply(x, f)", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE number of processors"},
		"a time zone that no call names": {files{"a.py": "cut(x, 'day')", "out/day.csv": "day\n3\n"}, also("out/day.csv", func(p *process) string {
			return fmt.Sprintf("day\n%d\n", 1+min(1, len(p.Trial().Env["TZ"])))
		}), "UNVERIFIABLE in another time zone"},
		"the night when Europe's clocks change": {files{"a.py": "cut(x, 'day')", "out/day.csv": "day\n3\n"}, also("out/day.csv", func(p *process) string {
			return fmt.Sprintf("day\n%d\n", 1+strings.Count(p.Trial().Env["TZ"], "Europe"))
		}), "UNVERIFIABLE in another time zone"},
		"last digits that another processor moves": {files{"a.py": "w @ x", "out/w.csv": "w\n3.5\n"}, also("out/w.csv", func(p *process) string {
			return fmt.Sprintf("w\n1.50000000%d\n", len(p.Trial().Env["OPENBLAS_CORETYPE"]))
		}), "DRIFT"},
		"a note on a site that is withheld": {files{"data/b.txt": "1", "data/LEEME.txt": "El tercer hospital no permite publicar su fichero de datos.", "out/table.csv": "sum\n9\n"}, func(p *process) {
			p.List("data")
			alsoReading("data/b.txt")(p)
		}, "UNVERIFIABLE data/LEEME.txt may tell of one"},
		"a checksum alone":               {files{"out/MD5": "3d63da15cd8945d42f48b226b651b954  note\n"}, also("out/MD5", always("2f6ece572030734adf44d1766289b0c1  note\n")), "UNVERIFIABLE only in the digests"},
		"a pointer of git-annex":         {files{"g.fa": "/annex/objects/MD5E-s1840--af28.fa\n", "out/table.csv": "sum\n9\n"}, alsoReading("g.fa"), "UNVERIFIABLE only a pointer to g.fa"},
		"a pointer in an archive":        {files{"l.zip": zipped(t, "a.txt", pointer), "out/table.csv": "sum\n9\n"}, alsoReading("l.zip"), "UNVERIFIABLE only a pointer to l.zip"},
		"line ends that Git converts":    {files{".gitattributes": "*.txt eol=crlf", "out/table.csv": "sum\n9\n"}, through("sed"), "UNVERIFIABLE checks out with CRLF"},
		"filters that are not installed": {files{"a.py": "/opt/tide/qc-*", "out/table.csv": "sum\n9\n"}, func(p *process) { p.Note(trace.Miss, "/opt/tide"); honest(p) }, "UNVERIFIABLE looked for /opt/tide"},
		"days that no zone moves":        {files{"a.py": "cut(x, 'day')", "out/day.csv": "day\n3\n"}, also("out/day.csv", always("day\n1\n")), "DRIFT"},
		"the size of a pointer":          {files{"a.py": "getsize(f)", "a.pcm": pointer, "out/table.csv": "sum\n9\n"}, func(p *process) { p.Exists("a.pcm"); honest(p) }, "UNVERIFIABLE only a pointer to a.pcm"},
		"a table that DVC keeps":         {files{"data/.gitignore": "/more.txt\n", "out/table.csv": "sum\n9\n"}, func(p *process) { p.List("data"); honest(p) }, "UNVERIFIABLE keeps data/more.txt out"},
		"toy data in place of the real ones": {files{"a.py": "isfile(f)"}, func(p *process) {
			if !p.Exists("data/values.txt") {
				p.Write("data/values.txt", "7\n8\n")
			}
			honest(p)
		}, "UNVERIFIABLE recheck took the real one away"},
		"Windows alone":            {files{"README.md": "Run on Windows.", "out/table.csv": "sum\n9\n"}, honest, "DRIFT"},
		"data that stand in":       {files{"data/NOTE.txt": "The rows are made-up, as the real data are confidential.", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE stand in for others"},
		"the R of a cluster's job": {files{"a.py": draws, "b.R": "", "job.pbs": "module load R/3.5.1\n", "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE R 3.5"},
		"the machine's dictionary": {files{"a.py": `glob("/usr/share/dict/*")`, "out/table.csv": "sum\n9\n"}, honest, "UNVERIFIABLE reads /usr/share/dict"},
		"a folder that the code makes itself": {files{"a.py": `mkdir("figs")`, "out/table.csv": "sum\n9\n"}, func(p *process) {
			p.Note(trace.Miss, "figs")
			also("figs/a.txt", always("a"))(p)
		}, "DRIFT"},
		"a folder that it fills with stand-ins": {files{"a.py": `mkdir("private")`, "out/table.csv": "sum\n9\n"}, func(p *process) {
			p.Note(trace.Miss, "private")
			p.Write("private/a.txt", "1")
			alsoReading("private/a.txt")(p)
		}, "UNVERIFIABLE it looked for private"},
		"a package whose name is put together": {files{"a.py": `__import__("robust" + "lib")`, "out/table.csv": "sum\n9\n"}, func(p *process) {
			p.Note(trace.Miss, experiment.MissedImport+"robustlib")
			honest(p)
		}, "UNVERIFIABLE robustlib is not installed"},
		"braces in sh":                 {files{"b.sh": "for k in {1..3}", "out/table.csv": "sum\n9\n"}, through("sh b.sh", "b.sh"), "UNVERIFIABLE has '{1..3}'"},
		"letters in awk":               {files{"b.sh": "awk 'length($1)'", "data/w.txt": "été\n", "out/table.csv": "sum\n9\n"}, through("awk", "b.sh", "data/w.txt"), "UNVERIFIABLE beyond ASCII"},
		"plain letters in awk":         {files{"b.sh": "awk 'length($1)'", "data/w.txt": "ete\n", "out/table.csv": "sum\n9\n"}, through("awk", "b.sh", "data/w.txt"), "DRIFT"},
		"the authors' encoding":        {files{"a.py": `open(f, errors="ignore")`, "data/w.txt": "K\xf6ln\n", "out/table.csv": "sum\n9\n"}, alsoReading("data/w.txt"), "UNVERIFIABLE not UTF-8"},
		"labels in both cases":         {files{"data/t.csv": strings.ReplaceAll(trial, "south", "South"), "out/table.csv": "sum\n9\n"}, through("sort", "data/t.csv"), "UNVERIFIABLE both letter cases"},
		"labels that Danish puts last": {files{"data/t.csv": strings.NewReplacer("south", "Aarhus", "north", "Odense").Replace(trial), "out/table.csv": "sum\n9\n"}, through("R", "data/t.csv"), "UNVERIFIABLE beyond ASCII"},
		"labels in one case":           {files{"data/t.csv": trial, "out/table.csv": "sum\n9\n"}, through("sort", "data/t.csv"), "DRIFT"},
	})
}
