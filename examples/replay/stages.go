package main

import (
	"encoding/json"
	"fmt"
	"os"
)

// A pipeline holds what one stage hands to the next.
type pipeline struct {
	settings, out string
	digests       map[string]string // of each file read or written

	below  int
	primes []int
	widest gap
}

type gap struct {
	After int `json:"after"`
	Width int `json:"width"`
}

func (p *pipeline) sieve() (string, error) {
	text, err := os.ReadFile(p.settings)
	if err != nil {
		return "", err
	}
	var settings struct{ Below int }
	if err := json.Unmarshal(text, &settings); err != nil {
		return "", err
	}
	p.below = settings.Below
	if p.below < 4 || p.below > 1e8 {
		return "", fmt.Errorf("below is %d, which is not from 4 to 100000000", p.below)
	}
	p.digests[p.settings] = digest(text)
	composite := make([]bool, p.below)
	for n := 2; n < p.below; n++ {
		if composite[n] {
			continue
		}
		p.primes = append(p.primes, n)
		for multiple := 2 * n; multiple < p.below; multiple += n {
			composite[multiple] = true
		}
	}
	return fmt.Sprintf("found %d primes\n", len(p.primes)), p.writeJSON("primes.json.gz", p.primes)
}

// gaps lists each gap that is wider than all before it.
func (p *pipeline) gaps() (string, error) {
	table, records := []byte("after,width\n"), 0
	for i, prime := range p.primes[1:] {
		if next := (gap{p.primes[i], prime - p.primes[i]}); next.Width > p.widest.Width {
			p.widest, records = next, records+1
			table = fmt.Appendf(table, "%d,%d\n", next.After, next.Width)
		}
	}
	return fmt.Sprintf("found %d record gaps\n", records), p.write("gaps.csv", table)
}

func (p *pipeline) summary() (string, error) {
	return "wrote summary.json\n", p.writeJSON("summary.json", struct {
		Primes       int               `json:"primes"`
		Widest       gap               `json:"widest"`
		PrimesSHA256 string            `json:"primes_sha256"`
		Inputs       map[string]string `json:"inputs"`
	}{len(p.primes), p.widest, p.digests["primes.json.gz"], map[string]string{p.settings: p.digests[p.settings]}})
}
