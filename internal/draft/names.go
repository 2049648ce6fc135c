package draft

import (
	"slices"
	"strings"
)

// A name is the lower-case words of a key, a column or a label in text.
type name []string

var wordPattern = lazyRegexp(`[A-Z]+[a-z]*|[a-z]+`)

func nameOf(text string) name { return mapped(wordPattern().FindAllString(text, -1), strings.ToLower) }

type vocabulary map[string]bool

func words(list string) vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsSeq(list) {
		v[word] = true
	}
	return v
}

var (
	timeWords = words(`time seconds secs sec millis milliseconds msec microseconds micros usec nanoseconds nanos
		minutes mins hours duration elapsed took runtime wall walltime wallclock cputime uptime latency timestamp mtime ctime`)
	leadingTimeWords = words("elapsed seconds duration timestamp")
	takenWords       = words("taken spent total used")
	unitWords        = words("s ms us ns")
	timeGroupWords   = words("times timings timing durations seconds elapsed")
	momentWords      = words("at ts start started end ended finish finished created updated modified now date generated built")
	// A count, a rate or a setting is not a measured time, whatever else its name says.
	notTimeWords = words("rate count num n number limit timeout budget ratio speedup steps percent pct fraction")

	idWords     = words("id uuid guid uid nonce")
	runWords    = words("run job request session trace span task execution invocation correlation build nonce")
	digestWords = words("hash sha digest checksum md crc commit fingerprint revision etag content")
	rankWords   = words(`best winner top selected chosen rank ranks ranked ranking order ordered ordering sorted
		leaderboard standings sequence route tour path permutation predicted prediction predictions answer
		steps history tokens words labels classes schedule priority nearest neighbors neighbours shuffled split`)

	// The fields that say whose record it is, where several write at once.
	writerWords = words("package test worker thread task job suite shard logger process goroutine")
	sizeWords   = words("size bytes length")
)

func (n name) has(v vocabulary) bool {
	return slices.ContainsFunc(n, func(word string) bool { return v[word] })
}

func (n name) endsIn(v vocabulary) bool { return len(n) > 0 && v[n[len(n)-1]] }

func (n name) deniesTime() bool { return n.has(notTimeWords) || slices.Contains(n, "per") }

// saysTime reports whether a number of this name is a time.
func (n name) saysTime() bool {
	if per := slices.Index(n, "per"); per >= 0 {
		n = n[:per] // seconds per step is a time, and steps per second is not
	}
	switch {
	case len(n) == 0:
		return false
	case n[len(n)-1] == "took" || n[len(n)-1] == "elapsed":
		return true
	case n.has(notTimeWords):
		return false
	case len(n) == 1:
		return timeWords[n[0]]
	}
	timeTaken := n[len(n)-2] == "time" && n.endsIn(takenWords)
	return timeTaken || leadingTimeWords[n[0]] && len(n) == 2 || n.endsIn(timeWords) || n.endsIn(unitWords)
}
