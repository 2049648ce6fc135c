package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/document"
)

// Load reads and validates a policy file.
func Load(path string) (*Policy, error) {
	saved, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, saved)
}

// Parse reads and validates a policy; name stands for it in messages. The text
// may have a byte-order mark, UTF-16 or CRLF. The error holds every problem
// found, one on each line, and unwraps to them.
func Parse(name string, saved []byte) (*Policy, error) {
	doc, err := document.Parse(name, saved)
	if err != nil {
		return nil, err
	}
	p := readPolicy(doc.Root())
	p.origin = &origin{name, doc.Root()}
	shape, _ := errors.AsType[document.Problems](doc.Err())
	if err := merge(shape, p.check()); err != nil {
		return nil, err
	}
	return p, nil
}

// UnmarshalJSON is Parse, for a policy inside another document.
func (p *Policy) UnmarshalJSON(text []byte) error {
	parsed, err := Parse(unnamed, bytes.Clone(text))
	if err == nil {
		*p = *parsed
	}
	return err
}

func readPolicy(v document.Value) *Policy {
	// Under another schema every key would be unknown, which says nothing.
	if schema := v.Need("schema"); schema.OneOf(Schema) != Schema && schema.Exists() {
		return &Policy{}
	}
	v.Only("schema", "files", "formats", "skip", "require", "same", "links", "roles", "vary", "unordered", "$schema")
	v.Get("$schema").Text()
	p := &Policy{
		Files:     document.Each(v.Get("files"), readName),
		Skip:      document.Each(v.Get("skip"), readSkip),
		Require:   document.Each(v.Get("require"), readRequire),
		Same:      document.Each(v.Get("same"), readSame),
		Links:     document.Each(v.Get("links"), readLink),
		Roles:     document.Each(v.Get("roles"), readRole),
		Vary:      document.Each(v.Get("vary"), readVary),
		Unordered: document.Each(v.Get("unordered"), readUnordered),
	}
	if v.Get("files").Kind() == '[' && p.Files == nil {
		p.Files = []string{}
	}
	for _, member := range v.Get("formats").Members() {
		if p.Formats == nil {
			p.Formats = map[string]Format{}
		}
		key := trimDot(member.Key())
		if _, repeated := p.Formats[key]; repeated {
			member.Problemf("%q has a format already; keep one", key)
		}
		p.Formats[key] = Format(member.Text())
	}
	return p
}

func trimDot(name string) string {
	for strings.HasPrefix(name, "./") {
		name = name[2:]
	}
	return name
}

func readName(v document.Value) string { return trimDot(v.Text()) }

// readFilled reads a string whose emptiness would look like its absence.
func readFilled(v document.Value) string {
	text := v.Text()
	if v.Kind() == '"' && text == "" {
		v.Problemf("must not be empty")
	}
	return text
}

// readList reads one item, or a list of at least one.
func readList(v document.Value, read func(document.Value) string) []string {
	switch v.Kind() {
	case 0:
		return nil
	case '[':
		if len(v.List()) == 0 {
			v.Problemf("must not be an empty list")
		}
		return document.Each(v, read)
	default:
		return []string{read(v)}
	}
}

func readPlace(v document.Value, otherKeys ...string) Place {
	v.Only(slices.Concat([]string{"file", "at", "column", "match", "every", "count", "optional"}, otherKeys)...)
	place := Place{
		File:     readList(v.Get("file"), readName),
		At:       readList(v.Get("at"), document.Value.Text),
		Column:   readList(v.Get("column"), document.Value.Text),
		Match:    readFilled(v.Get("match")),
		Every:    readFilled(v.Get("every")),
		Count:    v.Get("count").Int(),
		Optional: v.Get("optional").Bool(),
	}
	if count := v.Get("count"); count.Kind() == '0' && place.Count == 0 {
		count.Problemf(badCount)
	}
	return place
}

func readLiteral(v document.Value) json.RawMessage {
	if !v.Exists() {
		return nil
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, v.Raw()); err != nil {
		v.Problemf("%v", err)
	}
	return compact.Bytes()
}

func readNumber(v document.Value) json.Number {
	if v.Kind() != '0' {
		v.Float() // records the problem, unless it is absent
		return ""
	}
	return json.Number(v.Raw())
}

func readSkip(v document.Value) Skip {
	v.Only("file", "why")
	return Skip{File: readList(v.Get("file"), readName), Why: v.Get("why").Text()}
}

func readRequire(v document.Value) Require {
	rule := Require{
		Place:  readPlace(v, "equals", "values", "why"),
		Equals: readLiteral(v.Get("equals")),
		Values: document.Each(v.Get("values"), readLiteral),
		Why:    v.Get("why").Text(),
	}
	if v.Get("values").Exists() && rule.Values == nil {
		rule.Values = []json.RawMessage{}
	}
	return rule
}

func readSame(v document.Value) Same {
	v.Only("places", "why")
	return Same{
		Places: document.Each(v.Get("places"), func(v document.Value) Place { return readPlace(v) }),
		Why:    v.Get("why").Text(),
	}
}

func readLink(v document.Value) Link {
	return Link{
		Place:    readPlace(v, "target", "digest", "encoding", "rebind", "why"),
		Target:   readName(v.Get("target")),
		Digest:   Digest(readFilled(v.Get("digest"))),
		Encoding: Encoding(readFilled(v.Get("encoding"))),
		Rebind:   v.Get("rebind").Bool(),
		Why:      v.Get("why").Text(),
	}
}

func readRole(v document.Value) Role {
	rule := Role{
		Place:  readPlace(v, "keys", "rebind", "why"),
		Keys:   map[string]string{},
		Rebind: v.Get("rebind").Bool(),
		Why:    v.Get("why").Text(),
	}
	for _, member := range v.Get("keys").Members() {
		rule.Keys[member.Key()] = readName(member)
	}
	return rule
}

func readVary(v document.Value) Vary {
	return Vary{
		Place:      readPlace(v, "as", "abs", "rel", "layout", "pattern", "consistent", "level", "root", "why"),
		As:         Kind(v.Get("as").Text()),
		Abs:        readNumber(v.Get("abs")),
		Rel:        readNumber(v.Get("rel")),
		Layout:     readFilled(v.Get("layout")),
		Pattern:    readFilled(v.Get("pattern")),
		Consistent: v.Get("consistent").Bool(),
		Level:      readNumber(v.Get("level")),
		Root:       readFilled(v.Get("root")),
		Why:        v.Get("why").Text(),
	}
}

func readUnordered(v document.Value) Unordered {
	return Unordered{
		Place: readPlace(v, "by", "why"),
		By:    readList(v.Get("by"), document.Value.Text),
		Why:   v.Get("why").Text(),
	}
}
