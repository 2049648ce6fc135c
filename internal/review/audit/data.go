package audit

import (
	"bytes"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file reads the committed tables: what plainly follows from each, and whether one may follow from another.

// A table is the start of a committed table of text.
type table struct {
	name, shape, text string
	role              experiment.Role
	experiment.Grid
	// length counts all its rows. Words has those of its cells.
	length int
	words  map[string]bool
	// digits is how many its most precise decimals have.
	digits int
}

// shortTable is the length up to which a table is one to look things up in.
const shortTable = 30

// mostRead bounds what is read of one file.
const mostRead = 32 << 20

// readTable returns nil for a file that is no table.
func (a *Audit) readTable(name string) *table {
	t := newTable(name, a.textIn(name), a.account.Roles[name])
	if t != nil {
		t.length = max(len(t.Rows), bytes.Count(bytes.TrimSpace(experiment.UnpackedStart(a.commit.Path(name), mostRead)), []byte("\n")))
	}
	return t
}

// newTable leaves the length to its caller.
func newTable(name, text string, role experiment.Role) *table {
	t := &table{name: name, shape: experiment.ShapeOf(name), text: text, role: role, Grid: experiment.GridOf(text), words: map[string]bool{}}
	if len(t.Rows) == 0 {
		return nil
	}
	t.digits = longestDigits(text)
	for _, one := range wordsOf(anyExponent().ReplaceAllString(text, "")) {
		t.words[one] = true
	}
	return t
}

// textIn is a committed file's text, be it compressed or not.
func (a *Audit) textIn(name string) string {
	if compression, _ := tree.CompressionOf(name); compression == tree.Uncompressed || tree.IsArchiveName(name) {
		return a.commit.Text(name)
	}
	return experiment.AsText(experiment.UnpackedStart(a.commit.Path(name), experiment.LongestText))
}

var anyExponent = lazyregexp.New(`\d[eE][-+]?\d`)

func (t *table) column(at int) (cells []string) {
	for _, row := range t.Rows {
		cells = append(cells, row[min(at, len(row)-1)])
	}
	return cells
}

func (t *table) heading(at int) string {
	if at < len(t.Header) {
		return t.Header[at]
	}
	return ""
}

var isMissing = lazyregexp.New(`(?i)^(?:na|nan|null|none|true|false|)$`)

// addFacts notes a table's labels, its size and that of its groups, and a summary of each column. The rows of a short one are facts too.
func (t *table) addFacts(k *known) {
	const shortLabel = 3
	k.facts.add(wordsOf(t.name+" n rows total"), float64(t.length), float64(len(t.Rows)), float64(len(t.Rows[0])))
	for at := range t.Rows[0] {
		heading, counts := wordsOf(t.heading(at)), map[string]int{}
		for _, one := range heading {
			k.columns[one] = true
		}
		var values []float64
		for _, cell := range t.column(at) {
			if value, err := strconv.ParseFloat(cell, 64); err == nil && !math.IsNaN(value) {
				values = append(values, value)
			}
			counts[cell]++
			k.hasGaps = k.hasGaps || cell == "" || cell == "NA"
		}
		k.facts.add(heading, append(summaryOf(values), float64(len(counts)))...)
		for cell, count := range counts {
			if words := wordsOf(cell); len(words) <= shortLabel && len(values) < len(t.Rows)/2 && !isMissing().MatchString(cell) {
				k.facts.add(words, float64(count))
				for _, one := range words {
					k.labels[one] = t.name + "\x00" + strconv.Itoa(at)
				}
			}
		}
	}
	if len(t.Rows) <= shortTable && len(t.Groupings()) == 0 {
		for _, row := range t.Rows {
			k.facts.addText(strings.Join(row, " "))
		}
	}
}

// The places of some of the figures that summaryOf returns.
const greatestOfAll, meanOfAll, medianOfAll, spreadOfAll = 1, 2, 3, 4

// summaryOf returns the least and the greatest of some values, their mean and median, and their standard deviation of both kinds.
func summaryOf(values []float64) []float64 {
	if len(values) < 2 {
		return values
	}
	slices.Sort(values)
	var sum, squares float64
	for _, value := range values {
		sum, squares = sum+value, squares+value*value
	}
	n, last := float64(len(values)), len(values)-1
	around := max(0, squares-sum*sum/n)
	return []float64{values[0], values[last], sum / n, (values[last/2] + values[(last+1)/2]) / 2, math.Sqrt(around / n), math.Sqrt(around / (n - 1))}
}

// isKeyedBy reports whether most cells of a column are another table's: those of its column of the same name, its words, or its headings.
func (t *table) isKeyedBy(other *table) bool {
	for at := range t.Rows[0] {
		theirs := map[string]bool{}
		if same := slices.Index(other.Header, t.heading(at)); same >= 0 && t.heading(at) != "" {
			for _, cell := range other.column(same) {
				theirs[cell] = true
			}
		}
		cells := t.column(at)
		strangers := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return theirs[cell] || word().MatchString(cell) && other.hasWordsOf(cell) })
		// Numbers that recur are answers, which any two tables share.
		isKey := word().MatchString(cells[0]) || 2*countDistinct(cells) > len(cells)
		if isKey && 2*len(strangers) < len(cells) {
			return true
		}
	}
	return false
}

func (t *table) hasWordsOf(text string) bool {
	return !slices.ContainsFunc(wordsOf(text), func(one string) bool { return !t.words[one] })
}

func (t *table) countNewWords(other *table) (count int) {
	for one := range t.words {
		if !other.words[one] {
			count++
		}
	}
	return count
}

// bringsWords reports whether a column is mostly of words that another table lacks. Nothing computes those.
func (t *table) bringsWords(other *table) bool {
	for at := range t.Rows[0] {
		cells := t.column(at)
		old := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool {
			_, err := strconv.ParseFloat(cell, 64)
			return err != nil && !isMissing().MatchString(cell) && !other.hasWordsOf(cell) && !isComputedWord().MatchString(cell)
		})
		if 2*len(old) < len(cells) {
			return true
		}
	}
	return false
}

var (
	// isComputedWord is a word with which code sorts rows.
	isComputedWord = lazyregexp.New(`(?i)^(?:train\w*|test|valid\w*|holdout|yes|no|high|low|mid|medium|pass|fail|keep|drop|in|out|(?:cluster|fold|[qck])[_ ]?\d+)$`)
	// statisticName is what code computes, as a column, a variable or a file is named for it.
	statisticName = lazyregexp.New(`(?i)(?:^|[^a-z])(?:means?|avg|average|medians?|sd|std|stdev|sem|se|estimates?|est|coefs?|coefficients?|slopes?|intercepts?|ci|p[-_. ]?val(?:ue)?s?|padj|auc|rmse|accuracy|r2|corr|` +
		`best|optimal|selected|tuned|fitted|fits?|pred(?:s|icted|ictions?)?|resid\w*|propensity|pscore|imputed|clusters?|pc\d|z_?scores?|outliers?|posterior|boot(?:strap)?s?|summary|stats|ranks?|ranking|results?)(?:$|[^a-z])`)
)

// namesStatistic reports whether a table or one of its columns is named for what code computes.
func (t *table) namesStatistic() bool {
	return statisticName().MatchString(path.Base(t.name) + " " + strings.Join(t.Header, " "))
}

// longestDigits returns how many digits the most precise decimals of a text have. A person or an instrument gives few, and a program many.
func longestDigits(text string) (most int) {
	const start = 16 << 10
	for _, n := range numeral.In(text[:min(len(text), start)]) {
		if !n.IsWhole() {
			most = max(most, n.Digits())
		}
	}
	return most
}
