package knownfailure

import "github.com/recheck/recheck/internal/text/lazyregexp"

// A PathComplaint is a line's report that a path could not be used. It explains nothing by
// itself: the sandbox knows whether it keeps that path from the program.
type PathComplaint struct {
	// Denied says that the path was refused, and not just absent. ReadOnly says that a write was.
	Denied, ReadOnly bool
}

var (
	saysAbsent = lazyregexp.New(`(?i)no ?such ?file|not ?found|does not exist|(?:cannot|could not) (?:find|open)|can't open|unable to (?:open|access)`)
	saysDenied = lazyregexp.New(`(?i)permission denied|AccessDenied|could not create`)
)

// ComplainsOfPath reports whether a line says that a path is absent or was refused.
func ComplainsOfPath(line string) (PathComplaint, bool) {
	readOnly := words(ReadOnly, line)
	denied := readOnly || saysDenied().MatchString(line)
	return PathComplaint{Denied: denied, ReadOnly: readOnly}, denied || saysAbsent().MatchString(line)
}
