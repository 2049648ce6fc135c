package review

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/format/reading"
)

func TestAStampThatTellsOfTheDataIsNotMasked(t *testing.T) {
	partOf := func(text string) (part reading.Part) {
		for line := range strings.SplitSeq(text, "|") {
			part.Passages = append(part.Passages, reading.Passage{Text: line})
		}
		return part
	}
	today := time.Date(2026, 5, 4, 12, 0, 0, 0, time.UTC)
	witness := stampWitness{began: today, ended: today, elsewhere: true, hasTitle: true}
	for _, c := range []struct {
		published, made string
		masked          bool
	}{
		{"Growth|A. Author|2020-01-02", "Growth|A. Author|2024-03-05", true},
		{"Growth|Published|2020-01-02", "Growth|Published|2024-03-05", true},
		{"Growth|2020-01-02", "Growth|2031-03-05", false},
		{"Estimated peak date|2020-04-15", "Estimated peak date|2020-05-02", false},
		{"The peak is on:|2020-04-15", "The peak is on:|2020-05-02", false},
		{"Breaks|2020-01-02|2020-02-02", "Breaks|2020-01-05|2020-02-07", false},
		{"began 2020-01-02|ended 2020-01-03", "began 2026-05-04|ended 2026-05-04", true},
		{"a 2020-01-02|b 2020-03-04|c 2020-07-08", "a 2026-05-04|b 2026-05-04|c 2026-05-04", false},
		{"numpy 1.2.3|pandas 1.0.1|numpy: 1.2.3", "numpy 2.0.0|pandas 2.2.1|numpy: 2.0.0", true},
		{"Python 3.8.1 is slow|Python 3.11.2 is quick", "Python 3.11.2 is slow|Python 3.8.1 is quick", false},
	} {
		made := partOf(c.made)
		got := witness.vouchesAmong(made, partOf(c.published).Stamps(), made.Stamps())
		if len(got) == 0 || slices.Contains(got, !c.masked) {
			t.Errorf("%q became %q, and is masked so: %v", c.published, c.made, got)
		}
	}
}

func TestATimeOfDayIsTheRunsOnlyInAZoneThatTheCodeMaySet(t *testing.T) {
	began := time.Date(2026, 5, 4, 12, 7, 50, 0, time.UTC)
	for _, c := range []struct {
		clock             string
		setsZone, isOther bool
	}{{"12:07", false, false}, {"12:08", false, false}, {"14:07", false, true}, {"14:07", true, false}, {"17:38", true, false}, {"07:07", true, false}, {"14:20", true, true}, {"07:00", true, true}} {
		witness := stampWitness{began: began, ended: began.Add(20 * time.Second), setsZone: c.setsZone}
		stamps := reading.Part{Passages: []reading.Passage{{Text: "Generated on 4 May 2026 " + c.clock}}}.Stamps()
		if len(stamps) != 1 || witness.hasOtherTime(stamps[0]) != c.isOther {
			t.Errorf("%+v does not hold for %v", c, stamps)
		}
	}
}
