package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/catalog"
	"github.com/recheck/recheck/internal/rule/glob"
)

// A Format says when two members are equal. It applies to the payload of a
// compressed member.
type Format string

// Some of the formats. The manual and the policy's schema list them all.
const (
	Bytes    Format = "bytes"
	BytesEOL Format = "bytes+eol" // CRLF equals LF
	JSON     Format = "json"
	JSONNaN  Format = "json+nan" // admits NaN and Infinity
	JSONL    Format = "jsonl"
	JSONLNaN Format = "jsonl+nan"
	Notebook Format = "ipynb"
	CSV      Format = "csv"
	NPY      Format = "npy"
	Tar      Format = "tar"
	Zip      Format = "zip"
	Present  Format = "present" // must exist, and is not compared
)

// Base returns the format without its +nan or +eol option.
func (f Format) Base() Format {
	base, _, _ := strings.Cut(string(f), "+")
	return Format(base)
}

// HasPaths reports whether the format's values are selected with At.
func (f Format) HasPaths() bool {
	return catalog.Named(f.Base()).Shape == format.Values
}

// FormatOf returns the format of a member, or of a file inside one
// (FILE//name). It fails if two globs give the name different formats.
func (p *Policy) FormatOf(name string) (Format, error) {
	if declared, ok := p.Formats[name]; ok {
		return declared, nil
	}
	var matched []string
	for key := range p.Formats {
		if glob.Match(key, name) {
			matched = append(matched, key)
		}
	}
	if len(matched) == 0 {
		return p.defaultFormat(name), nil
	}
	slices.Sort(matched)
	first := matched[0]
	for _, key := range matched[1:] {
		if p.Formats[key] != p.Formats[first] {
			return "", fmt.Errorf("%q is %s by %q but %s by %q; give its format under its exact name",
				name, p.Formats[first], first, p.Formats[key], key)
		}
	}
	return p.Formats[first], nil
}

func (p *Policy) defaultFormat(name string) Format {
	if !strings.HasPrefix(name, "@") || strings.Contains(name, "//") {
		for _, entry := range catalog.Entries() {
			if slices.Contains(entry.DefaultFor, payloadSuffix(name)) {
				return Format(entry.Name)
			}
		}
	}
	for use := range p.uses() {
		if (len(use.Column) > 0 || use.Every != "" && namesTable(name)) && glob.MatchAny(use.File, name) {
			return CSV
		}
	}
	return Bytes
}

// payloadSuffix returns the ending of a name, before that of any compression.
func payloadSuffix(name string) string {
	if ext := path.Ext(name); ext == ".gz" || ext == ".zst" {
		name = strings.TrimSuffix(name, ext)
	}
	return path.Ext(name)
}

func namesTable(name string) bool {
	suffix := strings.ToLower(payloadSuffix(name))
	return suffix == ".csv" || suffix == ".tsv"
}

// Skips reports whether a skip rule puts the name outside the boundary.
func (p *Policy) Skips(name string) bool {
	return slices.ContainsFunc(p.Skip, func(s Skip) bool { return glob.MatchAny(s.File, name) })
}

func (f Format) shape() format.Shape { return catalog.Named(f).Shape }

func knownFormats() []Format {
	var names []Format
	for _, entry := range catalog.Entries() {
		names = append(names, Format(entry.Name))
	}
	return names
}
