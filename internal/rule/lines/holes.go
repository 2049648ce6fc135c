package lines

import (
	"regexp"
	"sync"
)

// A Kind says what a hole admits.
type Kind string

// The kinds of hole.
const (
	Duration  Kind = "duration"  // 0.31, 12ms, 1.5 seconds, 1m 3s, 0:01:02.5
	Timestamp Kind = "timestamp" // a date, a time of day, both, or seconds since 1970
	Path      Kind = "path"      // text without white space that has a slash or a backslash
	Token     Kind = "token"     // an identifier: letters, digits, _ and -, with a digit or at least six characters
	Version   Kind = "version"   // 3.12.1, v2.0-rc1
	Padding   Kind = "padding"   // spaces, or a rule of one character such as =, of any width
	Any       Kind = "any"       // any text within the line
)

// Kinds lists the kinds of hole.
func Kinds() []Kind { return []Kind{Duration, Timestamp, Path, Token, Version, Padding, Any} }

func kindNames() (names []string) {
	for _, kind := range Kinds() {
		names = append(names, string(kind))
	}
	return names
}

// Hole is how an expected line writes a hole of this kind.
func (k Kind) Hole() string { return "{" + string(k) + "}" }

// Admits reports whether a hole of this kind admits all of text.
func (k Kind) Admits(text string) bool { return wholes()[k].MatchString(text) }

const (
	amount = `(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][+-]?\d+)?`
	unit   = `(?:(?:nano|micro|milli)?seconds?|[nuµμm]?s(?:ecs?)?|minutes?|mins?|m|hours?|hrs?|h|days?|d)`
	clock  = `\d+:\d\d(?::\d\d)?(?:[.,]\d+)?`

	weekday   = `(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +`
	month     = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
	timeOfDay = `[0-2]?\d:[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?(?: ?(?:Z|[+-]\d\d(?::?\d\d)?)(?: [A-Z]{3,5})?| (?:UTC|GMT|[A-Z]{1,3}[SD]?T))?`
	date      = `(?:` + weekday + `)?(?:\d{4}[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d[-/.][0-3]?\d[-/.](?:\d\d){1,2}` +
		`|[0-3]?\d[ -]` + month + `[ -]\d{4}|` + month + ` +[0-3]?\d(?:,? \d{4})?)`
)

var patterns = map[Kind]string{
	// Spaces may come first, since a column of durations is often aligned on the right.
	Duration: ` *(?:` + clock + `|` + amount + `(?: ?` + unit + `(?:,? ?` + amount + ` ?` + unit + `)*)?)`,
	Timestamp: date + `(?:(?:T|_|,? +)` + timeOfDay + `(?: \d{4})?)?|` + timeOfDay +
		`|\d{4}-?[01]\d-?[0-3]\d[T_-]?[0-2]\d-?[0-5]\d(?:-?[0-6]\d(?:\.\d+)?)?Z?|[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?`,
	// A run's own folders lie in the cache, whose path may hold spaces.
	Path:    `\S*[/\\]\S*|(?:/|[A-Za-z]:\\).*[/\\](?:checkout|inputs|work)`,
	Padding: `[ \t]*|=+|-+|_+|\*+|#+|\.+`,
	Token:   `[\w-]*\d[\w-]*|[\w-]{6,}`,
	Version: `v?\d+(?:\.\d+)+(?:[-+._~]?[0-9A-Za-z]+)*\+?`,
	Any:     `.*`,
}

var wholes = sync.OnceValue(func() map[Kind]*regexp.Regexp {
	compiled := map[Kind]*regexp.Regexp{}
	for kind, pattern := range patterns {
		compiled[kind] = regexp.MustCompile(`\A(?:` + pattern + `)\z`)
	}
	return compiled
})
