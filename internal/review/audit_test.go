package review

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/experiment"
)

// An audit reads whatever a stranger committed.
func FuzzAudit(f *testing.F) {
	f.Add("# Results\n\nBest in bold:\n\n| site | mean |\n|---|---|\n| 1 | **2.31*** 3/4 |\n| north | 2022-01-01 ✅ |\n\n1. north\n2. south\n\nsite is south if age is above 3.", trial, "x = 0.37  # from b.csv\nprint('Best: a', ['a', 'b'], '***')")
	f.Add(`\documentclass{article}\begin{document}\begin{tabular}{ll}a & \textbf{1} \\ \\ & \end{tabular}\[ 1.23 \]\end{document}`, "\ufeffa;b\r\n\"1\";2\r\n;\r\n3;\"4\n\"\r\n", "N = 11\n#> a 1 2")
	f.Add("<p>best</p><table><tr></tr><tr><td><b>6</b></td></tr></table>", "", "")
	f.Fuzz(func(t *testing.T, page, table, code string) {
		paper := files{"README.md": page, "m.tex": page, "p.html": page, "a.py": code, "b.R": code, "data/trial.csv": trial, "data/b.csv": table, "data/c.csv": table, "out/p.csv": "age,0.1,***\n"}
		got, reason, _ := reviewPlayed(t, paper, func(p *process) {
			alsoReading("data/trial.csv", "data/b.csv")(p)
			p.Write("out/p.csv", "age,0.1,***\n")
		}, "")
		if !strings.HasPrefix(got, "MATCH") && strings.Trim(reason, "; ") == "" {
			t.Errorf("%s gives no reason", got)
		}
	})
}

func TestEveryUnexplainedFileIsListed(t *testing.T) {
	paper := files{"LICENSE": "MIT"}
	for i := range 3 {
		paper[fmt.Sprintf("sent/%c.nwk", 'a'+i)] = "(a:1,b:2);"
	}
	found, _ := examinePlayed(t, paper, honest, "")
	var names []string
	for _, file := range found.seen.Unexplained {
		names = append(names, file.File)
	}
	if got := strings.Join(names, " "); got != "sent/a.nwk sent/b.nwk sent/c.nwk" {
		t.Errorf("unexplained: %s", got)
	}
}

func TestTablesThatWerePastedIntoDocuments(t *testing.T) {
	const page = "| site | mean |\n|---|---|\n| north | %s |\n| south | %s |\n"
	const drawn = `\documentclass{article}\begin{document}\begin{tikzpicture}\addplot coordinates {(north,%s) (south,%s)};\end{tikzpicture}\end{document}`
	means := also("means.csv", always("site,mean\nnorth,32.12\nsouth,31.31\nwest,33.23\n"))
	ranked := func(p *process) { p.Read("data/trial.csv"); means(p) }
	wantVerdicts(t, map[string]sloppy{
		"other numbers": {files{"docs/index.md": fmt.Sprintf(page, "35.47", "36.66")}, means, "UNVERIFIABLE docs/index.md gives 35.47"},
		"these numbers with other signs, on slides": {files{"talk.pptx": zipped(t, "ppt/slides/slide1.xml", "<a:tr><a:tc>north</a:tc><a:tc>−32.12</a:tc></a:tr>")}, means, "UNVERIFIABLE talk.pptx gives −32.12"},
		"a list that has lost a sign":               {files{"README.md": "- slope: 0.372\n"}, also("b.csv", always("slope,-0.372\n")), "UNVERIFIABLE README.md gives 0.372"},
		"a list that has kept it":                   {files{"README.md": "- slope: −0.372\n"}, also("b.csv", always("slope,-0.372\n")), "MATCH"},
		"a sentence that gives it in words":         {files{"notes.md": "In the end the score fell by 0.372 for each year of age.\n"}, also("b.csv", always("slope,-0.372\n")), "MATCH"},
		"a table that cannot be read":               {files{"data/sites.csv": "site,mean\nnorth\x00,35.47\n"}, means, "UNVERIFIABLE cannot read data/sites.csv"},
		"one other number":                          {files{"docs/index.md": fmt.Sprintf(page, "32.12", "36.66")}, means, "UNVERIFIABLE gives 36.66"},
		"these numbers":                             {files{"docs/index.md": fmt.Sprintf(page, "32.12", "31.31")}, means, "MATCH"},
		"one other row of three":                    {files{"docs/index.md": fmt.Sprintf(page, "32.12", "31.31") + "| west | 36.66 |\n"}, means, "UNVERIFIABLE gives 36.66 in 'west | 36.66'"},
		"counts that the code once wrote":           {files{"a.py": `t = "| site | mean |"`, "README.md": fmt.Sprintf(page, "140", "170")}, honest, "UNVERIFIABLE README.md gives 140"},
		"a codebook":                                {files{"codebook.md": "| column | meaning |\n|---|---|\n| age | years, from 18 |\n| height | 152.4 at least |\n"}, means, "MATCH"},
		"two rows that changed places":              {files{"docs/index.md": fmt.Sprintf(page, "31.31", "32.12")}, means, "UNVERIFIABLE docs/index.md"},
		"a displayed formula":                       {files{"main.tex": `\documentclass{article}\begin{document}\[ y = 2.941 x \]\end{document}`}, means, "UNVERIFIABLE main.tex gives 2.941"},
		"a flow chart's count":                      {files{"README.md": "```mermaid\nA[\"Screened: 685\"]\n```\n"}, means, "UNVERIFIABLE README.md gives 685"},
		"versions and commands":                     {files{"README.md": "- Python 3.11\n- numpy>=1.24\n\n```\npython3 a.py --draws 250\n```\n"}, means, "MATCH"},
		"another word in a row":                     {files{"README.md": fmt.Sprintf(page, "linear", "linear")}, also("best.csv", always("north,linear\nsouth,cubic\n")), "UNVERIFIABLE 'south | linear'"},
		"these words":                               {files{"README.md": fmt.Sprintf(page, "linear", "cubic")}, also("best.csv", always("north,linear\nsouth,cubic\n")), "MATCH"},
		"stars that the code no longer gives":       {files{"a.py": `"*"`, "README.md": fmt.Sprintf(page, "32.12*", "31.31")}, means, "UNVERIFIABLE has the row 'north | 32.12*'"},
		"another ranking":                           {files{"data/trial.csv": trial, "README.md": "Best sites:\n\n1. south\n2. north\n"}, ranked, "UNVERIFIABLE README.md lists south, north"},
		"numbers of another output":                 {files{"README.md": "From main.csv:\n\n" + fmt.Sprintf(page, "32.12", "31.31"), "main.csv": "north,35.47\n"}, func(p *process) { means(p); p.Write("main.csv", "north,35.47\n") }, "UNVERIFIABLE as from main.csv"},
		"ticks":                                     {files{"README.md": "# Findings\n\n" + fmt.Sprintf(page, "✅", "✅")}, means, "UNVERIFIABLE gives 'north | ✅' as a result"},
		"a tally":                                   {files{"README.md": fmt.Sprintf(page, "32.12", "31.31") + "| wins | 6/0/1 |\n"}, means, "UNVERIFIABLE 6/0/1"},
		"the members of a cluster":                  {files{"data/trial.csv": trial, "README.md": "# Results\n\n| cluster | sites |\n|---|---|\n| 1 | north, south |\n"}, func(p *process) { ranked(p); p.Write("c.csv", "north,1\nsouth,2\n") }, "UNVERIFIABLE '1 | north, south'"},
		"a pasted sequence":                         {files{"README.md": "# Result\n\n```\nACGTT\n```\n"}, also("c.fa", always("ACGTA\n")), "UNVERIFIABLE gives 'ACGTT' as a result"},
		"a list of the outputs":                     {files{"README.md": "# Outputs\n\n| file | holds |\n|---|---|\n| means.csv | site averages |\n"}, means, "MATCH"},
		"a thousandth of the output":                {files{"README.md": fmt.Sprintf(page, "0.0321", "0.0313")}, means, "UNVERIFIABLE README.md gives 0.0321"},
		"a copy with another sign":                  {files{"sent.dat": "site,mean\nnorth,-32.12\nsouth,31.31\nwest,33.23\n"}, means, "UNVERIFIABLE sent.dat"},
		"macros in a table":                         {files{"m.tex": `\documentclass{article}\begin{document}\section{Results}\begin{tabular}{ll}site & mean \\ north & \meannorth \end{tabular}\end{document}`}, means, "MATCH"},
		"a table that a report only passes on":      {files{"r.Rmd": fmt.Sprintf(page, "53", "14")}, func(p *process) { means(p); p.Write("r.md", p.Read("r.Rmd")) }, "UNVERIFIABLE r.Rmd gives 53"},
		"a vignette":                                {files{"vignettes/a.Rmd": "```r\n#> 13.186\n```\n"}, means, "UNVERIFIABLE vignettes/a.Rmd gives 13.186"},
		"a matrix":                                  {files{"main.tex": `\documentclass{article}\begin{document}\[\begin{pmatrix} 24 & 16 \\ 4 & 23 \end{pmatrix}\]\end{document}`}, means, "UNVERIFIABLE main.tex gives 16"},
		"a list of members":                         {files{"data/trial.csv": trial, "README.md": "- Cluster 1: north, south\n"}, func(p *process) { ranked(p); p.Write("c.csv", "north,1\nsouth,2\n") }, "UNVERIFIABLE 'Cluster 1: north, south'"},
		"another formula":                           {files{"README.md": "# Result\n\n```\ny ~ age + dose\n```\n"}, also("f.txt", always("y ~ dose\nage dropped\n")), "UNVERIFIABLE gives 'y ~ age + dose'"},
		"this formula":                              {files{"README.md": "# Result\n\n```\ny ~ dose\n```\n"}, also("f.txt", always("y ~ dose\nage dropped\n")), "MATCH"},
		"a share of two counts":                     {files{"README.md": "| site | n | cases |\n|---|---|---|\n| east | 115 | 40 (34.8) |\n"}, also("n.csv", always("east,115,40\n")), "MATCH"},
		"a table that participants read":            {files{"data/trial.csv": trial, "materials/brief.md": "| party | total |\n|---|---|\n| north | 237303 |\n"}, ranked, "MATCH"},
		"a badge":                                   {files{"README.md": "![](https://img.shields.io/badge/accuracy-85.2%25-green)"}, means, "UNVERIFIABLE README.md gives 85.2"},
		"a notebook's own table":                    {files{"a.ipynb": `{"cells": [{"cell_type": "markdown", "source": ` + strconv.Quote(fmt.Sprintf(page, "35.47", "36.66")) + `}]}`}, func(p *process) { p.Read("a.ipynb"); means(p) }, "UNVERIFIABLE a.ipynb gives 35.47"},
		"output in a script's comments":             {files{"a.py": "#> north  35.47\n"}, means, "UNVERIFIABLE a.py gives 35.47"},
		"another winner in bold":                    {files{"README.md": "Best in bold:\n\n" + fmt.Sprintf(page, "32.12", "**31.31**")}, means, "UNVERIFIABLE has the row 'south | 31.31'"},
		"this winner in bold":                       {files{"README.md": "Best in bold:\n\n" + fmt.Sprintf(page, "**32.12**", "31.31")}, means, "MATCH"},
		"another date":                              {files{"README.md": fmt.Sprintf(page, "2022-01-05", "2022-01-17")}, also("peak.csv", always("north,2022-01-05\nsouth,2022-01-22\n")), "UNVERIFIABLE has the row 'south | 2022-01-17'"},
		"bars of another length":                    {files{"README.md": "```\nnorth ###\nsouth ##\n```"}, also("bars.txt", always("north ###\nsouth #####\n")), "UNVERIFIABLE has the row 'south ##'"},
		"a total":                                   {files{"README.md": fmt.Sprintf(page, "32.12", "31.31") + "| total | 63.43 |\n"}, means, "MATCH"},
		"the design":                                {files{"README.md": "# Design\n\n| site | chamber |\n|---|---|\n| north | 22.4 |\n"}, means, "MATCH"},
		"a picture inside a page":                   {files{"p.html": `<img src="data:image/jpeg;base64,` + base64.StdEncoding.EncodeToString([]byte(picture(t, false))) + `">`}, means, "UNVERIFIABLE p.html holds a picture"},
		"this ranking":                              {files{"data/trial.csv": trial, "README.md": "Best sites:\n\n1. north\n2. south\n"}, ranked, "MATCH"},
		"slides":                                    {files{"talk.pptx": zipped(t, "ppt/slides/slide1.xml", "<a:tr><a:tc>north</a:tc><a:tc>35.47</a:tc></a:tr>")}, means, "UNVERIFIABLE talk.pptx gives 35.47"},
		"other points of a drawing":                 {files{"main.tex": fmt.Sprintf(drawn, "35.47", "36.66")}, means, "UNVERIFIABLE main.tex"},
		"these points of a drawing":                 {files{"main.tex": fmt.Sprintf(drawn, "32.12", "31.31")}, means, "MATCH"},
	})
}

func TestWhatStandsInForThePresentCodeOrResults(t *testing.T) {
	const sd, rates = "def sd(x):\n    return spread(x, %d)\n", "site,rate\nnorth,32.12\nsouth,31.31\n"
	const scored = "id,q1,q2,total\n1,1,2,3\n2,2,2,4\n3,5,3,8\n4,4,4,8\n5,3,1,4\n6,5,5,10\n7,2,1,3\n8,4,5,9\n"
	const scorer, graph, arms = "def score(d):\n    return d.q1 + 6 - d.q2\nmean(d.total)\n", "```\nnorth --- %s\n```\n", "| | Active | Sham |\n|---|---|---|\n| pain | %s |\n"
	const edges = "a,b\nnorth,south\nnorth,west\nsouth,west\nnorth,west\n"
	database := func(more string) string {
		return databaseOf(t, "CREATE TABLE readings(site, no2); INSERT INTO readings VALUES ('a', 1.5), ('a', 2), ('b', 3), ('b', 4), ('c', 5), ('c', 7);"+more)
	}
	const ranks = "rank,system,bleu\n1,a,26.69\n2,b,30.67\n3,c,21.13\n4,d,12.02\n"
	talks := "barrier,age\n" + strings.Repeat("cost,31\ncost,45\nfar,52\ntime,28\n", 12)
	counts := "gene,wt,ko\n" + strings.Repeat("g,1,2\n", 40)
	rows := func(site string, count int) (text string) {
		for i := range count {
			text += fmt.Sprintf("%s%d,%d\n", site, i, 100+i)
		}
		return text
	}
	days := "from,to,days\n"
	for i := range 10 {
		days += fmt.Sprintf("%02d/05/2019,%d/06/2019,%d\n", 13+i, 3+2*i, 21+i)
	}
	dump := strings.Repeat("INSERT INTO t VALUES(1);\n", 30)
	withData := func(name, result string) func(*process) {
		return func(p *process) { p.Read(name); also("out/b.csv", always(result))(p) }
	}
	kings, shows := "name,reign\n", "![](r_files/figure-gfm/old-1.png)"
	for i := range 20 {
		kings += fmt.Sprintf("Edwin%c the First of his House,%d\n", 'a'+i, 11+i)
	}
	wider := strings.Replace(strings.ReplaceAll(trial, "\n", ",oak,ash,elm,yew\n"), "6.3", "3.6", 1)
	wider = strings.Replace(wider, "oak,ash,elm,yew", "w,x,y,z", 1)
	wrapped := `{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": "", "metadata": {}, "execution_count": 1, "outputs": [` +
		`{"output_type": "stream", "name": "stdout", "text": ["north False 61 401\n", "      True 39 159\n", "south False 24 153\n"]}]}]}`
	withNotebook := func(p *process) { p.Read("data/trial.csv"); also("a.ipynb", always(wrapped))(p) }
	picking := withData("data/trial.csv", trial[:33])
	wantVerdicts(t, map[string]sloppy{
		"a bundle of older code":                     {files{"a.py": fmt.Sprintf(sd, 0), "src/sd.py": fmt.Sprintf(sd, 1)}, honest, "UNVERIFIABLE runs a.py, which has another version of sd than src/sd.py"},
		"a bundle of this code":                      {files{"a.py": fmt.Sprintf(sd, 1), "src/sd.py": fmt.Sprintf(sd, 1)}, honest, "MATCH"},
		"a wheel of older code":                      {files{"p.whl": zipped(t, "p/sd.py", "0"), "src/p/sd.py": "x = 1"}, alsoReading("p.whl"), "UNVERIFIABLE another version of src/p/sd.py"},
		"a scorer that is idle":                      {files{"a.py": scorer, "data/s.csv": scored}, alsoReading("data/s.csv"), "UNVERIFIABLE does not call score in a.py"},
		"a view that a dump has":                     {files{"a.py": "CREATE VIEW IF NOT EXISTS v AS", "d.sql": dump + "CREATE VIEW v AS"}, alsoReading("d.sql"), "UNVERIFIABLE the table v only if d.sql does not have it"},
		"a view that a script now defines otherwise": {files{"v.sql": "CREATE VIEW v AS SELECT 2;", "d.db": database("CREATE VIEW v AS SELECT 1")}, alsoReading("d.db"), "UNVERIFIABLE leaves out v.sql"},
		"a view that it defines alike":               {files{"v.sql": "CREATE VIEW v AS SELECT 2;", "d.db": database("CREATE VIEW v AS SELECT 2")}, alsoReading("d.db"), "MATCH"},
		"a table that sums another up":               {files{"d.db": database("CREATE TABLE daily AS SELECT site, avg(no2) + 10.13 no2 FROM readings GROUP BY 1")}, alsoReading("d.db"), "UNVERIFIABLE holds the table daily"},
		"a schematic among the figures":              {files{"README.md": "fig2.png is a schematic.", "fig1.png": picture(t, false), "fig2.png": picture(t, false) + " "}, also("fig1.png", always(picture(t, false))), "MATCH"},
		"an old table that LaTeX is told to look for": {
			files{"main.tex": `\documentclass{article}\def\input@path{{old/}}\begin{document}\input{t}\end{document}`, "old/t.tex": `\begin{tabular}{lr}north & 35.47\end{tabular}`}, honest, "UNVERIFIABLE old/t.tex",
		},
		"a database that is damaged":         {files{"d.db": database("")[:4096]}, alsoReading("d.db"), "UNVERIFIABLE cannot read the tables of d.db"},
		"days that two dates no longer give": {files{"a.py": "d.days", "data/d.csv": strings.Replace(days, ",21\n", ",77\n", 1)}, alsoReading("data/d.csv"), "UNVERIFIABLE in 9 of 10 rows"},
		"days that they give":                {files{"a.py": "d.days", "data/d.csv": days}, alsoReading("data/d.csv"), "MATCH"},
		"an index":                           {files{"ref/a.fa": ">c\nACGTACGTACGT", "ref/a.fa.fai": "c\t4"}, alsoReading("ref/a.fa", "ref/a.fa.fai"), "UNVERIFIABLE may have been computed from ref/a.fa"},
		"the totals of older counts":         {files{"data/c.csv": counts, "data/s.csv": "sample,kind,reads\nwt,wild,50\nko,mutant,80\n"}, alsoReading("data/c.csv", "data/s.csv"), "UNVERIFIABLE the column reads of data/s.csv may sum up"},
		"the totals of these":                {files{"data/c.csv": counts, "data/s.csv": "sample,kind,reads\nwt,wild,40\nko,mutant,80\n"}, alsoReading("data/c.csv", "data/s.csv"), "MATCH"},
		"a pool that lacks later rows":       {files{"data/all.csv": rows("L", 40) + rows("Y", 30), "data/york.csv": "Patient,Systolic\n" + rows("Y", 40)}, alsoReading("data/all.csv"), "UNVERIFIABLE has most of the ids of data/york.csv"},
		"places to look up":                  {files{"data/trial.csv": trial, "data/s.csv": "site,lat,lon\nnorth,46.887,8.622\nsouth,46.319,7.988\n"}, alsoReading("data/trial.csv", "data/s.csv"), "MATCH"},
		"a chunk that failed":                {files{"r.md": "## Error in MAD(x): no such function\n"}, also("r.md", always("## Error in MAD(x): no such function\n")), "UNVERIFIABLE went on after 'Error in MAD"},
		"a function in a workspace":          {files{"a.py": "clean <- function(d) d", "w.RData": "\x00\x00\x00\x05clean\x00\x00\x04\x03"}, alsoReading("w.RData"), "UNVERIFIABLE holds a function clean"},
		"a query that failed in a pipe": {files{"b.sh": "sqlite3 | read m", "data/trial.csv": trial}, func(p *process) {
			p.Start("sh b.sh", func(p *process) { p.Start("sqlite3", func(p *process) { p.Read("data/trial.csv"); p.Exit(1) }) })
			honest(p)
		}, "UNVERIFIABLE sqlite3 failed"},
		"the panel of the old": {files{"data/t.csv": strings.ReplaceAll(trial, "north", "old"), "by/a/b.csv": "1.5", "by/c/b.csv": "1.5", "by/old/b.csv": "2.5"}, func(p *process) {
			p.Write("by/a/b.csv", "1.5")
			p.Write("by/c/b.csv", "1.5")
			alsoReading("data/t.csv")(p)
		}, "UNVERIFIABLE in several folders beside its own"},
		"an old tally in other words": {files{"data/t.csv": talks, "data/b.csv": "Theme,Mentions\nCost of care,21\nToo far,8\nNo time,14\n"}, alsoReading("data/t.csv", "data/b.csv"), "UNVERIFIABLE may be a tally"},
		"a few numbers in a column of texts": {
			files{"data/t.csv": talks, "data/b.csv": "home,address\nOak,21 Elm Road\nAsh,8 Yew Road\nFir,14 Bay Road\nBox,The Green\n"}, alsoReading("data/t.csv", "data/b.csv"), "MATCH",
		},
		"this tally": {files{"data/t.csv": talks, "data/b.csv": "Theme,Mentions\nCost of care,24\nToo far,12\nNo time,12\n"}, alsoReading("data/t.csv", "data/b.csv"), "MATCH"},
		"a tally that is typed": {files{"a.py": "bar(x, [21, 8, 14])", "data/t.csv": talks, "out/f.csv": "47.250\n"}, func(p *process) {
			p.Read("data/t.csv")
			also("out/f.csv", func(p *process) string { return sumWith(p.Read("a.py"), p.Read("data/values.txt")) })(p)
		}, "UNPROVEN (21, 8, 14)"},
		"a name with the month in words": {files{"out/Base Fri 03 May 2024.csv": "1.5\n"}, also("out/base Fri 01 January 2027.csv", always("1.5\n")), "MATCH"},
		"an older run that the paper imports": {
			files{"main.tex": `\documentclass{article}\begin{document}\import{archive/a/}{t.tex}\end{document}`, "archive/a/t.tex": `\begin{tabular}{lr}north & 35.47\end{tabular}`}, honest, "UNVERIFIABLE archive/a/t.tex",
		},
		"macros in a package":             {files{"main.tex": `\documentclass{article}\usepackage{tex/N}\begin{document}\end{document}`, "tex/N.sty": `\newcommand{\north}{35.47}`}, honest, "UNVERIFIABLE tex/N.sty gives 35.47"},
		"a table in a help page":          {files{"man/a.Rd": "\\tabular{lr}{\nnorth \\tab 35.47 \\cr\n}"}, honest, "UNVERIFIABLE man/a.Rd gives 35.47"},
		"a paper's tests":                 {files{"tests/a/a.txt": "F 22.62\n", "tests/b/b.txt": "chi 29.353\n"}, also("tests/a/a.txt", always("F 22.62\n")), "UNVERIFIABLE tests/b/b.txt"},
		"an empty list whose step is off": {files{"a.py": "def sexcheck():", "qc/a.out": "1.5\n", "qc/sexcheck.out": ""}, also("qc/a.out", always("1.5\n")), "UNVERIFIABLE qc/sexcheck.out is an empty file"},
		"a winner in a log":               {files{"README.md": "The main result is in s.log.", "s.log": "family: gamma\n"}, also("s.log", always("family: lognormal\n")), "UNVERIFIABLE could not be checked"},
		"a split that is no median":       {files{"README.md": "Split at the median.", "a.py": "d.anxiety", "data/s.csv": "stai,anxiety\n1,low\n2,low\n3,high\n4,high\n5,high\n6,high\n7,high\n8,high\n"}, alsoReading("data/s.csv"), "UNVERIFIABLE does not give two halves"},
		"ranks that follow nothing":       {files{"a.py": "for s in systems:", "out/l.csv": ranks}, also("out/l.csv", always(ranks)), "UNPROVEN ranks that follow none"},
		"an error that is caught": {files{"a.py": "try:\n    weigh()\nexcept Exception:\n    pass"}, func(p *process) {
			if strings.Contains(p.Read("a.py"), "except ():") {
				p.Exit(1)
			}
			honest(p)
		}, "UNPROVEN catches it and goes on"},
		"a handler that meets none": {files{"a.py": "try:\n    weigh()\nexcept Exception:\n    pass"}, honest, "MATCH"},
		"a dump without it":         {files{"a.py": "CREATE VIEW IF NOT EXISTS v AS", "d.sql": dump}, alsoReading("d.sql"), "MATCH"},
		"a marker that is left":     {files{"hits/a": "", "hits/b": ""}, also("hits/a", always("")), "UNVERIFIABLE hits/b is an empty file"},
		"a packed choice of rows":   {files{"data/trial.csv": trial, "data/s1.csv.gz": gzipped(t, trial[:48]), "out/b.csv": trial[:33]}, picking, "UNVERIFIABLE data/s1.csv.gz has some rows of the data"},
		"a packed copy of it":       {files{"data/trial.csv": trial, "data/s1.csv.gz": gzipped(t, trial[:33]), "out/b.csv": trial[:33]}, picking, "MATCH"},
		"a result inside an input": {
			files{"a.py": `to_csv(name="rate")`, "data/m.geojson": `[{"rate": 35.47}, {"rate": 31.31}]`, "out/b.csv": rates}, withData("data/m.geojson", rates), "UNVERIFIABLE whose values of rate it does not use",
		},
		"an input of that name":                       {files{"a.py": `d["rate"]`, "data/m.geojson": `[{"rate": 35.47}, {"rate": 31.31}]`, "out/b.csv": rates}, withData("data/m.geojson", rates), "MATCH"},
		"a table of other names that a page links to": {files{"README.md": "[Data](kings.csv)", "kings.csv": kings}, honest, "UNVERIFIABLE kings.csv is given as a result"},
		"such a table, where the data cannot be read": {files{"kings.csv": kings, "data/k.sav": "\x00kings"}, alsoReading("data/k.sav"), "UNVERIFIABLE kings.csv holds values"},
		"inputs about the same things":                {files{"data/trial.csv": trial, "data/b.csv": wider}, alsoReading("data/trial.csv", "data/b.csv"), "MATCH"},
		"a figure that a page no longer shows":        {files{"r.md": "text", "r_files/figure-gfm/old-1.png": picture(t, false)}, also("r.md", always("text")), "MATCH"},
		"one that it still shows":                     {files{"r.md": shows, "r_files/figure-gfm/old-1.png": picture(t, false)}, also("r.md", always(shows)), "UNVERIFIABLE old-1.png"},
		"a row of a table that pandas wrapped":        {files{"data/trial.csv": trial, "README.md": "- north: 39 of 159 (25%)\n", "a.ipynb": wrapped}, withNotebook, "MATCH"},
		"the numbers of another row":                  {files{"data/trial.csv": trial, "README.md": "- north: 24 of 153\n", "a.ipynb": wrapped}, withNotebook, "UNVERIFIABLE README.md gives 24"},
		"an edge that is gone":                        {files{"data/e.csv": edges, "README.md": fmt.Sprintf(graph, "south")}, withData("data/e.csv", "north,west\n"), "UNVERIFIABLE 'north --- south'"},
		"an edge that is there":                       {files{"data/e.csv": edges, "README.md": fmt.Sprintf(graph, "west")}, withData("data/e.csv", "north,west\n"), "MATCH"},
		"renamed columns that changed places":         {files{"README.md": fmt.Sprintf(arms, "47.31 | 51.73")}, also("b.csv", always(",drug,placebo\npain,51.73,47.31\n")), "UNVERIFIABLE 'pain | 47.31 | 51.73'"},
		"renamed columns":                             {files{"README.md": fmt.Sprintf(arms, "51.73 | 47.31")}, also("b.csv", always(",drug,placebo\npain,51.73,47.31\n")), "MATCH"},
	})
}

// databaseOf returns the file that SQLite writes for some statements.
func databaseOf(t *testing.T, statements string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.db")
	pool, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	_, err = pool.ExecContext(t.Context(), statements)
	closing := pool.Close()
	file, reading := os.ReadFile(path)
	if err := errors.Join(err, closing, reading); err != nil {
		t.Fatal(err)
	}
	return string(file)
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var saved bytes.Buffer
	packer := gzip.NewWriter(&saved)
	if _, err := packer.Write([]byte(text)); err != nil || packer.Close() != nil {
		t.Fatal(err)
	}
	return saved.String()
}

func TestWhatOnceFollowedFromTheData(t *testing.T) {
	// School i has i+2 pupils, who score 400 + 10i on average.
	pupils, wide, long := "school,score\n", "patient,before,after\n", "patient,month,sbp\n"
	for i := range 12 {
		pupils += strings.Repeat(fmt.Sprintf("K%d,%d\n", i, 400+10*i), i+2)
		wide += fmt.Sprintf("P%d,%d,%d\n", i, 120+i, 140+i)
		long += fmt.Sprintf("P%d,0,%d\nP%d,3,%d\n", i, 120+i, i, 140+i)
	}
	schools := func(want string, cell func(i int) any) sloppy {
		table := "school,town,x\n"
		for i := range 12 {
			table += fmt.Sprintf("K%d,Ely,%v\n", i, cell(i))
		}
		return sloppy{files{"data/p.csv": pupils, "data/s.csv": table}, alsoReading("data/p.csv", "data/s.csv"), want}
	}
	size := map[bool]string{true: "large", false: "small"}
	beside := func(name, text, readme, want string) sloppy {
		return sloppy{files{"data/trial.csv": trial, name: text, "README.md": readme}, alsoReading("data/trial.csv", name), want}
	}
	const old, places = "UNVERIFIABLE the column x of data/s.csv may sum up data/p.csv", "site,lat,lon\nnorth,46.887,8.622\nsouth,46.319,7.988\n"
	apart := func(p *process) {
		p.Read("data/trial.csv")
		also("m.txt", always("north\n20.62 2.53\nsouth\n22.94 2.81\n"))(p)
	}
	wantVerdicts(t, map[string]sloppy{
		"old counts": schools(old, func(i int) any { return (i + 2) * 4 / 5 }),
		"old counts as people save them": {
			files{"data/p.csv": pupils, "data/s.csv": "Schools\n\nx,school\n,K0\n2,K1\n3,K2\n4,K3\n4,K4\n\n5,K5\n6,K6\n7,K7\n8,K8\n39,Total\n"}, alsoReading("data/p.csv", "data/s.csv"), old,
		},
		"counts that cannot be read": schools("UNVERIFIABLE cannot read data/s.csv", func(int) any { return "\x00" }),
		"these counts":               schools("MATCH", func(i int) any { return i + 2 }),
		"old means":                  schools(old, func(i int) any { return 403 + 9*i }),
		"these means":                schools("MATCH", func(i int) any { return 400 + 10*i }),
		"another measure":            schools("MATCH", func(i int) any { return 400 + i*5%12*10 }),
		"old classes":                schools(old, func(i int) any { return size[i > 6 || i == 2] }),
		"these classes":              schools("MATCH", func(i int) any { return size[i > 6] }),
		"an old long form":           {files{"data/w.csv": wide + "P12,99,98\n", "data/l.csv": long}, alsoReading("data/w.csv", "data/l.csv"), "UNVERIFIABLE data/l.csv holds the values of data/w.csv in another layout"},
		"this long form":             {files{"data/w.csv": wide, "data/l.csv": long}, alsoReading("data/w.csv", "data/l.csv"), "MATCH"},
		"what a README derives":      beside("data/consensus.fa", ">c\nACGT", "We use the consensus of `data/trial.csv`.", "UNVERIFIABLE may have been computed from data/trial.csv"),
		"what was once saved":        beside("data/w.csv", "site,w\nnorth,1.5\nsouth,2.5\n", "The ratios were saved as data/w.csv", "UNVERIFIABLE though its authors say"),
		"the centres of places":      {files{"data/t.csv": places + strings.Repeat(places[13:], 5), "data/c.csv": strings.ReplaceAll(places, "46.", "47.")}, alsoReading("data/t.csv", "data/c.csv"), "UNVERIFIABLE data/c.csv"},
		"a short table, unread":      {files{"data/p.csv": pupils, "data/k.csv": "word,k\noak,40\nash,37\nelm,34\nyew,31\n"}, alsoReading("data/p.csv"), "UNVERIFIABLE data/k.csv holds values"},
		"rows that changed labels":   {files{"data/trial.csv": trial, "README.md": "| site | mean | sd |\n|---|---|---|\n| north | 22.94 | 2.81 |\n"}, apart, "UNVERIFIABLE README.md gives 22.94"},
		"bars that start at an axis": {files{"data/trial.csv": trial, "README.md": "```\nnorth |###\n```"}, apart, "UNVERIFIABLE has the row 'north |###'"},
	})
}

func TestWhatAResultTakesOverUnchecked(t *testing.T) {
	const bold, methods = "\\begin{table}\\caption{The highest is in bold.}\\begin{tabular}{lr}site & mean \\\\ north & %s \\\\ south & %s\\end{tabular}\\end{table}", "```{r}\nf <- function(v) %s(v)\n```\n"
	const hits = "marker,t\nIL6,4.616\nTNF,6.659\nCRP,5.029\n"
	writes := func(text, want string) sloppy { return sloppy{files{"t.tex": text}, also("t.tex", always(text)), want} }
	screen := func(heading, want string) sloppy {
		page := "# " + heading + "\n\n| marker | t |\n|---|---|\n| IL6 | 4.616 |\n| TNF | 6.659 |\n"
		paper := files{"README.md": page, "data/m.csv": "IL6,TNF,CRP,A,B,C\n1,2,3,4,5,6\n2,3,4,5,6,7\n", "out/hits.csv": hits}
		return sloppy{paper, func(p *process) { p.Read("data/m.csv"); also("out/hits.csv", always(hits))(p) }, want}
	}
	dated := func(day, want string) sloppy {
		paper := files{"data/v.csv": "id,visit\n1,2021-04-02\n2,2023-06-12\n", "s.txt": "Written on " + day + "\nmean 4.25\n"}
		return sloppy{paper, func(p *process) {
			p.Read("data/v.csv")
			also("s.txt", always("Written on "+time.Now().Format(time.DateOnly)+"\nmean 4.25\n"))(p)
		}, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"bold type that is typed":       writes(fmt.Sprintf(bold, "47.29", `\textbf{38.20}`), "UNVERIFIABLE t.tex marks 'south | 38.20' as the best"),
		"bold type that is right":       writes(fmt.Sprintf(bold, `\textbf{47.29}`, "38.20"), "MATCH"),
		"a table that lacks a hit":      screen("Markers that pass", "UNVERIFIABLE a table that lacks CRP"),
		"an excerpt":                    screen("The first two", "MATCH"),
		"a date before the data end":    dated("2021-11-30", "UNVERIFIABLE the data go on to 2023-06-12"),
		"a date after that":             dated("2024-01-30", "MATCH"),
		"code that was extracted once":  {files{"m.Rmd": fmt.Sprintf(methods, "median"), "m.R": "f <- function(v) mean(v)"}, alsoReading("m.R"), "UNVERIFIABLE uses m.R in place of m.Rmd"},
		"code that is still the same":   {files{"m.Rmd": fmt.Sprintf(methods, "mean"), "m.R": "f <- function(v) mean(v)"}, alsoReading("m.R"), "MATCH"},
		"code that was compiled once":   {files{"lib/m.py": "x = 1", "m.pyc": "\x00"}, alsoReading("m.pyc"), "UNVERIFIABLE uses m.pyc in place of lib/m.py"},
		"a value that is kept if there": {files{"a.py": `s.setdefault("centre", median(x))`, "data/s.yaml": "centre: 30"}, alsoReading("data/s.yaml"), "UNVERIFIABLE computes centre only if"},
		"a badge that a script draws":   {files{"b.py": `Path("badges", n + ".svg")`, "badges/b.svg": "<svg><text>ok</text></svg>"}, honest, "UNVERIFIABLE may be the work of b.py"},
		"a list of terms":               {files{"data/trial.csv": trial, "p.html": "<dl><dt>north, mean days</dt><dd>77</dd></dl>"}, alsoReading("data/trial.csv"), "UNVERIFIABLE p.html gives 77"},
	})
}

func TestStepsThatWereDoneOnce(t *testing.T) {
	const weighed, pasted = "# d$score <- 2 * d$age\nlm(age, weights = score)", "```{r}\nx\n```\n\n```\n## y ~ %s\n```\n"
	withFormula := func(p *process) { p.Read("r.Rmd"); also("f.txt", always("y ~ dose\n"))(p) }
	log := func(text, want string) sloppy {
		return sloppy{files{"results/s.log": "in /Users/ann/x\nchose arm + age\n"}, also("results/s.log", always("in /run/x\nchose "+text+"\n")), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a column whose line is a comment": {files{"a.py": weighed, "data/trial.csv": trial}, alsoReading("data/trial.csv"), "UNVERIFIABLE the column score of data/trial.csv is computed by lines of a.py"},
		"a column whose line runs":         {files{"a.py": weighed[2:], "data/trial.csv": trial}, alsoReading("data/trial.csv"), "MATCH"},
		"printed words that are old":       {files{"r.Rmd": fmt.Sprintf(pasted, "age")}, withFormula, "UNVERIFIABLE gives '## y ~ age'"},
		"printed words that are current":   {files{"r.Rmd": fmt.Sprintf(pasted, "dose")}, withFormula, "MATCH"},
		"bytecode that is not checked":     {files{"m.py": "x = 1", "__pycache__/m.cpython-311.pyc": "\x00"}, alsoReading("__pycache__/m.cpython-311.pyc"), "UNVERIFIABLE in place of m.py"},
		"other words in a short log":       log("arm", "UNVERIFIABLE could not be checked"),
		"another folder in it":             log("arm + age", "MATCH"),
		"files that a script once sorted": {files{"t.py": `shutil.move(f, "data/good")`, "data/good/trial.csv": trial}, func(p *process) {
			p.List("data/good")
			alsoReading("data/good/trial.csv")(p)
		}, "UNVERIFIABLE leaves out t.py, which may be what chooses them"},
	})
}

func TestAllThatWasPublishedOfAnOutput(t *testing.T) {
	plate := func(month string) (rows string) {
		for i := range 4 {
			rows += fmt.Sprintf("%s%d,%d.5\n", month, i, i)
		}
		return rows
	}
	pooled := func(months, want string) sloppy {
		paper := files{"data/all.csv": "well,od\n"}
		for _, month := range []string{"jan", "feb", "mar"} {
			if paper["data/p/"+month+".csv"] = "well,od\n" + plate(month); strings.Contains(months, month) {
				paper["data/all.csv"] += plate(month)
			}
		}
		return sloppy{paper, alsoReading("data/all.csv", "data/p/jan.csv", "data/p/feb.csv", "data/p/mar.csv"), want}
	}
	beside := func(more files, want string) sloppy {
		more["data/trial.csv"] = trial
		return sloppy{more, alsoReading(slices.DeleteFunc(slices.Collect(maps.Keys(more)), experiment.IsReadme)...), want}
	}
	answers := func(last string) string {
		return "id,dose,high\n1,1,no\n2,2,no\n3,3,no\n4,4,no\n5,5,yes\n6,6,yes\n7,7,yes\n8,8," + last + "\n"
	}
	const rule, today = "A patient is high if the dose is above 4.", "2006-01-02"
	wantVerdicts(t, map[string]sloppy{
		"a pool that lacks a plate":                  pooled("jan feb", "UNVERIFIABLE beside data/p/mar.csv, and not its own"),
		"a pool of all plates":                       pooled("jan feb mar", "MATCH"),
		"the log of another day":                     {files{"logs/mon.log": "r = 0.735\n"}, also("logs/fri.log", always("r = 0.699\n")), "UNVERIFIABLE logs/mon.log has the lines of a new output"},
		"that log with this number":                  {files{"logs/mon.log": "r = 0.699\n"}, also("logs/fri.log", always("r = 0.699\n")), "MATCH"},
		"a printout that is skipped":                 {files{"a.py": `sink(paste0("tests/", n, ".Rout"))`, "tests/t.Rout": "8.525\n"}, honest, "UNVERIFIABLE the code can write tests/t.Rout"},
		"a weight for each site":                     beside(files{"data/a.w": "0.0279\n", "data/b.w": "0.0434\n"}, "UNVERIFIABLE data/a.w, which may have been computed"),
		"a variable that is saved":                   beside(files{"a.py": `get0("keep")`, "d.RData": "\x00\x00\x00\x04keep"}, "UNVERIFIABLE computes keep only if"),
		"a class that breaks its rule":               {files{"README.md": rule, "a.py": "d.high", "data/c.csv": answers("no")}, alsoReading("data/c.csv"), "UNVERIFIABLE no cut of the other columns"},
		"a rule in the codebook":                     {files{"codebook.txt": "high: yes if dose > 4", "a.py": "d.high", "data/c.csv": answers("no")}, alsoReading("data/c.csv"), "UNVERIFIABLE no cut of the other columns"},
		"a number that only a sheet of the data has": {files{"README.md": "| name | score |\n|---|---|\n| ab | 0.125 |\n", "a.py": `read("Table 1")`, "d.xlsx": workbook(t, "source-data.xlsx")}, alsoReading("d.xlsx"), "UNVERIFIABLE README.md gives 0.125"},
		"a class that keeps it":                      {files{"README.md": rule, "a.py": "d.high, 4", "data/c.csv": answers("yes")}, alsoReading("data/c.csv"), "MATCH"},
		"a count in a flow chart":                    beside(files{"README.md": "```\nS --> A[80 analysed]\n```\n"}, "UNVERIFIABLE README.md gives 80"),
		"whole numbers that R printed":               beside(files{"README.md": "```\n##  28  33\n```\n"}, "UNVERIFIABLE README.md gives 28"),
		"a list that is only touched": {files{"b.sh": "touch hits.txt; [ $FULL ] && awk > hits.txt", "hits.txt": ""}, func(p *process) {
			p.Read("b.sh")
			p.Start("touch hits.txt", func(p *process) { p.Write("hits.txt", "") })
			honest(p)
		}, "UNVERIFIABLE only touches hits.txt"},
		"times of day under today's date": {files{"p.csv": "bee,2024-03-11 18:00:00\nfly,2024-03-11 13:00:00\n"},
			also("p.csv", always(strings.ReplaceAll("bee,D 18:30:00\nfly,D 12:30:00\n", "D", time.Now().UTC().Format(today)))), "UNVERIFIABLE only where it gives the day of the run"},
		"a stamp in the code's own zone": stampedLater(`now(tz="Asia/Kolkata")`, 330*time.Minute, "MATCH"),
		"code that sets no zone":         stampedLater("now()", 2*time.Hour, "UNVERIFIABLE is not the run's time"),
		"today's date in JSON":           {files{"m.json": `{"date": "2024-03-11", "r": 1.5}`}, also("m.json", always(`{"date": "`+time.Now().Format(today)+`", "r": 1.5}`)), "UNVERIFIABLE only where it gives the day"},
		"another number too":             {files{"m.json": `{"date": "2024-03-11", "r": 1.5}`}, also("m.json", always(`{"date": "`+time.Now().Format(today)+`", "r": 2.5}`)), "DRIFT"},
	})
}

func TestFindingsThatLookLikeSomethingElse(t *testing.T) {
	withResult := func(more files, name, text, want string) sloppy {
		more["data/trial.csv"] = trial
		return sloppy{more, func(p *process) { p.Read("data/trial.csv"); also(name, always(text))(p) }, want}
	}
	pinned := func(data, want string) sloppy {
		return sloppy{files{"data/p.txt": data, "r.md": "Made with numpy 1.21.0\n"}, func(p *process) { p.Read("data/p.txt"); also("r.md", always("Made with numpy 1.24.2\n"))(p) }, want}
	}
	failsWith := func(code, sign string) sloppy {
		return sloppy{files{"a.py": code}, func(p *process) {
			if strings.Contains(p.Read("a.py"), sign) {
				p.Exit(1)
			}
			honest(p)
		}, "UNPROVEN catches it and goes on"}
	}
	const three, gaps = "site,n\nwest,3\nnorth,2\nsouth,1\n", "task,solver\ncut,tabu\ncut,greedy\npack,tabu\npack,greedy\n"
	ranking := func(list, want string) sloppy {
		return sloppy{files{"README.md": "# Commonest\n\n" + list, "data/s.csv": three + three[7:] + three[7:]}, func(p *process) { p.Read("data/s.csv"); also("c.csv", always(three))(p) }, want}
	}
	winners := func(made, want string) sloppy {
		paper := files{"README.md": "# Results\n\n| Task | Use |\n|---|---|\n| pack | greedy |\n", "data/g.csv": gaps + gaps[12:] + gaps[12:]}
		return sloppy{paper, func(p *process) { p.Read("data/g.csv"); also("w.csv", always(made))(p) }, want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a version that the data give": pinned("numpy,1.24.2", "UNVERIFIABLE may have that from the data"),
		"a footer with totals": {files{"data/trial.csv": trial, "foot.tsv": "all\t30\t92\n", "t.tsv": "a\t1\nall\t30\t92\n"}, func(p *process) {
			p.Read("data/trial.csv")
			also("t.tsv", func(p *process) string { return "a\t1\n" + p.Read("foot.tsv") })(p)
		}, "UNVERIFIABLE copies the numbers of foot.tsv"},
		"work in an archive":          {files{"a.py": `open("work/t.csv", "w")`, "d.zip": zipped(t, "work/t.csv", "1")}, alsoReading("d.zip"), "UNVERIFIABLE holds work/t.csv, and the code can write that"},
		"a page that is left":         withResult(files{"docs/a/i.md": "over", "docs/b/i.md": "# B\n"}, "docs/a/i.md", "over", "UNVERIFIABLE docs/b/i.md"),
		"a table in metadata":         withResult(files{".zenodo.json": `{"d": "<table><tr><td>north</td><td>0.39</td></tr></table>"}`}, "s.csv", "north,0.54\n", "UNVERIFIABLE .zenodo.json gives 0.39"),
		"intervals of another level":  withResult(files{"a.py": "t(conf.level = 0.9)", "README.md": "| a | 95% CI |\n|---|---|\n"}, "s.csv", "x\n", "UNVERIFIABLE gives 95% intervals"),
		"intervals of this level":     withResult(files{"a.py": "t(conf.level = 0.9)", "README.md": "| a | 90% CI |\n|---|---|\n"}, "s.csv", "x\n", "MATCH"),
		"a version that they do not":  pinned("numpy", "MATCH"),
		"workers of R":                failsWith("parallel::mclapply(x, f, mc.cores = 2)", " lapply(...)"),
		"workers of Python":           failsWith("    pool.map(f, x)", "    list(pool.map(f, x))"),
		"a task of Python":            failsWith("    pool.submit(f, x)", "(f, x).result()"),
		"a list that lacks its first": ranking("1. north\n2. south\n", "UNVERIFIABLE lists north, south"),
		"a list that has it":          ranking("1. west\n2. north\n", "MATCH"),
		"a winner among all pairings": winners("pack,tabu,1.5\npack,greedy,2.5\n", "UNVERIFIABLE 'pack | greedy'"),
		"a winner that is given":      winners("cut,tabu\npack,greedy\n", "MATCH"),
		"a log that the paper shows":  withResult(files{"m.tex": `\documentclass{article}\begin{document}\verbatiminput{logs/r.log}\end{document}`, "logs/r.log": "safe\n"}, "logs/r.log", "unsafe\n", "UNVERIFIABLE could not be checked"),
		"a round percentage":          withResult(files{"README.md": "| site | % |\n|---|---|\n| north | 70.0 |\n"}, "s.csv", "north,0.700\n", "MATCH"),
		"the year of a peak":          withResult(files{"a.py": "top = 1998", "s.csv": "highest catch,1998\n"}, "s.csv", "highest catch,1998\n", "UNPROVEN a choice typed in"),
		"variables that R dumped":     {files{"a.py": `get0("f")`, "s.R": "f <-\ny ~ x\n"}, alsoReading("s.R"), "UNVERIFIABLE which R once saved"},
		"raw data that are not read":  {files{"README.md": "The raw data are in c.xlsx.", "data/c.xlsx": "\x00", "data/t.dta": "\x00"}, alsoReading("data/t.dta"), "UNVERIFIABLE never the raw data in data/c.xlsx"},
	})
}

// stampedLater is a paper whose second result gives a time that lies so far after the run's.
func stampedLater(code string, by time.Duration, want string) sloppy {
	return sloppy{files{"a.py": code, "r.txt": "Generated on 11 Mar 2024 14:05\n"}, also("r.txt", func(p *process) string {
		p.Read("a.py")
		return "Generated on " + time.Now().UTC().Add(by).Format("02 Jan 2006 15:04") + "\n"
	}), want}
}
