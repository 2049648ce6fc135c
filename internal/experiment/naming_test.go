package experiment

import (
	"strings"
	"testing"
)

func TestOutputsAreFoundHoweverTheirNamesArePutTogether(t *testing.T) {
	// Each case has the files that the code writes, and after a bar some that it does not.
	for code, files := range map[string]string{
		`df.to_csv(os.path.join("out", "a.csv")); pd.read_csv("b.csv")`:                               "out/a.csv | b.csv",
		"path = 'out/a.csv'\nopen(path, 'w')\npath = 'b.csv'\nopen(path)":                             "out/a.csv | b.csv",
		"raw = 'b.csv'\nlog.write(raw)\nwrite.csv(raw, 'a.csv')":                                      "a.csv | b.csv",
		"def tidy(raw, clean):\n    open(clean, 'w').write(open(raw).read())\ntidy('b.csv', 'a.csv')": "a.csv | b.csv",
		`open(f"work/fit_{group}.json", "w")`:                                                         "work/fit_a.json | work/raw.json other/fit_a.json",
		`open(f"{name}.csv", "w")`:                                                                    "| data/raw.csv",
		`open(source.replace(".csv", "_clean.csv"), "w")`:                                             "data/raw_clean.csv | data/raw.csv",
		`write.csv(x, file.path("supplement", paste0(n, ".csv")))`:                                    "supplement/S1.csv | data/raw.csv",
		`ggsave(sprintf("../figs/%s.pdf", n))`:                                                        "figs/a.pdf | paper/a.pdf",
		"fit b.csv > t && mv t data/a.txt; zip -q all.zip b.csv\nexport delimited using c.csv":        "data/a.txt all.zip c.csv | b.csv",
		"sort data/b.txt > results/${name}.txt":                                                       "results/a.txt | data/b.txt",
		"appendix/%.dat: data/%.csv\n\tfit $< > $@\n#build/a.csv: data/b.csv\n#\tcut $<\n":            "appendix/a.dat build/a.csv | data/b.csv",
	} {
		written, others, _ := strings.Cut(files, "|")
		for name := range strings.FieldsSeq(written + others) {
			if got := MentionsIn(code).Writes(name); got != strings.Contains(" "+written, " "+name+" ") {
				t.Errorf("%s: writes %s is %v", code, name, got)
			}
		}
	}
}

func FuzzMentionsIn(f *testing.F) {
	f.Add("def put(p):\n  open(p,'w')\nx = join('a', f'{b}.csv')\nput(x)\n%.dat: a.csv\n\tcp")
	f.Fuzz(func(t *testing.T, code string) {
		if m := MentionsIn(code); m.OnlyReads("a.csv") && !m.Names("a.csv") {
			t.Error("a file is read and not named")
		}
	})
}
