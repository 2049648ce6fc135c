package author

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/rule/roots"
	"github.com/recheck/recheck/internal/store/source"
)

// A workingFolder is where the command was typed. It turns the user's paths into a manifest's, and back.
type workingFolder struct {
	clone *source.Clone
	// here is its name in the clone.
	here string
}

// inCheckout points absolute paths into the clone at the checkout, where a control can reach them.
func (w workingFolder) inCheckout(argument string) string {
	tops := roots.Set{{Name: "resolved", Path: w.clone.Top}}
	// The shell's name for the working folder may pass through a symlink.
	if here, err := os.Getwd(); err == nil {
		if top, ok := strings.CutSuffix(here, filepath.FromSlash(path.Clean("/"+w.here))); ok && top != "" {
			tops = append(tops, roots.Root{Name: "typed", Path: top})
		} else if w.here == "." {
			tops = append(tops, roots.Root{Name: "typed", Path: here})
		}
	}
	for _, found := range slices.Backward(tops.Find([]byte(argument))) {
		argument = argument[:found.Start] + claimpath.Checkout + argument[found.End:]
	}
	return argument
}

// name returns what a manifest calls a path that was typed, if it is in the clone.
func (w workingFolder) name(typed string) (string, error) {
	if rest, ok := strings.CutPrefix(typed, claimpath.Checkout); ok {
		typed = filepath.Join(w.clone.Top, rest)
	}
	return w.clone.Name(typed)
}

func (w workingFolder) inClone(name string) string {
	return filepath.Join(w.clone.Top, filepath.FromSlash(name))
}

// typed returns a name in the clone as the user would type it.
func (w workingFolder) typed(name string) string {
	relative, err := filepath.Rel(w.inClone(w.here), w.inClone(name))
	if err != nil {
		return w.inClone(name)
	}
	return filepath.ToSlash(relative)
}

// outputName is name for a path that may also be below {work}.
func (w workingFolder) outputName(typed string) (text string, err error) {
	text = filepath.ToSlash(typed)
	if !strings.HasPrefix(text, "{") || strings.HasPrefix(text, claimpath.Checkout) {
		text, err = w.name(typed)
		if err != nil {
			return "", fmt.Errorf("%w; have the command write inside it, or below {work}", err)
		}
	}
	parsed, err := claimpath.Parse(text, claimpath.Checkout, claimpath.Work)
	switch {
	case err != nil:
		return "", err
	case parsed.InArchive:
		return "", fmt.Errorf("%s reaches into an archive; name the archive", typed)
	case parsed.Folder == claimpath.Work:
		return path.Join(claimpath.Work, parsed.Name), nil
	}
	return parsed.Name, nil
}

func (w workingFolder) notCommitted(names []string) error {
	return fmt.Errorf("%s: not committed, and a claim runs only what is committed\nuse 'git add' and 'git commit', then run this again", w.list(names))
}

// list names some files of the clone, as the user would type them.
func (w workingFolder) list(names []string) string {
	var typed []string
	for _, name := range names {
		typed = append(typed, w.typed(name))
	}
	return named(typed)
}
