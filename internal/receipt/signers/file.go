// Package signers reads an OpenSSH allowed-signers file, and says who holds a key.
//
// The format is in ssh-keygen(1), under ALLOWED SIGNERS. Where ssh-keygen passes
// over a line that it cannot read, this package refuses the file: a signer who is
// dropped in silence could not object to a claim.
package signers

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/document"
)

// List is an allowed-signers file.
type List struct{ entries []entry }

type entry struct {
	principals patternList
	key        ssh.PublicKey
	authority  bool
	// namespaces is nil if any will do.
	namespaces              patternList
	validAfter, validBefore time.Time
}

// Load reads the file at path. See [Parse].
func Load(path string) (*List, error) {
	saved, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, saved)
}

// Parse reads an allowed-signers file. The error lists every bad line.
func Parse(file string, saved []byte) (*List, error) {
	text, _, err := charset.Decode(saved)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if strings.Contains(string(text), "PRIVATE KEY-----") {
		return nil, fmt.Errorf("%s: this is a private key, not a list of signers", file)
	}
	list := &List{}
	var problems []error
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		e, err := parseEntry(line)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %w", file, i+1, err))
		}
		list.entries = append(list.entries, e)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return list, nil
}

const entryForm = "a line is PRINCIPALS [OPTIONS] KEY-TYPE KEY, such as reviewer@example.org ssh-ed25519 AAAA…"

func parseEntry(line string) (entry, error) {
	principals, rest := cutField(line)
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(rest))
	if principals == "" || err != nil {
		return entry{}, errors.New("no principal and public key; " + entryForm)
	}
	e := entry{principals: parsePatterns(principals), key: key}
	seen := map[string]bool{}
	for _, option := range options {
		name, value, hasValue := strings.Cut(option, "=")
		name = strings.ToLower(name)
		if seen[name] {
			return e, fmt.Errorf("the option %q is given twice", name)
		}
		seen[name] = true
		if name == "cert-authority" && !hasValue {
			e.authority = true
		} else if err := e.setOption(name, value); err != nil {
			return e, err
		}
	}
	if !e.validBefore.IsZero() && !e.validBefore.After(e.validAfter) {
		return e, errors.New("valid-before is not after valid-after")
	}
	return e, nil
}

// cutField takes the first field, which may be in double quotes.
func cutField(line string) (field, rest string) {
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		field, rest, _ = strings.Cut(quoted, `"`)
		return field, rest
	}
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return line[:end], line[end:]
	}
	return line, ""
}

func (e *entry) setOption(name, quoted string) (err error) {
	value := strings.Trim(quoted, `"`)
	switch name {
	case "namespaces":
		e.namespaces = parsePatterns(value)
	case "valid-after":
		e.validAfter, err = parseTime(value)
	case "valid-before":
		e.validBefore, err = parseTime(value)
	default:
		return fmt.Errorf("unknown option %q; %s", name, entryForm)
	}
	if quoted != `"`+value+`"` {
		return fmt.Errorf("the value of %s must be in double quotes", name)
	}
	return err
}

func parseTime(text string) (time.Time, error) {
	zone := time.Local
	digits := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "Z"), "UTC")
	if len(digits) < len(text) {
		zone = time.UTC
	}
	for _, layout := range []string{"20060102", "200601021504", "20060102150405"} {
		if t, err := time.ParseInLocation(layout, digits, zone); err == nil && len(digits) == len(layout) && t.Unix() > 0 {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as YYYYMMDD[Z] or YYYYMMDDHHMM[SS][Z]", text)
}
