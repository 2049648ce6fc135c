package runner

import (
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/compare"
)

// Options are all of the user's choices that shape a recheck. They are plain
// data, because a job on another machine gets them whole.
type Options struct {
	// Python is the user's choice of interpreter, if any.
	Python string
	// Keep is a folder that gets a copy of each run's files, if any.
	Keep        string
	Offline     bool
	IgnoreNeeds bool
	Sandbox     Sandboxing
	// Limits bound a replay's comparison, and each archive that is unpacked as an input.
	Limits compare.Limits
}

// Absolute returns options that mean the same in any working folder.
func (o Options) Absolute() (_ Options, err error) {
	if strings.ContainsRune(o.Python, filepath.Separator) {
		o.Python, err = filepath.Abs(o.Python)
		if err != nil {
			return o, err
		}
	}
	if o.Keep != "" {
		o.Keep, err = filepath.Abs(o.Keep)
	}
	return o, err
}
