package audit

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/tree"
	formattable "github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file explains the marks of significance in a result. Shuffled data hold no effect, so a mark that is computed goes, and one that is typed stays.

var (
	mark = lazyregexp.New(`(?i)(?:[\d)$^{,|\t"'] ?)(\*{1,3})(?:$|[\s,|}"'\\&$])|(< ?0?\.0+[15])\b|(?:^|[^t ]|[^t] )\b(significant(?:ly)?|reject(?:ed)?)\b`)
	// isLegend is a line that says what the marks mean.
	isLegend = lazyregexp.New(`(?i)signif\. codes|\*\W*p ?[$\\]*<|\bnotes?\b`)
)

// marksIn returns the marks of each line that also gives a number.
func marksIn(text string) (marks []string) {
	for one := range strings.Lines(text) {
		for _, found := range mark().FindAllStringSubmatch(one, -1) {
			if !isLegend().MatchString(one) && (len(numeral.In(mark().ReplaceAllString(one, " "))) > 0 || found[2] == "" && !strings.ContainsAny(one[:min(len(one), 40)], ",\t") || found[1] != "") {
				marks = append(marks, strings.Join(found[1:], ""))
			}
		}
	}
	return marks
}

func (t *typing) findMarks(ctx context.Context) (*Unexplained, error) {
	var edited *experiment.Edited
	for _, w := range t.question.Watched {
		marks := marksIn(experiment.TableText(t.run.Outputs[w.MadeAs]))
		script := t.typesMarks(w, marks)
		if script == "" {
			continue
		}
		if edited == nil {
			var edits []experiment.Edit
			for _, data := range t.tables {
				if data.role == experiment.Data && t.commit.Has(data.name) {
					edits = append(edits, experiment.Edit{File: data.name, Rewrite: shuffled(data.name)})
				}
			}
			var err error
			if edited, err = t.question.With(ctx, "the numbers of each column of the data shuffled, to see the marks of significance go", edits...); err != nil {
				return nil, err
			}
		}
		if edited.Broke || slices.Equal(marks, marksIn(experiment.TableText(edited.Outputs[w.MadeAs]))) {
			return &Unexplained{script, w.Name + " has '" + marks[0] + "' as it is typed into " + script + ", and shuffling the data does not change that"}, nil
		}
	}
	return nil, nil
}

// decides is code that chooses by a comparison.
var decides = lazyregexp.New(`(?:[<>]|-[lg][te])=? ?[\w.$]|\b(?:cut|symnum|findInterval)\(`)

// typesMarks returns a script that has one of a result's marks on a line which decides nothing, nor follows one that does.
func (t *typing) typesMarks(w experiment.Watched, marks []string) string {
	for _, script := range t.question.SourcesOf(w) {
		before := ""
		for _, s := range t.statementsOf(script) {
			texts := strings.Join(quoted().FindAllString(s.code, -1), " ")
			if !t.commit.IsScript(script) {
				texts = s.code
			}
			isTyped := slices.ContainsFunc(marks, func(one string) bool { return strings.Contains(texts, one) }) && !isLegend().MatchString(texts)
			if isTyped && !decides().MatchString(withoutTexts(before+s.code)) {
				return script
			}
			before = s.code
		}
	}
	return ""
}

// shuffled is shuffleColumns for a file that may be compressed.
func shuffled(name string) tree.Rewrite {
	compression, _ := tree.CompressionOf(name)
	return func(changed io.Writer, original io.Reader) error {
		payload := tree.Payload(original, compression, tree.Limits{})
		defer payload.Close()
		return tree.Compress(changed, compression, func(to io.Writer) error { return shuffleColumns(to, payload) })
	}
}

// shuffleColumns deals the cells of each column of numbers out anew, but for one that numbers the rows. It does so in the same way each time.
func shuffleColumns(changed io.Writer, original io.Reader) error {
	const mostCells = 5_000_000
	text, err := io.ReadAll(original)
	if err != nil {
		return err
	}
	body, random := formattable.Guess(text, mostCells).Body, rand.New(rand.NewPCG(1, 1))
	var orders [][]int
	for column := 0; len(body) > 1 && column < len(body[0].Cells); column++ {
		order := random.Perm(len(body))
		if _, err := strconv.ParseFloat(string(bytes.TrimSpace(body[0].Cells[column].Text)), 64); err != nil || column == 0 && !bytes.Contains(body[0].Cells[0].Text, []byte(".")) {
			slices.Sort(order)
		}
		orders = append(orders, order)
	}
	var out bytes.Buffer
	end := 0
	for i, row := range body {
		for column, order := range orders {
			cell, from := row.Cells[column], body[order[i]]
			out.Write(text[end : int(row.Offset)+cell.Start])
			out.Write(from.Raw[from.Cells[column].Start:from.Cells[column].End])
			end = int(row.Offset) + cell.End
		}
	}
	out.Write(text[end:])
	_, err = out.WriteTo(changed)
	return err
}
