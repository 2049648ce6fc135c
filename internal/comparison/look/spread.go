package look

import (
	"math"
	"slices"

	"github.com/recheck/recheck/internal/format/reading"
)

// This file holds the published numbers of an unseeded result against those of several runs.

// A Spread says how the numbers that vary between runs stand to the published ones.
type Spread struct {
	// Varying counts the numbers that vary, measured times apart.
	Varying int
	// Judged counts those that have a published partner and enough runs, and Inside those of them that lie in the 95% prediction interval.
	Judged, Inside int
	// Outside is the first published number that does not, and Low and High are its interval.
	Outside   string
	Low, High float64
}

// fewestRuns is the number of runs below which an interval is too wide to say anything.
const fewestRuns = 5

// studentT holds the 97.5th percentile of Student's t, from 4 degrees of freedom on. The last serves for more, and is then a little wide.
var studentT = []float64{2.776, 2.571, 2.447, 2.365, 2.306, 2.262}

// A place is a passage's text or one cell of a table.
type place struct{ part, passage, row, column int }

type numbered struct {
	frame   string
	numbers []string
}

// numbersOf returns the texts that hold numbers, and their places in order.
func numbersOf(d *reading.Document) (texts map[place]numbered, places []place) {
	texts = map[place]numbered{}
	add := func(at place, text, heading string) {
		if frame, numbers := Split(duration().ReplaceAllString(text, "")); len(numbers) > 0 && !timeHeading().MatchString(heading) {
			texts[at], places = numbered{frame, numbers}, append(places, at)
		}
	}
	for i, part := range d.Parts {
		for j, p := range part.Without(func(reading.Stamp) bool { return true }).Passages {
			add(place{part: i, passage: j}, p.Text, "")
			for row, cells := range p.Rows {
				for column, cell := range cells {
					heading := ""
					if column < len(p.Rows[0]) {
						heading = p.Rows[0][column]
					}
					add(place{i, j, row, column}, cell, heading)
				}
			}
		}
	}
	return texts, places
}

// SpreadOf pairs numbers by their places, where the words around them are the same in every run.
func SpreadOf(published *reading.Document, runs []*reading.Document) (s Spread) {
	theirs, _ := numbersOf(published)
	first, places := numbersOf(runs[0])
	ours := []map[place]numbered{first}
	for _, run := range runs[1:] {
		texts, _ := numbersOf(run)
		ours = append(ours, texts)
	}
	for _, at := range places {
		fits := func(texts map[place]numbered) bool {
			return texts[at].frame == first[at].frame && len(texts[at].numbers) == len(first[at].numbers)
		}
		if slices.ContainsFunc(ours, func(texts map[place]numbered) bool { return !fits(texts) }) {
			continue
		}
		for n := range first[at].numbers {
			values := make([]float64, len(ours))
			for i, texts := range ours {
				values[i], _ = valueOf(texts[at].numbers[n])
			}
			if slices.Min(values) == slices.Max(values) {
				continue
			}
			if s.Varying++; len(values) >= fewestRuns && fits(theirs) {
				s.judge(theirs[at].numbers[n], values)
			}
		}
	}
	return s
}

func (s *Spread) judge(published string, values []float64) {
	var mean, squares float64
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	reach := studentT[min(len(values)-fewestRuns, len(studentT)-1)] * math.Sqrt(squares/(n-1)*(1+1/n))
	s.Judged++
	if value, _ := valueOf(published); math.Abs(value-mean) <= reach {
		s.Inside++
	} else if s.Outside == "" {
		s.Outside, s.Low, s.High = published, mean-reach, mean+reach
	}
}
