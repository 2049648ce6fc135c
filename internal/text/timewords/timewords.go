// Package timewords lists the words by which programs label a time. Both new and draft go by them.
package timewords

import "strings"

// Each list is lower-case words, parted by spaces.
const (
	// Labels name a time that was measured, or a moment.
	Labels = "time timestamp duration elapsed took runtime wall walltime wallclock cputime uptime latency mtime ctime"
	// Seconds are the spellings of the one unit that often stands for a label, as in "seconds: 3".
	Seconds = "seconds secs sec"
	// Units are the other units of time, written out.
	Units = "millis milliseconds msec microseconds micros usec nanoseconds nanos minutes mins hours"
)

// Pattern returns a regular expression that matches any word of the lists.
func Pattern(lists ...string) string {
	return "(?:" + strings.Join(strings.Fields(strings.Join(lists, " ")), "|") + ")"
}
