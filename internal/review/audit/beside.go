package audit

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file finds the single values that an input keeps beside its data: in a comment, a title, an attribute or a field. Each may once have been computed from them.

// remarksIn gives the comments of a table, and the lines above its header, as statements. Their numbers are then tried as those in code are.
func (a *Audit) remarksIn(name string) (remarks []statement) {
	text := a.commit.Text(name)
	if text == "" || a.account.Roles[name] != experiment.Data || a.sizeOf(name) > mostRead || a.commit.HoldsSettings(name) {
		return nil
	}
	titles := 0
	if !isJSON(name) && !strings.HasPrefix(text, "<") {
		titles = a.commit.Grid(name).Titles
	}
	for i, one := range strings.Split(text, "\n") {
		if i >= titles && !isRemark().MatchString(one) || len(remarks) == shortTable {
			continue
		}
		said := strings.TrimLeft(one, "#%; \t")
		if origin := experiment.OriginIn(said, 0); origin != experiment.Outside {
			remarks = append(remarks, statement{script: name, line: i, code: said, origin: origin})
		}
	}
	if remarks != nil && a.originOfFile(name) == experiment.Outside {
		return nil
	}
	return remarks
}

var (
	isRemark     = lazyregexp.New(`^[#%]`)
	statesLength = lazyregexp.New(`(?im)^#+ *(tokens|words|rows|records|lines|n) *[:=] *(\d+)\s*$`)
)

// whyOldLength tells of a comment that gives the length of its file, where the code names that and the file has another.
func (a *Audit) whyOldLength(name string) string {
	text := a.commit.Text(name)
	found := statesLength().FindStringSubmatch(text[:min(len(text), 1<<10)])
	if found == nil || !experiment.HoldsWord(a.code, found[1]) || int64(len(text)) != a.sizeOf(name) {
		return ""
	}
	body := strings.TrimSpace(experiment.WithoutComments(text))
	lines := len(slices.DeleteFunc(strings.Split(body, "\n"), func(one string) bool { return strings.TrimSpace(one) == "" }))
	if slices.Contains([]float64{float64(len(strings.Fields(body))), float64(lines), float64(lines - 1)}, valueOf(found[2])) {
		return ""
	}
	return name + " says '" + strings.TrimSpace(found[0]) + "', and has another length"
}

// whyOldRemark tells of a comment that gives a statistic of one of its table's columns, within that one's range, and which the column does not have.
func (a *Audit) whyOldRemark(name string) string {
	t := a.tableOf(name)
	for _, s := range a.remarksIn(name) {
		for at := 0; t != nil && t.isWhole() && at < len(t.Header) && statisticName().MatchString(s.code); at++ {
			summary := summaryOf(slices.DeleteFunc(t.numbersWith(0)[min(at, len(t.Rows[0])-1)], math.IsNaN))
			isOld := func(n numeral.Numeral) bool {
				return len(summary) > 2 && n.IsOdd() && n.Value > summary[0] && n.Value < summary[1] && !slices.ContainsFunc(summary, n.Rounds) && !a.made.all.Give(n)
			}
			if experiment.HoldsWord(strings.ToLower(s.code), t.Header[at]) && slices.ContainsFunc(numeral.In(s.code), isOld) {
				return name + " says '" + excerpt.Start(s.code, 50) + "', and that column gives another value"
			}
		}
	}
	return ""
}

var countsAlleles = lazyregexp.New(`(?:^|;)AN=(\d+)`)

// whyOldAlleles tells of a VCF whose count of called alleles the code may take, and its genotypes do not give. That happens when samples are dropped.
func (a *Audit) whyOldAlleles(name string) string {
	const info, firstSample = 7, 9
	text := a.textIn(name)
	if !strings.HasPrefix(text, "##fileformat=VCF") {
		return ""
	}
	for one := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSpace(one), "\t")
		if len(cells) <= firstSample || !strings.HasSuffix(one, "\n") || !strings.HasPrefix(cells[info+1], "GT") {
			continue
		}
		called := 0
		for _, sample := range cells[firstSample:] {
			genotype, _, _ := strings.Cut(sample, ":")
			called += len(digits().FindAllString(genotype, -1))
		}
		if said := countsAlleles().FindStringSubmatch(cells[info]); said != nil && valueOf(said[1]) != float64(called) && takesInfo().MatchString(a.liveCode) {
			return name + " gives AN=" + said[1] + " at " + cells[0] + ":" + cells[1] + ", where its genotypes have " + strconv.Itoa(called) + " alleles"
		}
	}
	return ""
}

var takesInfo = lazyregexp.New(`\binfo\b|\ba[cnf]=|["']a[cnf]["']|\$8\b|\[\[?(?:, ?)?[78]\]|\bv8\b|-f ?[\d,-]*8`)

// A field is the numbers under one name in a file such as HDF5, R's or JSON.
type field struct {
	count int
	// digits is how many the most precise of its first decimals have.
	digits int
	// isNew says that one of those looks measured, and nothing gives it.
	isNew bool
}

// lastKey is the end of a place in such a file, without what only says that the values follow.
var lastKey = lazyregexp.New(`([A-Za-z_]\w*)(?:"\])?(?:\[\d+\])*$`)

// whyField tells of a short field beside long ones, that is named as a result is and has another value, or that the code takes and a program seems to have written.
func (a *Audit) whyField(ctx context.Context, name string) string {
	const personsDigits, longer = 9, 4
	if a.sizeOf(name) > mostRead || a.ofSeries[experiment.ShapeOf(name)] != name || !hasSuffix(name, ".h5 .hdf5 .nc .npz .mat .rds .rda .rdata .json") {
		return ""
	}
	fields, longest := map[string]field{}, 0
	source := manuscript.Source{Name: name, Version: experiment.Version{Name: name, Tree: a.commit.Top}}
	// What cannot be read is held to the rules for other files.
	_ = source.Places(ctx, func(at string, numbers []string) {
		key := lastKey().FindStringSubmatch(strings.TrimSuffix(strings.TrimSuffix(at, ".data"), ".values"))
		if key == nil {
			return
		}
		own := fields[key[1]]
		if own.count += len(numbers); own.count <= shortTable {
			own.digits = max(own.digits, longestDigits(strings.Join(numbers, " ")))
			own.isNew = own.isNew || slices.ContainsFunc(numeral.In(strings.Join(numbers, " ")), a.isNew)
		}
		fields[key[1]], longest = own, max(longest, own.count)
	})
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		own, origin := fields[key], a.saidOf(key)
		isComputed := own.digits > personsDigits || statisticName().MatchString(key) || origin == experiment.Own
		isOldResult := own.isNew && (statisticName().MatchString(key) || slices.ContainsFunc(a.outputs, func(output string) bool { return experiment.HoldsWord(output, key) }))
		if own.count <= shortTable && longer*own.count <= longest && origin != experiment.Outside && (isOldResult || isComputed && experiment.HoldsWord(a.liveCode, strings.ToLower(key))) {
			return name + " keeps " + key + " beside its data, and the command does not compute that value"
		}
	}
	return ""
}
