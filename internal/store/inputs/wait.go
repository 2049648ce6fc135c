package inputs

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// backoff chooses the pauses between attempts that gain nothing.
type backoff struct {
	pauses, failures int
	waited           time.Duration
}

// after returns the pause that follows a failure, or false if it is time to give up.
func (b *backoff) after(failure retryable) (time.Duration, bool) {
	pause := b.next(failure.wait)
	if failure.patient {
		return pause, failure.wait <= longestWait && b.waited <= patience
	}
	b.failures++
	return pause, b.failures < maxFailures
}

// afterOutage is the same for a host that answered before and now takes no connection, as while it restarts.
func (b *backoff) afterOutage() (time.Duration, bool) {
	pause := b.next(0)
	return pause, b.waited <= outage
}

func (b *backoff) next(asked time.Duration) time.Duration {
	const mostDoublings = 16
	pause := max(asked, min(firstWait<<min(b.pauses, mostDoublings), longestPause))
	b.pauses++
	b.waited += pause
	return pause
}

// askedWait returns how long a response says to wait before asking again, and whether it says so at all.
// Retry-After (RFC 9110) outranks the fields that describe a rate limit, which count only if its quota is used up.
func askedWait(header http.Header, now time.Time) (time.Duration, bool) {
	// A time is measured by the server's clock, since ours may differ.
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	if wait, ok := parseWait(header.Get("Retry-After"), now); ok {
		return wait, true
	}
	if wait, ok := rateLimitWait(strings.Join(header.Values("RateLimit"), ","), now); ok {
		return wait, true
	}
	for _, prefix := range []string{"RateLimit-", "X-RateLimit-", "X-Rate-Limit-"} {
		if wait, ok := parseWait(header.Get(prefix+"Reset"), now); ok && header.Get(prefix+"Remaining") == "0" {
			return wait, true
		}
	}
	return 0, false
}

// rateLimitWait reads the IETF draft's RateLimit field. That is a list of limits, as in `"api";r=0;t=30`,
// or in earlier drafts one limit, as in `limit=100, remaining=0, reset=30`.
func rateLimitWait(field string, now time.Time) (longest time.Duration, found bool) {
	if !strings.Contains(field, ";") {
		field = strings.ReplaceAll(field, ",", ";")
	}
	for limit := range strings.SplitSeq(field, ",") {
		values := map[string]string{}
		for parameter := range strings.SplitSeq(limit, ";") {
			name, value, _ := strings.Cut(strings.TrimSpace(parameter), "=")
			values[name] = value
		}
		wait, ok := parseWait(cmp.Or(values["t"], values["reset"]), now)
		if ok && cmp.Or(values["r"], values["remaining"]) == "0" {
			longest, found = max(longest, wait), true
		}
	}
	return longest, found
}

// parseWait reads a number of seconds, a Unix time or an HTTP date.
func parseWait(text string, now time.Time) (time.Duration, bool) {
	const firstUnixTime, lastUnixTime = 1e9, 1e10
	seconds, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && seconds >= 0 && seconds < firstUnixTime:
		return time.Duration(seconds * float64(time.Second)), true
	case err == nil && seconds >= firstUnixTime && seconds < lastUnixTime:
		return max(0, time.Unix(int64(seconds), 0).Sub(now)), true
	}
	when, err := http.ParseTime(text)
	if err != nil {
		return 0, false
	}
	return max(0, when.Sub(now)), true
}
