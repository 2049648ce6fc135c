package controls

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
)

// A fault is a way to damage a file, for which any one file that suits will do.
type fault struct {
	label string
	kinds []engine.Kind
	both  bool
	// listed says that it appears as not applicable where no file suits.
	listed bool
	suits  func(name string) bool
	build  func(v *variant, name string) error
}

// syntax plans the negatives that show that each reader is strict.
func (p *plan) syntax() {
	syntax, content := []engine.Kind{engine.KindSyntax}, []engine.Kind{engine.KindContent}
	damage := []engine.Kind{engine.KindCompression}
	compressed := func(c tree.Compression) func(string) bool {
		return func(name string) bool { return p.session.Compression(name) == c && !p.isUnread(name) }
	}
	admitsNaN := func(name string) bool { return p.isJSON(name) && p.format(name).NaN }
	refusesNaN := func(name string) bool { return p.isJSON(name) && !admitsNaN(name) }
	exactText := func(name string) bool { return p.format(name).Shape == format.Text && !p.format(name).AnyLineEnd }
	faults := []fault{
		{label: "a duplicate key", kinds: syntax, listed: true, suits: p.isJSON, build: editing(duplicateKey)},
		{label: "a duplicate key on both sides", kinds: syntax, both: true, listed: true, suits: p.isJSON, build: editing(duplicateKey)},
		{label: "NaN", kinds: syntax, listed: true, suits: refusesNaN, build: editing(notANumber)},
		{label: "a Boolean for an integer", kinds: content, listed: true, suits: p.isJSON, build: editing(booleanForInteger)},
		{label: "a Boolean and its bit exchanged", kinds: content, suits: p.isJSON, build: editing(booleanForBit)},
		{label: "trailing data", kinds: syntax, suits: p.isJSON, build: editing(trailingData)},
		{label: "Infinity for NaN", kinds: content, suits: admitsNaN, build: editing(infinityForNaN)},
		{label: "a truncated gzip", kinds: damage, listed: true, suits: compressed(tree.Gzip), build: truncateStored},
		{label: "bytes after a gzip", kinds: damage, suits: compressed(tree.Gzip), build: appendToStored},
		{label: "a truncated zstd", kinds: damage, suits: compressed(tree.Zstd), build: truncateStored},
		{label: "a line added to a log", kinds: content, listed: true, suits: p.isLog, build: editing(addLine)},
		{label: "CRLF for LF", kinds: content, suits: exactText, build: editing(switchLineEnd)},
	}
	for _, f := range p.formatsInUse() {
		kinds := syntax
		if f.Shape == format.Archive {
			kinds = damage
		}
		for _, own := range f.Damages {
			faults = append(faults, fault{label: own.Label, kinds: kinds, suits: p.hasFormat(f), build: spoil(own)})
		}
	}
	faults = append(faults, fault{label: "a repeated archive member", kinds: []engine.Kind{engine.KindMember}, suits: p.isArchive, build: repeatMember})
	for _, f := range faults {
		p.add(f.run)
	}
}

func (p *plan) hasFormat(f *format.Format) func(string) bool {
	return func(name string) bool { return p.format(name) == f }
}

// formatsInUse lists the formats of the reference's files, in the order of their names.
func (p *plan) formatsInUse() []*format.Format {
	used := map[*format.Format]bool{}
	for _, name := range p.names {
		used[p.format(name)] = true
	}
	return slices.DeleteFunc(slices.Clone(all.List()), func(f *format.Format) bool { return !used[f] })
}

func (e *evidence) isLog(name string) bool {
	_, payloadName := tree.CompressionOf(name)
	isText := e.docs[name] != nil || name == "@log" || slices.Contains([]string{".log", ".txt", ".out", ".err"}, path.Ext(payloadName))
	return e.format(name).Shape == format.Text && isText
}

func (f fault) run(b *controlGroup) {
	name, built, err := b.firstBuilt(f.suits, f.build)
	if name == "" {
		if f.listed {
			b.record(engine.Control{Label: "syntax: " + f.label, Want: "reject"}, inapplicable("no member suits it"))
		}
		return
	}
	b.reject(fmt.Sprintf("syntax: %s in %s", f.label, name), aim{kinds: f.kinds, file: name, both: f.both}, func(v *variant) error {
		*v = *built
		return err
	})
}

// firstBuilt alters the smallest file that suits and that build can alter. It
// returns no name if there is none.
func (e *evidence) firstBuilt(suits func(string) bool, build func(*variant, string) error) (string, *variant, error) {
	for _, name := range e.smallest(suits) {
		v := newVariant(e)
		if err := build(v, name); !errors.As(err, new(inapplicable)) {
			return name, v, err
		}
	}
	return "", nil, nil
}

// editing makes a builder of a function that finds one edit in a doc.
func editing(find func(*doc) (edit, bool)) func(*variant, string) error {
	return func(v *variant, name string) error {
		d, err := v.load(name)
		if err != nil {
			return err
		}
		found, ok := find(d)
		if !ok {
			return inapplicable("the file has no place for it")
		}
		return v.edit(found)
	}
}

func duplicateKey(d *doc) (edit, bool) {
	for n := range d.root.walk() {
		if n.parent != nil && n.parent.kind() == '{' {
			return n.parent.prepend(string(d.text[n.keyStart:n.end])), true
		}
	}
	return edit{}, false
}

func notANumber(d *doc) (edit, bool) {
	for n := range d.root.walk() {
		if !n.isContainer() {
			return n.value().replace("NaN"), true
		}
	}
	return edit{}, false
}

// replaceFree replaces the first value that has a replacement and no rule.
func replaceFree(d *doc, replacements map[string]string) (edit, bool) {
	for n := range d.root.walk() {
		if n.isContainer() {
			continue
		}
		if text, ok := replacements[string(n.raw())]; ok && n.value().isFree() {
			return n.value().replace(text), true
		}
	}
	return edit{}, false
}

// booleanForBit takes only 0 and 1, which a careless reader equates with false and true.
func booleanForBit(d *doc) (edit, bool) {
	return replaceFree(d, map[string]string{"0": "false", "1": "true", "false": "0", "true": "1"})
}

func booleanForInteger(d *doc) (edit, bool) {
	for n := range d.root.walk() {
		if n.kind() == '0' && !bytes.ContainsAny(n.raw(), ".eE") && n.value().isFree() {
			return n.value().replace("true"), true
		}
	}
	return edit{}, false
}

func infinityForNaN(d *doc) (edit, bool) {
	return replaceFree(d, map[string]string{"NaN": "Infinity", "Infinity": "-Infinity", "-Infinity": "NaN"})
}

func trailingData(d *doc) (edit, bool) {
	end := len(bytes.TrimRight(d.text, jsonSpace))
	return edit{d, end, end, " 0"}, end > 0
}

func addLine(d *doc) (edit, bool) {
	return edit{d, 0, 0, d.unmatched("a line that the run did not print", "#", "") + "\n"}, true
}

func switchLineEnd(d *doc) (edit, bool) {
	at := bytes.IndexByte(d.text, '\n')
	if at > 0 && d.text[at-1] == '\r' {
		return edit{d, at - 1, at, ""}, at < 2 || d.text[at-2] != '\r'
	}
	return edit{d, at, at, "\r"}, at >= 0 && utf8.Valid(d.text)
}

// cut returns the start of a source.
func cut(s source, keep func(size int64) int64) (source, error) {
	r, err := s()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	stored, _ := r.(io.ReaderAt)
	size, known := format.Source{Stored: stored}.Size()
	if !known {
		size, err = io.Copy(io.Discard, r)
		return limited(s, keep(size)), err
	}
	// A decoder that can seek finds the damage without reading up to it.
	return func() (io.ReadCloser, error) {
		r, err := s()
		if err != nil {
			return nil, err
		}
		return section{io.NewSectionReader(r.(io.ReaderAt), 0, keep(size)), r}, nil
	}, nil
}

// truncateStored leaves the whole payload, and cuts only what vouches for it.
func truncateStored(v *variant, name string) (err error) {
	v.change(name).stored, err = cut(v.original(name), format.AllButLastByte)
	return err
}

// spoil does to a file's payload what its format says must make it invalid.
func spoil(damage format.Damage) func(*variant, string) error {
	return func(v *variant, name string) (err error) {
		payload := v.originalPayload(name)
		if d := v.docs[name]; d != nil && d.excerpt && d.format.Native {
			payload, v.change(name).doc = fromBytes([]byte(d.prefix), d.text), d
		}
		if damage.Keep != nil {
			payload, err = cut(payload, damage.Keep)
		}
		if damage.Append != "" {
			payload = followedBy(payload, damage.Append)
		}
		v.change(name).payload = payload
		return err
	}
}

func appendToStored(v *variant, name string) error {
	v.change(name).stored = followedBy(v.original(name), "x")
	return nil
}

func repeatMember(v *variant, archive string) error {
	if len(v.inside[archive]) == 0 {
		return inapplicable("it is empty")
	}
	name := v.inside[archive][0]
	*v.change(name) = change{stored: v.original(name), twice: true}
	return nil
}
