package experiment

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/text/charset"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A Commit is the regular files that a command starts from. It is safe for concurrent use.
type Commit struct {
	// Top is the folder that holds them.
	Top string
	// Names are sorted, and have slashes.
	Names []string

	inFolder map[string][]string
	// Links has the symlinks that are not put aside, and where each leads.
	Links map[string]string
	// texts, mentions and grids remember what was read of each file.
	texts, mentions, grids sync.Map
	// byBase has the files and folders by the last part of their paths, in lower case.
	byBase func() map[string][]string
	// sentences has those of the READMEs, manuscripts lists the papers and pages, and scripts the files that are run as they are.
	sentences, manuscripts, scripts func() []string
	emptySubmodules                 func() []string
}

// NewCommit is for a caller that knows the names.
func NewCommit(top string, names []string) *Commit {
	c := &Commit{Top: top, inFolder: map[string][]string{}}
	c.Names = where(slices.Sorted(slices.Values(names)), func(name string) bool { return !strings.Contains("/"+name+"/", "/.git/") })
	for _, name := range c.Names {
		c.inFolder[path.Dir(name)] = append(c.inFolder[path.Dir(name)], name)
	}
	c.sentences = sync.OnceValue(c.splitReadmes)
	c.emptySubmodules = sync.OnceValue(c.findEmptySubmodules)
	c.manuscripts = sync.OnceValue(func() []string { return where(c.Names, isManuscript) })
	c.scripts = sync.OnceValue(func() []string { return where(c.Names, c.IsScript) })
	c.byBase = sync.OnceValue(func() map[string][]string {
		all, seen := map[string][]string{}, set{".": true}
		for _, name := range c.Names {
			for ; !seen[name]; name = path.Dir(name) {
				base := strings.ToLower(path.Base(name))
				all[base], seen[name] = append(all[base], name), true
			}
		}
		return all
	})
	return c
}

// OpenCommit lists the regular files below a folder, outside .git. No symlink is followed.
func OpenCommit(top string) (*Commit, error) {
	var names []string
	links := map[string]string{}
	err := filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		}
		name, err := filepath.Rel(top, file)
		if name = filepath.ToSlash(name); entry.Type().IsRegular() {
			names = append(names, name)
		} else if target, err := os.Readlink(file); err == nil && !IsAside(name) {
			links[name] = path.Join(path.Dir(name), filepath.ToSlash(target))
		}
		return err
	})
	commit := NewCommit(top, names)
	commit.Links = links
	return commit, err
}

// Has reports whether a name is that of a committed file.
func (c *Commit) Has(name string) bool {
	_, found := slices.BinarySearch(c.Names, name)
	return found
}

// Path returns where a committed file lies.
func (c *Commit) Path(name string) string { return filepath.Join(c.Top, name) }

// Below returns the files in a folder, at any depth.
func (c *Commit) Below(folder string) []string {
	if folder == "." {
		return c.Names
	}
	start, _ := slices.BinarySearch(c.Names, folder+"/")
	end, _ := slices.BinarySearch(c.Names, folder+"0") // the character after the slash
	return c.Names[start:end]
}

// Beside returns the files in the folder of one.
func (c *Commit) Beside(name string) []string { return c.inFolder[path.Dir(name)] }

// HasFolder reports whether a folder holds a committed file, at any depth.
func (c *Commit) HasFolder(folder string) bool { return folder == "." || len(c.Below(folder)) > 0 }

// EndingIn lists the files and folders whose paths end in some whole parts, in any letter case.
func (c *Commit) EndingIn(end string) []string {
	found, end := set{}, "/"+strings.ToLower(end)
	for _, name := range c.byBase()[path.Base(end)] {
		if strings.HasSuffix("/"+strings.ToLower(name), end) {
			found[name] = true
		}
	}
	return found.sorted()
}

// Scripts lists the files that are run as they are.
func (c *Commit) Scripts() []string { return slices.Clone(c.scripts()) }

// IsScript reports whether a committed file is run as it is: by its name, or by its first line.
func (c *Commit) IsScript(name string) bool {
	kind := KindOf(name)
	return c.Has(name) && (kind == Script || kind == Unknown && path.Ext(name) == "" && strings.HasPrefix(c.Text(name), "#!"))
}

// IsCode reports whether a committed file is run, imported or included.
func (c *Commit) IsCode(name string) bool {
	return c.IsScript(name) || c.Has(name) && KindOf(name) == Source && !c.isDump(name)
}

// isDump reports whether a file of SQL mostly inserts rows.
func (c *Commit) isDump(name string) bool {
	const leastRows = 20
	if path.Ext(baseOf(name)) != ".sql" {
		return false
	}
	text := strings.ToLower(c.Text(name))
	rows := strings.Count(text, "\ninsert into ") + strings.Count(text, "),\n(")
	return rows >= leastRows && 2*rows > strings.Count(text, "\n")
}

// isLinked reports whether a symlink shows a file in another place.
func (c *Commit) isLinked(name string) bool {
	for _, target := range c.Links {
		if strings.HasPrefix(name+"/", target+"/") {
			return true
		}
	}
	return false
}

// MayBeData reports whether results may be computed from a committed file, if a command reads it.
func (c *Commit) MayBeData(name string) bool {
	return c.Has(name) && (KindOf(name).mayBeData() || c.isDump(name)) && (!IsHidden(name) || KindOf(name) == Table) && !c.IsScript(name)
}

// LongestText is how much of a file is read as its text.
const LongestText = 1 << 20

// Text returns the start of a file of text, or of a notebook's code. It is empty for any other file.
func (c *Commit) Text(name string) string {
	const longestNotebook = 64 << 20
	if known, ok := c.texts.Load(name); ok {
		return known.(string)
	}
	saved := StartOf(c.Path(name), LongestText)
	if ipynb.IsNotebook(name) {
		saved = []byte(ipynb.Code(StartOf(c.Path(name), longestNotebook)))
	}
	known, _ := c.texts.LoadOrStore(name, AsText(saved))
	return known.(string)
}

// AsText returns "" for bytes that are none.
func AsText(saved []byte) string {
	if text, _, err := charset.Decode(saved); err == nil {
		saved = text
	}
	if bytes.IndexByte(saved, 0) >= 0 {
		return ""
	}
	return string(saved)
}

// mentionsIn returns what one file of code says of other files.
func (c *Commit) mentionsIn(name string) Mentions {
	known, ok := c.mentions.Load(name)
	if !ok {
		known, _ = c.mentions.LoadOrStore(name, MentionsIn(c.Text(name)))
	}
	return known.(Mentions)
}

// TextOf joins the texts of some files.
func (c *Commit) TextOf(names []string) string {
	var joined strings.Builder
	for _, name := range names {
		joined.WriteString(c.Text(name) + "\n")
	}
	return joined.String()
}

// Readmes joins the texts of the READMEs, and of the pages that go on with what those say.
func (c *Commit) Readmes() string { return c.TextOf(where(c.Names, isGuide)) }

var guideName = lazyregexp.New(`^(?:setup|install\w*|reproduc\w*|replicat\w*|usage|running|methods?)\.(?:md|rst|txt)$`)

func isGuide(name string) bool { return IsReadme(name) || guideName().MatchString(baseOf(name)) }

// CodeOf returns the code that a run read, with its command. Settings count too, since they name files.
func (c *Commit) CodeOf(run *Run) string {
	read := where(c.Names, func(name string) bool {
		return run.mayHaveRead(name) && (c.IsCode(name) || KindOf(name) == Settings)
	})
	return strings.Join(run.Command, " ") + "\n" + c.TextOf(read)
}
