// Package timestamp decides whether a text is a real date and time, in ISO 8601
// or in a strftime layout. Names of days and months are English.
package timestamp

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Layout recognises one way to write a time.
type Layout struct {
	// Each group of a form is named for the directive that it reads.
	forms []*regexp.Regexp
}

const (
	hourOfDay = `(?:[01]\d|2[0-3])`
	zone      = `(?:Z|[+-]` + hourOfDay + `(?::?[0-5]\d)?)`
	fraction  = `(?:[.,]\d+)?`
)

// Compile reads a strftime layout. The empty layout is ISO 8601: a date and a
// time, with T or a space between them, and with or without a zone.
func Compile(layout string) (*Layout, error) {
	patterns := []string{
		`(?P<Y>\d{4})-(?P<m>\d\d)-(?P<d>\d\d)[T ](?P<H>\d\d):(?P<M>\d\d)(?::(?P<S>\d\d)` + fraction + `)?` + zone + `?`,
		`(?P<Y>\d{4})(?P<m>\d\d)(?P<d>\d\d)T(?P<H>\d\d)(?P<M>\d\d)(?:(?P<S>\d\d)` + fraction + `)?` + zone + `?`,
	}
	if layout != "" {
		pattern, err := translate(layout)
		if err != nil {
			return nil, err
		}
		patterns = []string{pattern}
	}
	l := &Layout{}
	for _, pattern := range patterns {
		form, err := regexp.Compile(`\A` + pattern + `\z`)
		if err != nil {
			return nil, fmt.Errorf("layout %q cannot be used: %w", layout, err)
		}
		l.forms = append(l.forms, form)
	}
	return l, nil
}

var shorthands = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%X", "%H:%M:%S",
	"%R", "%H:%M", "%D", "%m/%d/%y", "%x", "%m/%d/%y", "%r", "%I:%M:%S %p", "%c", "%a %b %e %H:%M:%S %Y",
	"%h", "%b", "%:z", "%z", "%n", "\n", "%t", "\t", "%N", "%f", "%3N", "%f", "%6N", "%f", "%9N", "%f")

var directives = map[string]string{
	"Y": `(?P<Y>\d{4})`, "y": `(?P<y>\d\d)`, "j": `(?P<j>\d{3})`,
	"m": `(?P<m>\d\d)`, "-m": `(?P<m>\d\d?)`,
	"d": `(?P<d>\d\d)`, "-d": `(?P<d>\d\d?)`, "e": `(?P<d>[ \d]?\d)`,
	"H": `(?P<H>\d\d)`, "-H": `(?P<H>\d\d?)`, "k": `(?P<H>[ \d]?\d)`,
	"I": `(?P<I>\d\d)`, "-I": `(?P<I>\d\d?)`, "l": `(?P<I>[ \d]?\d)`,
	"M": `(?P<M>\d\d)`, "-M": `(?P<M>\d\d?)`, "S": `(?P<S>\d\d)`, "-S": `(?P<S>\d\d?)`,
	"f": `\d{1,9}`, "s": `\d{1,11}`, "p": `(?:AM|PM|am|pm)`, "P": `(?:am|pm)`,
	"z": zone, "Z": `(?:[A-Z]{2,5}|[+-]\d\d(?:\d\d)?)`,
	"a": `(?P<a>Sun|Mon|Tue|Wed|Thu|Fri|Sat)`,
	"A": `(?P<a>Sunday|Monday|Tuesday|Wednesday|Thursday|Friday|Saturday)`,
	"b": `(?P<b>Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)`,
	"B": `(?P<b>January|February|March|April|May|June|July|August|September|October|November|December)`,
}

func translate(layout string) (string, error) {
	var pattern strings.Builder
	fields := 0
	for rest := shorthands.Replace(layout); rest != ""; {
		literal, after, found := strings.Cut(rest, "%")
		pattern.WriteString(regexp.QuoteMeta(literal))
		if !found {
			break
		}
		name := after[:min(1, len(after))]
		if name == "-" {
			name = after[:min(2, len(after))]
		}
		rest = after[len(name):]
		switch field, known := directives[name]; {
		case name == "%":
			pattern.WriteByte('%')
		case known:
			pattern.WriteString(field)
			fields++
		default:
			return "", fmt.Errorf("layout %q has the unknown directive %q; write a literal percent sign as %%%%", layout, "%"+name)
		}
	}
	if fields == 0 {
		return "", fmt.Errorf("layout %q has no directive; write it as strftime does, such as %%Y-%%m-%%d %%H:%%M:%%S", layout)
	}
	return pattern.String(), nil
}

// Valid reports whether text has the layout and names a time that exists.
func (l *Layout) Valid(text string) bool {
	return slices.ContainsFunc(l.forms, func(form *regexp.Regexp) bool {
		groups := form.FindStringSubmatch(text)
		if groups == nil {
			return false
		}
		// What the layout leaves out is taken from a long month of a leap year.
		m := moment{year: 2000, month: 1, day: 1, dayOfYear: 1}
		for i, name := range form.SubexpNames() {
			if name != "" && groups[i] != "" {
				m.set(name[0], groups[i])
			}
		}
		return m.exists()
	})
}

type moment struct {
	year, month, day, dayOfYear int
	hour, minute, second        int
	weekday                     string
	hasYear, hasMonth, hasDay   bool
}

func (m *moment) set(directive byte, text string) {
	n, _ := strconv.Atoi(strings.TrimSpace(text)) // names read as zero
	switch directive {
	case 'Y':
		m.year, m.hasYear = n, true
	case 'y':
		m.year, m.hasYear = 1969+(n+31)%100, true // POSIX: 69 is 1969, and 68 is 2068
	case 'm':
		m.month, m.hasMonth = n, true
	case 'b':
		m.month, m.hasMonth = 1+strings.Index("JanFebMarAprMayJunJulAugSepOctNovDec", text[:3])/3, true
	case 'd':
		m.day, m.hasDay = n, true
	case 'j':
		m.dayOfYear = n
	case 'a':
		m.weekday = text
	case 'H':
		m.hour = n
	case 'I':
		if n < 1 || n > 12 {
			m.hour = 24
		}
	case 'M':
		m.minute = n
	case 'S':
		m.second = n
	}
}

func (m moment) exists() bool {
	date := time.Date(m.year, time.Month(m.month), m.day, 0, 0, 0, 0, time.UTC)
	leapSecond := m.second == 60 && m.minute == 59
	weekdayKnown := m.hasYear && m.hasMonth && m.hasDay
	return int(date.Month()) == m.month && date.Day() == m.day &&
		time.Date(m.year, 1, m.dayOfYear, 0, 0, 0, 0, time.UTC).Year() == m.year &&
		m.hour < 24 && m.minute < 60 && (m.second < 60 || leapSecond) &&
		(!weekdayKnown || strings.HasPrefix(date.Weekday().String(), m.weekday))
}
