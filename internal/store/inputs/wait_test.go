package inputs

import (
	"context"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAskedWait(t *testing.T) {
	const none = -1
	now := time.Unix(1_800_000_000, 0)
	for fields, want := range map[string]time.Duration{
		"Retry-After: 7": 7,
		"Retry-After: Mon, 01 Jan 2024 00:00:09 GMT|Date: Mon, 01 Jan 2024 00:00:00 GMT": 9,
		`Retry-After: 7|RateLimit: "api";r=0;t=30`:                                       7,
		`RateLimit: "api";r=0;t=30`:                                                      30,
		`RateLimit: "day";r=90;t=5000, "burst";r=0;t=3|RateLimit: "minute"; t=40; r=0`:   40,
		"RateLimit: limit=100, remaining=0, reset=12":                                    12,
		"RateLimit-Remaining: 0|RateLimit-Reset: 5":                                      5,
		"X-RateLimit-Remaining: 0|X-RateLimit-Reset: 1800000060":                         60,
		"X-RateLimit-Remaining: 59|X-RateLimit-Reset: 1800000060":                        none,
		`RateLimit: "api";r=3;t=30`:                                                      none,
		"Retry-After: NaN":                                                               none,
		"Retry-After: -3":                                                                none,
	} {
		header := http.Header{}
		for field := range strings.SplitSeq(fields, "|") {
			name, value, _ := strings.Cut(field, ": ")
			header.Add(name, value)
		}
		if got, asked := askedWait(header, now); asked != (want != none) || asked && got != want*time.Second {
			t.Errorf("%s: got %v, %t; want %d s", fields, got, asked, want)
		}
	}
}

func TestRefusedConnections(t *testing.T) {
	for name, test := range map[string]struct {
		refused func(dial int) bool
		reason  string
		dials   int
	}{
		"while the host restarts": {func(dial int) bool { return dial > 1 && dial < 8 }, "", 8},
		"from the start":          {func(int) bool { return true }, "check the URL", 1},
		"for good":                {func(dial int) bool { return dial > 1 }, "try again later", 8},
	} {
		t.Run(name, func(t *testing.T) {
			var resumedAt string
			s := serve(t, first(cut(whole), func(w http.ResponseWriter, r *http.Request, n int64) {
				resumedAt = r.Header.Get("Range")
				whole(w, r, n)
			}))
			outage = 200 * time.Millisecond
			dials := 0
			s.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
				dials++
				if test.refused(dials) {
					return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
				}
				return new(net.Dialer).DialContext(ctx, network, address)
			}
			err := s.place(t)
			if (err == nil) != (test.reason == "") || err != nil && !strings.Contains(err.Error(), test.reason) || dials != test.dials {
				t.Errorf("got %v after %d dials, want %q after %d", err, dials, test.reason, test.dials)
			}
			if err == nil && resumedAt != "bytes=8192-" {
				t.Errorf("resumed with the range %q", resumedAt)
			}
		})
	}
}
