package normal

// A Check is what a Fault failed.
type Check string

// The checks. After one of the first two, nothing else is known of the member.
const (
	Compression Check = "compression"
	Syntax      Check = "syntax"
	Place       Check = "place"
	Require     Check = "require"
	Role        Check = "role"
	Link        Check = "link"
	Vary        Check = "vary"
)

// A Position is a place in a member: a JSON path, or a line and perhaps a CSV column.
type Position struct {
	At           string
	Line, Column int
}

// A Fault makes a side invalid.
type Fault struct {
	Check Check
	Rule  *Rule // nil for Compression and Syntax
	Position
	Message string
}

// A Claim is a value that must be the digest of another member.
type Claim struct {
	Rule         *Rule
	Target, Text string
	// Position is that of the first of Count such values.
	Position
	Count int
}

// A Tally is what one rule met in a member.
type Tally struct {
	Selected, Masked int
	// Log holds the values of a same rule, or of one that is Paired.
	Log    *Log
	faults int
}

// Traces tell which sorts of masked value differ between two results. They are
// weak hashes, fit to explain a match and never to decide one.
type Traces struct{ Payload, Rebound, Relocated, Varied uint64 }

// A Result is all that a comparison needs to know of a member.
type Result struct {
	// Sum is the digest of the normal form, if Summed.
	Sum    [32]byte
	Summed bool
	// Unreadable says that the member is not of its format. Faults says why.
	Unreadable bool
	Faults     []Fault
	// Omitted counts further faults of rules that are in Faults already.
	Omitted int
	// Tallies has an entry for each rule of the plan.
	Tallies []Tally
	Claims  []Claim
	// Rows holds the consistent tokens that stand inside something unordered.
	// Tied says that some could not be put in one order, as two unordered arrays nest.
	Rows   []Row
	Tied   bool
	Traces Traces
	// Inflated is the size of a compressed member's payload.
	Inflated int64
}
