package draft

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/policy"
)

type algorithm struct {
	name policy.Digest
	new  func() hash.Hash
}

// algorithms are told apart by the bytes in a digest.
var algorithms = map[int]algorithm{
	md5.Size: {policy.MD5, md5.New}, sha1.Size: {policy.SHA1, sha1.New},
	sha256.Size: {policy.SHA256, sha256.New}, sha512.Size: {policy.SHA512, sha512.New},
}

// A digestIndex finds members by their digests. An algorithm other than SHA-256
// is run only once the evidence holds a digest of its length.
type digestIndex struct {
	members []*member
	mu      sync.Mutex
	tables  map[[2]int]map[string][]*member // by size of digest, and run
	crowds  map[string]map[string][]*member // by digests, then by the end of a name
}

func (x *digestIndex) lookup(run int, digest string) []*member {
	algorithm, known := algorithms[len(digest)]
	if !known {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	key := [2]int{len(digest), run}
	if x.tables[key] == nil {
		table := map[string][]*member{}
		for _, m := range x.members {
			if m.sums == nil {
				continue
			}
			sum, err := m.sums[run], error(nil)
			if algorithm.name != policy.SHA256 {
				sum, err = m.sum(run, false, algorithm.new())
			}
			if err == nil {
				table[sum] = append(table[sum], m)
			}
		}
		if x.tables == nil {
			x.tables = map[[2]int]map[string][]*member{}
		}
		x.tables[key] = table
	}
	return x.tables[key][digest]
}

// targets returns the members that have these digests, which are given by run.
// Of a crowd, it gives those whose file name is in one of the texts, else a few.
func (x *digestIndex) targets(digests []string, texts func() []string) []*member {
	const crowd = 16
	key := strings.Join(digests, "")
	byEnding := x.crowds[key]
	if byEnding == nil {
		all := x.inEveryRun(digests)
		if len(all) <= crowd {
			return all
		}
		byEnding = map[string][]*member{"": all[:crowd]}
		for _, m := range all {
			for _, name := range suffixes(m.name) {
				byEnding[name] = append(byEnding[name], m)
			}
		}
		x.crowds[key] = byEnding
	}
	for _, text := range texts() {
		for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t*()=,\"'", r) }) {
			for _, name := range suffixes(word) {
				if named := byEnding[name]; named != nil {
					return named[:min(len(named), crowd)]
				}
			}
		}
	}
	return byEnding[""]
}

func (x *digestIndex) inEveryRun(digests []string) []*member {
	targets := slices.Clone(x.lookup(0, digests[0]))
	for run := 1; run < len(digests) && len(targets) > 0; run++ {
		has := map[*member]bool{}
		for _, m := range x.lookup(run, digests[run]) {
			has[m] = true
		}
		targets = slices.DeleteFunc(targets, func(m *member) bool { return !has[m] })
	}
	return targets
}

func decodeDigest(text string) (digest string, encoding policy.Encoding) {
	if len(text) < 24 || len(text) > 128 {
		return "", ""
	}
	if raw, err := hex.DecodeString(text); err == nil {
		return string(raw), ""
	}
	if raw, err := base64.StdEncoding.DecodeString(text); err == nil {
		return string(raw), policy.Base64
	}
	return "", ""
}

var isHex = func() (table [256]bool) {
	for _, b := range []byte("0123456789abcdefABCDEF") {
		table[b] = true
	}
	return table
}()

// mentioned reports whether text holds a first-run digest in hexadecimal.
func (x *digestIndex) mentioned(text []byte) bool {
	const shortest = 2 * md5.Size
	for at := 0; at < len(text); at += shortest {
		start := at
		for at < len(text) && isHex[text[at]] {
			at++
		}
		for start > 0 && isHex[text[start-1]] {
			start--
		}
		if at-start < shortest {
			continue
		}
		if digest, _ := decodeDigest(string(text[start:at])); len(x.lookup(0, digest)) > 0 {
			return true
		}
	}
	return false
}
