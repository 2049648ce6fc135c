package record

// Dress says how a file's findings stand apart from the way in which they are shown.
type Dress struct {
	// Look says why only a person can judge an unchecked file, if that is why it is unchecked.
	Look Look `json:"look,omitempty"`
	// SetAside lists each kind of thing that was left out of the comparison.
	SetAside []SetAside `json:"set_aside,omitempty"`
	// Cells has a class for each cell of a notebook that has an output.
	Cells []Cell `json:"cells,omitempty"`
	// Spread is set for an unstable file only if its numbers vary, and not just a path, an order or a time.
	Spread *Spread `json:"spread,omitempty"`
}

// A Spread says how the published numbers of an unseeded result stand to those of several runs.
type Spread struct {
	Runs int `json:"runs"`
	// Varying counts the numbers that vary between them.
	Varying int `json:"varying"`
	// Judged counts those with a published partner, if the runs were enough. Inside counts the partners in the 95% prediction interval.
	Judged int `json:"judged"`
	Inside int `json:"inside"`
}

// A Look is the reason why a person must look at a file.
type Look string

// The reasons.
const (
	Alike    Look = "alike"     // every mark of the figure agrees, and its lettering cannot be read
	Redrawn  Look = "redrawn"   // the two figures cannot be lined up
	Order    Look = "order"     // the same rows stand in another order
	Sign     Look = "sign"      // a column has every sign turned
	NearZero Look = "near-zero" // the numbers that differ are next to nothing
	Timings  Look = "timings"   // its findings are measured times
)

// SetAside is one kind of thing that is no finding.
type SetAside struct {
	Kind    string `json:"kind"`
	Example string `json:"example"`
}

// A Cell is one cell of a notebook. Its number counts all cells, from 1.
type Cell struct {
	Cell   int    `json:"cell"`
	Class  Class  `json:"class"`
	Look   Look   `json:"look,omitempty"`
	Detail string `json:"detail,omitempty"`
}
