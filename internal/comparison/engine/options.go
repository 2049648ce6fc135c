package engine

import (
	"cmp"
	"fmt"
	"io/fs"
)

// A Side is one run: its files, and where it ran.
type Side struct {
	// Files is the tree. It must be safe for concurrent use.
	Files fs.FS
	// Roots maps the name of each root to its absolute path, which is only text.
	Roots map[string]string
	// With maps NAME to the file that is the member @NAME.
	With map[string]File
}

// A File is a named file of a file system.
type File struct {
	FS   fs.FS
	Name string
}

// Limits bound the work that evidence can cause. A zero field takes its default.
type Limits struct {
	// Depth is how deeply JSON values may nest.
	Depth int
	// Members is how many files a side may hold.
	Members int
	// Bytes is how much the compressed members of a side may decompress to.
	Bytes int64
	// Line is the length in bytes of a line that a rule applies to, or of a CSV row.
	Line int
}

// The default limits.
const (
	DefaultDepth   = 1000
	DefaultMembers = 1_000_000
	DefaultBytes   = 16 << 30
	DefaultLine    = 16 << 20
)

func (l Limits) withDefaults() Limits {
	return Limits{
		Depth:   cmp.Or(l.Depth, DefaultDepth),
		Members: cmp.Or(l.Members, DefaultMembers),
		Bytes:   cmp.Or(l.Bytes, DefaultBytes),
		Line:    cmp.Or(l.Line, DefaultLine),
	}
}

// A LimitError says that the evidence passed one of the Limits, so that it
// could not be compared.
type LimitError struct {
	// Limit is "depth", "members", "bytes" or "line".
	Limit string
	Max   int64
}

func (e *LimitError) Error() string {
	what := map[string]string{
		"depth":   "nesting depth",
		"members": "number of members",
		"bytes":   "number of decompressed bytes",
		"line":    "line length",
	}
	return fmt.Sprintf("the %s passes the limit of %d", what[e.Limit], e.Max)
}

// Progress says how far a comparison has come.
type Progress struct {
	// Stage is "compare", which counts members, or "controls".
	Stage       string
	Done, Total int
}

// Options tune a Session.
type Options struct {
	Limits Limits
	// Progress, if set, is called as the work advances, by one goroutine at a time.
	Progress func(Progress)
	// Reuse says that Try will be called, so that work it needs is done in the
	// first pass over the reference instead of a second.
	Reuse bool
	// ExactOnly leaves out the tuned paths, so that tests can hold them to the exact one.
	ExactOnly bool
	// Disabled switches checks off, so that tests can show that the controls
	// notice. Nothing outside this module can set it.
	Disabled []Check
}

// A Check is a part of the comparison that a test can switch off: any Kind, or
// one of the finer ones below.
type Check string

// Checks that are part of a Kind.
const (
	CheckDuplicateKeys Check = "duplicate keys"
	CheckNaN           Check = "NaN"
	CheckTypes         Check = "types" // without it true is 1 and false is 0
)

// Checks lists every Check.
func Checks() []Check {
	checks := []Check{CheckDuplicateKeys, CheckNaN, CheckTypes}
	for _, kind := range []Kind{
		KindMissing, KindExtra, KindMember, KindCompression, KindSyntax, KindPlace, KindRequire,
		KindSame, KindLink, KindRole, KindVary, KindContent, KindTolerance, KindRenaming,
	} {
		checks = append(checks, Check(kind))
	}
	return checks
}
