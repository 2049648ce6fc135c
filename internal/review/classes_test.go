package review

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
)

// withColumn is a paper whose code takes a column of sixty people, which a function gives by their row and weight.
func withColumn(heading string, cell func(row int, weight float64) string, more files, want string) sloppy {
	text := "id,weight," + heading + "\n"
	for row := range 60 {
		text += fmt.Sprintf("P%d,%.1f,%s\n", row, weightOf(row), cell(row, weightOf(row)))
	}
	stored := files{"a.py": "d['" + heading + "']", "data/people.csv": text}
	maps.Copy(stored, more)
	return sloppy{stored, alsoReading(slices.DeleteFunc(slices.Sorted(maps.Keys(stored)), func(name string) bool { return name == "README.md" || name == "a.py" })...), want}
}

func weightOf(row int) float64 { return 50.3 + float64(row*37%60)*0.7 }

func TestAColumnThatNoLongerFitsItsMeasure(t *testing.T) {
	band := func(shift func(row int) float64, want string) sloppy {
		return withColumn("band", func(row int, weight float64) string { return fmt.Sprint(weight+shift(row) > 71) }, nil, want)
	}
	squared := func(off float64, want string) sloppy {
		return withColumn("w2", func(row int, weight float64) string {
			return fmt.Sprintf("%.2f", math.Pow(weight+off*float64(row%7/6), 2))
		}, nil, want)
	}
	share := func(more float64, want string) sloppy {
		for row := range 60 {
			more += weightOf(row)
		}
		return withColumn("share", func(_ int, weight float64) string { return fmt.Sprintf("%.5f", weight/more) }, nil, want)
	}
	dosed := func(middle float64, want string) sloppy {
		return withColumn("dose", func(_ int, weight float64) string {
			if weight < 70 {
				return fmt.Sprintf("%.1f", 100+(middle-100)*(weight-50)/20)
			}
			return fmt.Sprintf("%.1f", middle+(400-middle)*(weight-70)/30)
		}, files{"data/chart.csv": "weight,mg,form\n50,100,syrup\n70,300,pill\n100,400,drip\n"}, want)
	}
	filled := func(value, want string) sloppy {
		text := "gap,reading\n" + strings.Repeat("yes,"+value+"\n", 5)
		for row := range 59 {
			text += fmt.Sprintf("no,%.1f\n", 50.3+0.7*float64(row*37%59))
		}
		return sloppy{files{"a.py": "d['reading']", "data/readings.csv": text}, alsoReading("data/readings.csv"), want}
	}
	scaled := func(of func(float64) float64, want string) sloppy {
		return withColumn("other", func(_ int, weight float64) string { return fmt.Sprintf("%.4f", of(weight)) }, nil, want)
	}
	defined := func(sentence, want string) sloppy {
		return withColumn("km", func(row int, _ float64) string { return fmt.Sprint(11 + row*row%53) }, files{"README.md": sentence, "data/homes.csv": "place,kind\nAlde,bog\nCarr,fen\n"}, want)
	}
	wantVerdicts(t, map[string]sloppy{
		"a sharp cut":                       band(func(int) float64 { return 0 }, "MATCH"),
		"classes that overlap":              band(func(row int) float64 { return float64(row%5-2) * 1.5 }, "MATCH"),
		"a cut of older values":             band(func(row int) float64 { return float64(row%9/8) * (142 - 2*weightOf(row)) }, "UNVERIFIABLE a sharp cut of weight but for a few rows"),
		"a stated cut of older values":      band(func(row int) float64 { return float64(row%5-2) * 1.5 }, "UNVERIFIABLE at the 71 that its authors give in most rows").with(files{"README.md": "We set band for those above 71."}),
		"a check that also fails at random": band(func(row int) float64 { return float64(row%7/6) * 40 }, "MATCH"),
		"gaps that an old median fills":     filled("66.5", "UNVERIFIABLE has 66.5 wherever gap is set"),
		"gaps that the present one fills":   filled("70.6", "MATCH"),
		"relative to the mean":              scaled(func(weight float64) float64 { return weight / 70.95 }, "MATCH"),
		"relative to an old mean":           scaled(func(weight float64) float64 { return weight / 66.37 }, "UNVERIFIABLE on a scale that the data nearly give"),
		"centred on an old one":             scaled(func(weight float64) float64 { return weight - 66.37 }, "UNVERIFIABLE on a scale that the data nearly give"),
		"relative to a round number":        scaled(func(weight float64) float64 { return weight / 70 }, "MATCH"),
		"in another unit":                   scaled(func(weight float64) float64 { return weight * 2.20462 }, "MATCH"),
		"a column of gaps in two spellings": withColumn("band", func(row int, _ float64) string { return []string{"", "NA"}[row%2] }, nil, "MATCH"),
		"a current square":                  squared(0, "MATCH"),
		"a stale one":                       squared(0.4, "UNVERIFIABLE follows from other columns in 52 of 60 rows"),
		"shares of the total":               share(0, "MATCH"),
		"shares of an old total":            share(400, "UNVERIFIABLE as shares of another total"),
		"read off a chart":                  dosed(300, "MATCH"),
		"read off an older one":             dosed(260, "UNVERIFIABLE may have been read off data/chart.csv"),
		"defined by another table":          defined("`km` is the straight line to the place in data/homes.csv.", "UNVERIFIABLE the authors work the column km"),
		"defined by nothing we have":        defined("`km` is the way to the clinic.", "MATCH"),
	})
}

func TestAColumnThatPartsOfOthersGive(t *testing.T) {
	// Each returns the cells of a row, of which the stored one follows from the others. With off it is stale.
	rules := map[string]func(row, off int) string{
		"day,stored":  func(row, off int) string { return fmt.Sprintf("2023-%02d-11,%d", 1+row*5%12, 1+(row*5+off)%12) },
		"date,stored": func(row, off int) string { return fmt.Sprintf("2023-05-%02d,%t", 1+row%28, (row%7 >= 5) != (off > 0)) },
		"start,end,stored": func(row, off int) string {
			return fmt.Sprintf("09:%02d,10:%02d,%d", row*7%50, row*11%60, 60+row*11%60-row*7%50+15*off)
		},
		"metres,secs,stored": func(row, off int) string {
			return fmt.Sprintf("%d,%d,%.2f", 500+row*37%61*40, 100+row*23%59*9, 3.6*float64((500+row*37%61*40)*(1+off))/float64(100+row*23%59*9))
		},
		"fever,cough,rash,stored": func(row, off int) string {
			return fmt.Sprintf("%d,%d,%d,%t", row%4/3, row%5/4, row%7/6, (row%4/3+row%5/4+row%7/6 > 0) != (off > 0))
		},
		"seq,stored": func(row, off int) string {
			return fmt.Sprintf("%s,%d", strings.Repeat("G", row*7%20)+strings.Repeat("A", 20-row*7%20), 5*(row*7%20)+10*off)
		},
		"stored,left,right": func(row, off int) string {
			return fmt.Sprintf("%d,%d,%d", 40+row*7%31+row*11%29+4*off, 20+row*7%31, 20+row*11%29)
		},
		"text,stored": func(row, off int) string { return fmt.Sprintf("%s,%d", "abcdefghijklm"[:3+row*7%10], 3+row*7%10+2*off) },
		"target,answer,stored": func(row, off int) string {
			return fmt.Sprintf("%c,%c,%t", 'a'+row%4, 'a'+(row+row%3/2)%4, (row%3 < 2) != (off > 0))
		},
		"left,right,stored": func(row, off int) string {
			return fmt.Sprintf("%d,%d,%d", 20+row*7%31, 20+row*11%29, max(20+row*7%31, 20+row*11%29)+4*off)
		},
	}
	cases := map[string]sloppy{}
	for header, cells := range rules {
		for stale, want := range []string{"MATCH", "UNVERIFIABLE the column stored of data/rows.csv"} {
			text := header + "\n"
			for row := range 70 {
				text += cells(row, stale*(row%13/12)) + "\n"
			}
			cases[header+" "+want] = sloppy{files{"a.py": "d['stored']", "data/rows.csv": text}, alsoReading("data/rows.csv"), want}
		}
	}
	for last, want := range []string{"UNVERIFIABLE a series of others without q4", "MATCH"} {
		text := "q1,q2,q3,q4,stored\n"
		for row := range 20 {
			text += fmt.Sprintf("%d,%d,%d,%d,%d\n", row%5, row%3, row%4, row%7, row%5+row%3+row%4+last*(row%7))
		}
		cases["items "+want] = sloppy{files{"a.py": "d['stored']", "data/rows.csv": text}, alsoReading("data/rows.csv"), want}
	}
	wantVerdicts(t, cases)
}

func TestAPoolInAnotherLayout(t *testing.T) {
	pooling := func(loggers int, want string) sloppy {
		stored := files{"data/soil.csv": "logger,day,temp\n"}
		for at, logger := range []string{"north", "ridge", "valley"} {
			for day := range 12 {
				whole, tenths := 3+4*at+day*5%7, day*3%10
				if stored["data/loggers/"+logger+".txt"] += fmt.Sprintf("%02d.05.2024;%d,%d\n", day+1, whole, tenths); at < loggers {
					stored["data/soil.csv"] += fmt.Sprintf("%s,2024-05-%02d,%d.%d\n", logger, day+1, whole, tenths)
				}
			}
		}
		return sloppy{stored, alsoReading("data/soil.csv"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"of all files":   pooling(3, "MATCH"),
		"of two of them": pooling(2, "UNVERIFIABLE beside data/loggers/valley.txt, and not its own"),
	})
}

func TestAFileThatTheReadmeCountsAndTheCommandDoesNot(t *testing.T) {
	beside := func(name, text, sentence, want string) sloppy {
		return withColumn("arm", func(row int, _ float64) string { return []string{"drug", "sham"}[row%2] }, nil, want).with(files{name: text, "README.md": sentence})
	}
	const jobs, recoding = "job,class\nclerk,service\nwelder,manual\nwaiter,service\nporter,", `{"clerk": "service", "welder": "manual", "waiter": "service", "porter": "manual"}`
	batch := "id,weight,arm\n"
	for row := range 40 {
		batch += fmt.Sprintf("Q%d,%.1f,drug\n", row, weightOf(row))
	}
	cohorts := func(limit float64, want string) sloppy {
		text := "id,cohort\n"
		for row := range 60 {
			text += fmt.Sprintf("P%d,%s\n", row, map[bool]string{true: "jumbo", false: "other"}[weightOf(row) >= limit])
		}
		return withColumn("arm", func(int, float64) string { return "drug" }, files{"a.py": "d['cohort']", "data/cohorts.csv": text, "README.md": "Jumbos are those of 70 kg or more."}, want)
	}
	wantVerdicts(t, map[string]sloppy{
		"classes as the code types them":           beside("data/codebook.csv", jobs+"manual\n", "", "MATCH").with(files{"a.py": recoding}),
		"a class that was corrected":               beside("data/codebook.csv", jobs+"service\n", "", "UNVERIFIABLE and not porter").with(files{"a.py": recoding}),
		"sizes that are far from the present ones": withColumn("arm", func(row int, _ float64) string { return []string{"drug", "sham", "none"}[row%3] }, files{"data/sizes.csv": "arm,k\ndrug,11\nsham,32\nnone,17\n"}, "UNVERIFIABLE may be a tally of other data"),
		"another batch":                            beside("data/batch2.csv", batch, "All batches are analysed.", "UNVERIFIABLE does not read data/batch2.csv"),
		"nothing said of it":                       beside("data/batch2.csv", batch, "", "MATCH"),
		"ids that still count":                     beside("data/withdrawn.txt", "P3\n", "Those in withdrawn.txt are excluded.", "UNVERIFIABLE has P3"),
		"ids that are gone":                        beside("data/withdrawn.txt", "P99\n", "Those in withdrawn.txt are excluded.", "MATCH"),
		"classes of another table's measure":       cohorts(70, "MATCH"),
		"those of an old limit":                    cohorts(80, "UNVERIFIABLE a cut of another table's column, and not at the 70"),
	})
}

// with adds some files that the command leaves alone.
func (s sloppy) with(more files) sloppy {
	maps.Copy(s.files, more)
	return s
}

func TestACountOfSomeRowsOfEachGroup(t *testing.T) {
	counting := func(heading string, off int, sentence, want string) sloppy {
		trials, people := "pid,answer\n", "pid,"+heading+"\n"
		for person := range 10 {
			wrong := 5 + person*7%10
			trials += strings.Repeat(fmt.Sprintf("P%d,miss\n", person), wrong) + strings.Repeat(fmt.Sprintf("P%d,hit\n", person), 40-wrong)
			people += fmt.Sprintf("P%d,%d\n", person, wrong+off*(person/8))
		}
		return sloppy{files{"a.py": "d['" + heading + "']", "README.md": sentence, "data/trials.csv": trials, "data/people.csv": people}, alsoReading("data/trials.csv", "data/people.csv"), want}
	}
	wantVerdicts(t, map[string]sloppy{
		"a stale one":         counting("slips", 3, "", "UNVERIFIABLE the column slips of data/people.csv may sum up"),
		"one that is defined": counting("lapses", 0, "A lapse is a slow trial in data/trials.csv.", "UNVERIFIABLE the authors work the column lapses"),
		"a current one":       counting("slips", 0, "", "MATCH"),
	})
}

func TestAResultsSharesOfATypedTotal(t *testing.T) {
	shares := func(percent, want string) sloppy {
		return besideResults(files{"out/sites.csv": "site,percent\nnorth," + percent + "\nsouth," + percent + "\n"}, files{}, want)
	}
	wantVerdicts(t, map[string]sloppy{
		"of the data's length":       shares("50.0", "MATCH"),
		"of another, with no header": besideResults(files{"out/shares.csv": "north,42.9\nsouth,42.9\n"}, files{}, "UNPROVEN as shares of another total"),
		"of another":                 shares("42.9", "UNPROVEN as shares of another total"),
	})
}

func TestMeasurementsInJSONAreNoSettings(t *testing.T) {
	wantVerdicts(t, map[string]sloppy{
		"records": computingWith("raw/runs.json", `{"runs": [{"ms": 31.03}, {"ms": 30.62}, {"ms": 31.16}, {"ms": 29.19}, {"ms": 33.14}]}`, "MATCH"),
		"a value": computingWith("raw/runs.json", `{"ms": 31.03}`, "UNPROVEN typed into raw/runs.json"),
	})
}

func TestASettingThatTheDataPick(t *testing.T) {
	wantVerdicts(t, map[string]sloppy{
		"by another column":       computingWith("a.py", "# knee is the age where score levels off\nimport os\nknee = 45\n", "UNPROVEN typed into a.py (45)"),
		"by the README":           {files{"a.py": `base = "north"`, "README.md": "Scores are relative to the site that did worst.", "data/trial.csv": trial}, alsoReading("data/trial.csv"), "UNPROVEN has a choice typed in"},
		"as a statistic":          computingWith("a.py", "k = 4  # the number of sites\n", "UNPROVEN typed into a.py (4)"),
		"as one that holds":       computingWith("a.py", "k = 2  # the number of sites\n", "MATCH"),
		"as a limit to one":       computingWith("a.py", "k = 4  # the minimum group size\n", "MATCH"),
		"as a part of the sample": {files{"a.py": "cut = 50", "README.md": "We take the older half of the sample.", "data/trial.csv": trial}, alsoReading("data/trial.csv"), "UNPROVEN go by 'older half"},
		"as the size of a group":  computingWith("a.py", "m = sum(x) / 7\n", "UNPROVEN typed into a.py (7)"),
		"as a count in a label":   computingWith("a.py", "each = 5\nlabel = f'{g} ({each} mice)'\n", "UNPROVEN typed into a.py (5)"),
		"as counts on an axis":    computingWith("a.py", `names = ["Saline (5)", "Drug (5)"]`, "UNPROVEN typed into a.py (5, 5)"),
		"as the right counts":     computingWith("a.py", `names = ["Saline (6)", "Drug (6)"]`, "MATCH"),
		"as the right count":      computingWith("a.py", "each = 6\nlabel = f'{g} ({each} mice)'\n", "MATCH"),
		"by a share to reach":     {files{"a.py": "keep = 2", "README.md": "It keeps enough axes to reach 90%.", "data/trial.csv": trial}, alsoReading("data/trial.csv"), "UNPROVEN go by 'reach 90'"},
		"by the authors":          computingWith("a.py", "# knee is the age where we split\nimport os\nknee = 45\n", "MATCH"),
	})
}
