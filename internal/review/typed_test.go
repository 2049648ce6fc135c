package review

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/experiment/experimenttest"
	"github.com/recheck/recheck/internal/text/numeral"
)

// typed returns what follows the equals sign in the script.
func typed(p *process) string {
	_, numbers, _ := strings.Cut(p.Read("a.py"), "= ")
	return numbers
}

func sumWith(code, values string) string {
	sum := 0.0
	for _, n := range numeral.In(code + " " + values) {
		sum += n.Value
	}
	return fmt.Sprintf("%.3f\n", sum)
}

// computingWith is a paper whose second result follows from the data, and from each number in some code.
func computingWith(script, code, want string) sloppy {
	return sloppy{files{script: code, "data/trial.csv": trial, "out/fit.csv": sumWith(code, "4.25")}, func(p *process) {
		p.Read("data/trial.csv")
		also("out/fit.csv", func(p *process) string { return sumWith(p.Read(script), p.Read("data/values.txt")) })(p)
	}, want}
}

// echoing is a paper whose second result is its script's text, above a number that it computes.
func echoing(code, want string) sloppy {
	return sloppy{files{"a.py": code, "out/n.txt": code + "\n4.250\n"},
		also("out/n.txt", func(p *process) string { return p.Read("a.py") + "\n" + sumWith("", p.Read("data/values.txt")) }), want}
}

// swept is a paper that tries three depths, and has one typed in.
func swept(code, want string) sloppy {
	const sweep = "depth,accuracy\n3,0.6\n4,0.7\n5,0.8\n"
	return sloppy{files{"a.py": code, "README.md": "The tree has the best depth.", "out/sweep.csv": sweep}, also("out/sweep.csv", always(sweep)), want}
}

func TestTypedStarsAreToldFromComputedOnes(t *testing.T) {
	starred := func(isComputed bool) func(*process) {
		return also("out/p.csv", func(p *process) string {
			if rows := p.Read("data/trial.csv"); isComputed && !strings.Contains(rows, "31,4.1\n2,south,45,5.2") {
				return "age,0.1,\n"
			}
			return "age,0.1,***\n"
		})
	}
	paper := files{"a.py": `marks = ["***", ""]`, "data/trial.csv": trial, "out/p.csv": "age,0.1,***\n"}
	wantVerdicts(t, map[string]sloppy{
		"typed":    {paper, starred(false), "UNPROVEN out/p.csv has '***' as it is typed into a.py"},
		"computed": {paper, starred(true), "MATCH"},
	})
}

func TestATypedFindingIsToldFromASetting(t *testing.T) {
	const years = "a,b,Start Year\n2,7,1721\n3,8,1742\n4,9,1754\n"
	total := func(p *process) float64 {
		sum, _ := strconv.ParseFloat(strings.TrimSpace(experimenttest.Sum(p.Read("data/values.txt"))), 64)
		return sum
	}
	wantVerdicts(t, map[string]sloppy{
		"one among computed ones": {
			files{"a.py": "mean = 17.869", "out/fit.csv": "sd,mean\n8.5,17.869\n"},
			also("out/fit.csv", func(p *process) string { return fmt.Sprintf("sd,mean\n%g,%s\n", 2*total(p), typed(p)) }),
			"UNPROVEN out/fit.csv rests on what is typed into a.py (17.869)",
		},
		"a round one that stands alone": {
			files{"a.py": "p = 0.003", "out/p.csv": "p\n0.003\n"}, also("out/p.csv", func(p *process) string { return "p\n" + typed(p) + "\n" }), "UNPROVEN repeats",
		},
		"a list in place of the data": {
			files{"a.py": "x = 19.94 13.56 23.49", "out/fit.csv": "56\n"}, also("out/fit.csv", func(p *process) string { return experimenttest.Sum(typed(p))[:2] + "\n" }),
			"UNPROVEN rests on what is typed into a.py (19.94",
		},
		"a constant that other numbers follow from": {
			files{"a.py": "z = 1.6449", "out/fit.csv": "z,width\n1.6449,6.991\n"}, also("out/fit.csv", func(p *process) string {
				z, _ := strconv.ParseFloat(typed(p), 64)
				return fmt.Sprintf("z,width\n%g,%.3f\n", z, z*total(p))
			}), "MATCH",
		},
		"one that is printed as a percentage": {
			files{"a.py": "auc = 0.8731", "out/fit.csv": "sd,auc\n8.5,87.3\n"}, also("out/fit.csv", func(p *process) string {
				auc, _ := strconv.ParseFloat(typed(p), 64)
				return fmt.Sprintf("sd,auc\n%g,%.1f\n", 2*total(p), 100*auc)
			}), "UNPROVEN (0.8731)",
		},
		"the size of another sample": echoing(`"Observations & 26 "`, "UNPROVEN out/n.txt repeats what is typed into a.py (26)"),
		"a page that is only partly filled in": {files{"RESULTS.md": "median 41.27\nsum 4.25"}, also("RESULTS.md", func(p *process) string {
			return fmt.Sprintf("%s\nsum %g", strings.Split(p.Read("RESULTS.md"), "\n")[0], total(p))
		}), "UNPROVEN typed into RESULTS.md"},
		"a statistic in a legend":       computingWith("a.py", `legend("r = 0.7")`, "UNPROVEN out/fit.csv rests on what is typed into a.py (0.7)"),
		"a pasted number that is stale": computingWith("a.py", "cut = 47  # from table.csv", "UNPROVEN (47)"),
		"a fitted line":                 computingWith("a.py", "abline(42.427, 2.113)", "UNPROVEN (42.427"),
		"a pasted number that holds": {files{"a.py": "sd = 4.26  # from all.csv", "out/fit.csv": "8.510\n"}, func(p *process) {
			p.Write("all.csv", "4.2612\n")
			also("out/fit.csv", func(p *process) string { return sumWith(p.Read("a.py"), p.Read("data/values.txt")) })(p)
		}, "MATCH"},
		"a number that no result rests on":        {files{"a.py": "nudge = 0.137"}, honest, "MATCH"},
		"a constant that nothing explains":        computingWith("a.py", "y = x - 50.825", "UNPROVEN which the command does not compute and nothing cites"),
		"a constant that is cited":                computingWith("a.py", "# Smith et al.\nmale = 50.825\nfemale = 47.31", "MATCH"),
		"the planned size of a group, in a label": computingWith("a.py", `ticks(["north (n=40)", "south (n=40)"])`, "UNPROVEN (40, 40)"),
		"such a size in words":                    computingWith("a.py", `ticks(["north (24 mice)"])`, "UNPROVEN (24)"),
		"a peak on a figure":                      {files{"a.py": `legend("Peak (week 12)")`, "out/a.svg": "<svg/>"}, also("out/a.svg", always("<svg/>")), "UNPROVEN a choice typed in"},
		"a divisor that a recipe hands on":        computingWith("Makefile", "N = 11", "UNPROVEN typed into Makefile (11)"),
		"its true size":                           computingWith("a.py", `ticks(["north (n=6)", "south (n=6)"])`, "MATCH"),
		"a winner":                                {files{"a.py": "k = 1\nprint('Best degree:', k)", "out/k.txt": "Best degree: 1\n"}, also("out/k.txt", always("Best degree: 1\n")), "UNPROVEN a choice typed in that would follow from the data (print("},
		"a winner in a here-document":             {files{"a.py": "Wettest month: October", "out/k.txt": "Wettest month: October\n"}, also("out/k.txt", always("Wettest month: October\n")), "UNPROVEN a choice typed in"},
		"a winner among the settings":             {files{"a.py": `print("selected by AIC:", c["order"])`, "c.yml": "order: 2", "out/k.txt": "selected by AIC: 2\n"}, func(p *process) { p.Read("c.yml"); also("out/k.txt", always("selected by AIC: 2\n"))(p) }, "UNPROVEN a choice typed in"},
		"cuts of an earlier sample":               computingWith("a.py", "cut(x, 387, 458)", "UNPROVEN (387, 458)"),
		"a colour":                                computingWith("a.py", "ink = rgb(31, 119, 184)", "MATCH"),
		"a seed and a width":                      computingWith("a.py", "seed(731)\nwide = 1024", "MATCH"),
		"ids that are left out":                   {files{"a.py": `drop = ["s3", "s7"]`, "data/ids.csv": "id,x\n" + regexp.MustCompile(`(?m)^(\d+),.*`).ReplaceAllString(trial[18:], "s$1,1")}, alsoReading("data/ids.csv"), "UNPROVEN a choice typed in"},
		"tertiles that nothing works out":         {files{"a.py": "cut(x, 40, 50)", "out/by_tertile.csv": "1\n"}, also("out/by_tertile.csv", always("1\n")), "UNPROVEN is said to go by 'tertile'"},
		"tertiles that are worked out":            {files{"a.py": "qcut(x, 3)", "out/by_tertile.csv": "1\n"}, also("out/by_tertile.csv", always("1\n")), "MATCH"},
		"a depth that the sweep no longer picks":  swept("depth = 4", "UNPROVEN out/sweep.csv has a better one"),
		"the depth that it picks":                 swept("depth = 5", "MATCH"),
		"a winner that is computed":               {files{"a.py": "k = argmin(bic)\nprint('Best degree:', k)", "out/k.txt": "Best degree: 1\n"}, also("out/k.txt", always("Best degree: 1\n")), "MATCH"},
		"the letters of a test":                   {files{"a.py": `t["group"] = ["a", "b"]`, "out/k.csv": "x,0.5,a\ny,0.1,b\n"}, also("out/k.csv", always("x,0.5,a\ny,0.1,b\n")), "UNPROVEN a choice typed in"},
		"stars on a figure":                       {files{"a.py": `ax.text(1, 2, "**")`, "out/a.svg": "<svg/>"}, also("out/a.svg", always("<svg/>")), "UNPROVEN a choice typed in"},
		"a count that R is given":                 {files{"a.py": "excluded <- 14", "out/n.txt": "excluded 14"}, also("out/n.txt", func(p *process) string { return strings.Replace(p.Read("a.py"), "<- ", "", 1) }), "UNPROVEN repeats what is typed into a.py (14)"},
		"a depth in one line of JSON": {files{"c.json": `{"seed": 1, "depth": 4}`, "README.md": "The tree has the best depth.", "out/sweep.csv": "depth,accuracy\n3,0.6\n4,0.7\n5,0.8\n"}, func(p *process) {
			p.Read("c.json")
			also("out/sweep.csv", always("depth,accuracy\n3,0.6\n4,0.7\n5,0.8\n"))(p)
		}, "UNPROVEN out/sweep.csv has a better one"},
		"the planned size of each group": {files{"a.py": "group_size = 7", "data/trial.csv": trial, "out/n.csv": "site,n\nnorth,7\n"}, func(p *process) {
			p.Read("data/trial.csv")
			also("out/n.csv", func(p *process) string { return "site,n\nnorth," + typed(p) + "\n" })(p)
		}, "UNPROVEN the data give north another size"},
		"a selection that is only printed":          {files{"a.py": "best = step(m)\nprint(best)\nwrite.csv(m, 'out/m.csv')", "README.md": "m.csv is selected by AIC.", "out/m.csv": "1\n"}, also("out/m.csv", always("1\n")), "UNPROVEN works out no such thing"},
		"a selection that goes into another file":   {files{"a.py": "best = step(m)\nwrite(best, 'log.txt')\nwrite(m, 'out/m.csv')", "README.md": "m.csv is selected by AIC.", "out/m.csv": "1\n"}, also("out/m.csv", always("1\n")), "UNPROVEN works out no such thing"},
		"the place of a label":                      computingWith("a.py", "ax.text(\n    0.44,\n    0.68, label)", "UNPROVEN (0.44)"),
		"a number after that call":                  computingWith("a.py", "ax.text(\n    1, 2, label)\nplot(0.44 * x)", "UNPROVEN (0.44)"),
		"a number that the label prints":            computingWith("a.py", "text(1, 2, paste(name, 0.44))", "UNPROVEN (0.44)"),
		"the lowest, which is no place in the west": {files{"a.py": "k = 1\nprint('Lowest BIC:', k)", "out/k.txt": "Lowest BIC: 1\n"}, also("out/k.txt", always("Lowest BIC: 1\n")), "UNPROVEN a choice typed in"},
		"a value that stands in after an error":     computingWith("a.py", "try:\n    cut = median(x)\nexcept KeyError:\n    cut = 20", "UNPROVEN (20)"),
		"the same in R":                             computingWith("a.py", "cut <- tryCatch(median(x), error = function(e) 20)", "UNPROVEN (20)"),
		"one that is not needed":                    {files{"a.py": "except KeyError:\n    cut = 20"}, honest, "MATCH"},
		"a setting after such a block":              computingWith("a.py", "except KeyError:\n    pass\ncut = 20", "MATCH"),
		"a round line that is called a fit":         computingWith("a.py", `plot(x, 2.0 * x + 4.1, label="least-squares fit")`, "UNPROVEN (2.0, 4.1)"),
		"a model that is only named the best":       {files{"a.py": "write(AIC(a, b), 'aic.csv')\nwrite(b, 'out/lowest_aic.csv')", "out/lowest_aic.csv": "1\n"}, also("out/lowest_aic.csv", always("1\n")), "UNPROVEN works out no such thing"},
		"round heights of bars":                     computingWith("a.py", "b.bar(groups, [35, 50, 70])", "UNPROVEN (35, 50, 70)"),
		"the place of a peak":                       computingWith("a.py", `annotate("peak", xy=(12.37, 3.41))`, "UNPROVEN (12.37, 3.41)"),
		"a cut that was read off":                   computingWith("a.py", "CUT = 56", "UNPROVEN (56)"),
		"points that were read off":                 computingWith("a.py", "pts <- c(5, 4, 2)", "UNPROVEN (5, 4, 2)"),
		"a grid of settings":                        computingWith("a.py", "ks <- c(2, 4, 5)", "MATCH"),
		"a row that is dropped by its place":        computingWith("a.py", "fit(d[-c(58), ])", "UNPROVEN a choice typed in"),
		"shares of an old total":                    computingWith("a.py", "t.share = 100 * t.firms / 10", "UNPROVEN (10)"),
		"a median that nothing computes":            {files{"a.py": "f(x > 50)", "README.md": "It is split at its median age."}, honest, "UNPROVEN go by 'at its median'"},
		"a median that is computed":                 {files{"a.py": "f(x > median(x))", "README.md": "It is split at its median age."}, honest, "MATCH"},
		"a largest group that is typed":             {files{"a.py": "relevel(g, 'north')", "README.md": "The reference is the largest group."}, honest, "UNPROVEN go by 'is the largest'"},
		"a limit that the code lacks":               {files{"a.py": "d[d.site != 'north']", "README.md": "Sites with fewer than 10 rows are dropped."}, honest, "UNPROVEN go by 'fewer than 10'"},
		"a limit that it has":                       {files{"a.py": "d[d.share <= 0.2]", "README.md": "Items with more than 20% missing are dropped."}, honest, "MATCH"},
		"counts that are handed to a test":          computingWith("a.py", "fisher([[12, 23], [29, 8]])", "UNPROVEN (12, 23, 29"),
		"columns that are taken by their places":    computingWith("a.py", "d[, c(14, 2, 23)]", "MATCH"),
		"a divisor that was counted":                computingWith("a.py", "f(total / 26)", "UNPROVEN (26)"),
		"a date with slashes":                       computingWith("a.py", `f(day == "05/03/17")`, "MATCH"),
		"the hours of a day":                        computingWith("a.py", "f(total / 24)", "MATCH"),
		"two counts on one line":                    computingWith("a.py", "a, b = 10, 13", "UNPROVEN (10, 13)"),
		"answers that were pasted":                  computingWith("a.py", `split("2314421114531255")`, "UNPROVEN (2314421114531255)"),
		"a default of the shell":                    echoing("enrolled,${enrolled:-60}", "UNPROVEN (60)"),
		"a direction in a row":                      echoing("| Pax | $(m wt) | down |", "UNPROVEN a choice typed in"),
		"a winner in a row":                         echoing("| a | b |\n| Wettest month | July |", "UNPROVEN a choice typed in"),
		"a round setting":                           computingWith("a.py", "cut = 52.5", "MATCH"),
		"a setting that a search found":             computingWith("params.yml", "best_k: 7", "UNPROVEN typed into params.yml (7)"),
		"a choice that was once computed":           {files{"a.py": `drop = ["P03", "P09"]  # flagged by the check`}, honest, "UNPROVEN a.py has a choice typed in"},
		"a choice that the protocol makes":          {files{"a.py": `drop = ["P03", "P09"]  # withdrew consent`}, honest, "MATCH"},
		"a count among computed ones":               echoing(`("excluded", 14)`, "UNPROVEN repeats what is typed into a.py (14)"),
		"a number of another paper": {
			files{"a.py": "smith_et_al(2019) = 3.21", "out/fit.csv": "3.21\n"}, also("out/fit.csv", func(p *process) string { return typed(p) + "\n" }), "MATCH",
		},
		"counts that no half of the data moves": {
			files{"data/values.txt": "1\n1\n1\n1\n0.25\n", "out/flow.csv": "50,16,34\n"}, also("out/flow.csv", always("50,16,34\n")), "UNPROVEN out/flow.csv is the same whichever part",
		},
		"counts of the first rows": {files{"data/values.txt": "1\n1\n1\n1\n0.25\n", "out/flow.csv": "50,16,34\n"}, also("out/flow.csv", func(p *process) string {
			return fmt.Sprintf("50,16,3%d\n", min(4, 1+len(strings.Fields(p.Read("data/values.txt")))))
		}), "MATCH"},
		"a finding that only a year moves": {files{"a.py": "d.Start.Year", "data/t.csv": years, "out/table.csv": "1742\n"}, func(p *process) {
			rows := strings.Split(p.Read("data/t.csv"), "\n")
			if len(rows) < 4 {
				p.Exit(1)
				return
			}
			p.Write("out/table.csv", strings.Split(rows[2], ",")[2]+"\n")
		}, "MATCH"},
		"data that reach a result unseen": {nil, func(p *process) {
			var sum string
			p.Start("sh", func(p *process) {
				p.Start("make", func(p *process) {
					p.Start("awk", func(p *process) { sum = experimenttest.Sum(p.Read("data/values.txt")) })
				})
			})
			p.Write("out/table.csv", "sum\n"+sum)
		}, "MATCH"},
		"the size of an earlier sample, as a divisor": computingWith("a.py", "N = 11", "UNPROVEN (11)"),
		"the spread of earlier data":                  computingWith("a.py", "score_sd = 1.934", "UNPROVEN (1.934)"),
		"the spread of these data":                    computingWith("a.py", "score_sd = 1.681", "MATCH"),
		"output that was pasted into a report": {files{"r.Rmd": "## 17.869", "out/r.md": "8.5 17.869"}, also("out/r.md", func(p *process) string {
			return fmt.Sprintf("%g %s", 2*total(p), strings.TrimPrefix(p.Read("r.Rmd"), "## "))
		}), "UNPROVEN typed into r.Rmd"},
		"an estimate among the settings": {files{"params.json": `{"slope": 17.869}`, "out/fit.csv": "8.5,17.869\n"}, also("out/fit.csv", func(p *process) string {
			return fmt.Sprintf("%g,%s\n", 2*total(p), strings.Trim(p.Read("params.json"), `{"slope: }`))
		}), "UNPROVEN typed into params.json"},
		"the heights of bars": {files{"a.py": "h = [60, 15, 25]", "out/bars.svg": "<svg><text>[60, 15, 25]</text></svg>"},
			also("out/bars.svg", func(p *process) string { return "<svg><text>" + typed(p) + "</text></svg>" }), "UNPROVEN out/bars.svg rests on what is typed into a.py (60"},
		"a median among the settings": computingWith("settings.ini", "median_score = 5.2", "UNPROVEN typed into settings.ini (5.2)"),
		"the size of this sample":     computingWith("a.py", "N = 12", "MATCH"),
		"the sizes of earlier groups": computingWith("a.py", `{"north": 4, "south": 7}`, "UNPROVEN (4, 7)"),
		"the doses of the groups":     echoing(`dose = {"north": 0, "south": 70}`, "MATCH"),
		"levels that label a table": {
			files{"a.py": "levels = 0.05,0.975", "out/fit.csv": "0.05,0.975\n"}, also("out/fit.csv", func(p *process) string { return typed(p) + "\n" }), "MATCH",
		},
		"a computed number that the code holds by chance": {
			files{"a.py": "width = 3.14", "out/fit.csv": "3.14\n"}, also("out/fit.csv", func(p *process) string { return fmt.Sprintf("%.2f\n", total(p)-1.11) }), "MATCH",
		},
	})
}

func TestNoEchoPassesForLackOfTime(t *testing.T) {
	var code, numbers string
	for i := range 45 {
		code, numbers = code+fmt.Sprintf("x = %d.5\n", 10+i), numbers+fmt.Sprintf("%d.5\n", 10+i)
	}
	paper := func(result func(*process) string, want string) sloppy {
		return sloppy{files{"a.py": code, "out/n.txt": numbers + "1466.750\n"}, also("out/n.txt", result), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"settings": paper(func(p *process) string {
			return strings.ReplaceAll(p.Read("a.py"), "x = ", "") + sumWith(p.Read("a.py"), p.Read("data/values.txt"))
		}, "UNPROVEN too slow to try whether each such number is a setting"),
		"numbers that agree by chance": paper(func(p *process) string { return numbers + sumWith(p.Read("a.py"), p.Read("data/values.txt")) }, "MATCH"),
		"a finding after those": paper(func(p *process) string {
			return strings.Replace(numbers, "54.5\n", strings.Split(p.Read("a.py"), "x = ")[45], 1) + sumWith(code, p.Read("data/values.txt"))
		}, "UNPROVEN (54.5), which nothing computes"),
	})
}

func TestATypedPeriodIsHeldAgainstTheData(t *testing.T) {
	period := func(last, want string) sloppy {
		paper := echoing("print('2015-"+last+"')", want)
		paper.files["data/y.csv"] = "year,no2\n2015,40\n2019,38\n2022,31\n"
		play := paper.play
		paper.play = func(p *process) { p.Read("data/y.csv"); play(p) }
		return paper
	}
	wantVerdicts(t, map[string]sloppy{"an old one": period("2019", "UNPROVEN (2019), which nothing computes"), "theirs": period("2022", "MATCH")})
}
