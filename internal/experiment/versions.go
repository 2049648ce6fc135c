package experiment

import (
	"bytes"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds data of which the repository holds two versions, where the command read the one that is likely the older.

// mostCompared bounds what is read of one file.
const mostCompared = 32 << 20

// whyOlderVersion says why a file that the command read may be an outdated copy of other committed data, or returns "".
func (a *accountant) whyOlderVersion(name string) string {
	text := a.commit.Text(name)
	for _, other := range a.commit.Names {
		// Two versions may both be meant, unless one is only a copy.
		isRival := a.Roles[other] == "" || a.Roles[other] == Data && strings.Contains(baseOf(name), "copy")
		if text != "" && isRival && IsLaterVersion(other, name) && text != a.commit.Text(other) && firstLine(text) == firstLine(a.commit.Text(other)) {
			return "the command reads " + name + ", though " + other + " looks like a later version with other values"
		}
	}
	return ""
}

// whyEdited tells of a table that has most of its rows from another or most of that one's, and lacks or has changed some. No step does that, so it was done
// once, by hand or by code that is gone. Where only the names tell which of two came first, they are believed.
func (a *accountant) whyEdited(name string) string {
	if !slices.Contains(a.dataTables(), name) || rawName().MatchString(baseOf(name)) {
		return ""
	}
	table := a.commit.Grid(name)
	for _, other := range a.allTables() {
		// Two inputs that differ in several columns are about the same things, and no copies.
		theirs := a.commit.Grid(other).Header
		isBeside := a.Roles[other] == Data && len(without(table.Header, theirs))+len(without(theirs, table.Header)) > 3
		// The answers of two coders or models to the same questions share most rows.
		arePeers := ShapeOf(name) == ShapeOf(other) && !IsLaterVersion(other, name) || a.commit.isFromOutside(name) && a.commit.isFromOutside(other)
		isBeside = isBeside || arePeers && a.Roles[other] == Data && len(table.Rows) == len(a.commit.Grid(other).Rows)
		if other == name || IsLaterVersion(name, other) || isBeside {
			continue
		}
		if kept, left := overlap(table, a.commit.Grid(other)); 2*kept > min(len(table.Rows), len(a.commit.Grid(other).Rows)) && left > 0 && (a.Roles[other] != Data || kept < len(table.Rows)) {
			return "the command reads " + name + ", which is an edited copy of " + other + ", and which it does not make"
		}
	}
	return ""
}

// whyOlderOutput tells of a file that the command read, and that is an old copy of a table which it makes under another name.
func (a *accountant) whyOlderOutput(name string) string {
	if a.usage.Run == nil || KindOf(name) != Table || rawName().MatchString(name) {
		return ""
	}
	stored := StartOf(a.commit.Path(name), 1<<20)
	for _, made := range a.usage.Made[:min(len(a.usage.Made), 10*mostTables)] {
		// Whatever follows from the file may well be like it.
		if ancestry, traced := a.usage.Run.Lineage().Of(made); !traced || KindOf(made) != Table || slices.Contains(ancestry.Stored, name) {
			continue
		}
		if text := string(StartOf(a.usage.Run.Outputs[made].Path(), 1<<20)); holdsOtherRows(stored, text) {
			return "the command reads " + name + ", which holds a copy of its own " + made + " with other values"
		}
	}
	return ""
}

var versionMark = lazyregexp.New(`(?i)[-_. (]+(?:(copy|old|bak|backup|prev|previous|draft|prelim|preliminary|orig|original)|(corrected|fixed|updated|revised|new|final|latest)|v(\d+))\b\)?`)

// numberedCopy is how a browser or a file manager names a second file of one name. That may be the earlier or the later.
var numberedCopy = lazyregexp.New(` ?\(\d\)(\.\w+)$`)

// IsLaterVersion reports whether two names differ only in marks that make one the later.
func IsLaterVersion(later, earlier string) bool {
	age := func(name string) (plain string, rank int) {
		if IsAside(name) {
			rank--
		}
		for _, mark := range versionMark().FindAllStringSubmatch(path.Base(name), -1) {
			number, _ := strconv.Atoi(mark[3]) // It is empty or digits.
			rank += number + min(1, len(mark[2])) - min(1, len(mark[1]))
		}
		return versionMark().ReplaceAllString(baseOf(name), ""), rank
	}
	if path.Ext(later) != path.Ext(earlier) || path.Dir(later) != path.Dir(earlier) && !IsAside(earlier) {
		return false
	}
	one, late := age(later)
	other, early := age(earlier)
	return one == other && late > early
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// IsPacked reports whether a file is named as an archive, or as a package of code that is one.
func IsPacked(name string) bool {
	return tree.IsArchiveName(name) || slices.Contains([]string{".whl", ".egg", ".pyz"}, path.Ext(baseOf(name)))
}

// PayloadsOf returns the start of each member of an archive, or of a file once it is decompressed. It leaves out what cannot be read.
func PayloadsOf(file string) map[string][]byte {
	if !IsPacked(file) {
		stored := StartOf(file, mostCompared)
		if bytes.HasPrefix(stored, []byte("\x1f\x8b")) {
			payload := tree.Payload(bytes.NewReader(stored), tree.Gzip, tree.Limits{})
			defer payload.Close()
			stored, _ = io.ReadAll(io.LimitReader(payload, mostCompared))
		}
		return map[string][]byte{path.Base(file): stored}
	}
	if info, err := os.Stat(file); err != nil || info.Size() > mostCompared {
		return nil
	}
	archive, err := tree.Open(file+"//", tree.Limits{})
	if err != nil {
		return nil
	}
	defer archive.Close()
	payloads := map[string][]byte{}
	left := int64(mostCompared)
	for _, member := range archive.Files() {
		if opened, err := archive.Open(member.Name); err == nil {
			payloads[member.Name], _ = io.ReadAll(io.LimitReader(opened, left))
			left -= int64(len(payloads[member.Name]))
			opened.Close()
		}
	}
	return payloads
}

// holdsOtherRows reports whether a payload is a text with a table's header and most of its rows, and with some others in their place.
func holdsOtherRows(payload []byte, text string) bool {
	if !bytes.HasPrefix(bytes.TrimSpace(payload), []byte(firstLine(text))) {
		return false
	}
	rows := func(text string) []string {
		return strings.Split(strings.ReplaceAll(text[:max(0, strings.LastIndexByte(text, '\n'))], "\r", ""), "\n")
	}
	theirs, ours := rows(string(payload[:min(len(payload), 2*len(text))])), rows(text)
	theirs = theirs[:min(len(theirs), len(ours))]
	others := len(without(theirs, ours))
	return others > 0 && 2*others < len(theirs)
}
