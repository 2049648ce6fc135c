package report

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/text/excerpt"
)

// UnderActions reports whether GitHub Actions reads the output, and obeys workflow commands in it.
func UnderActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// Guard writes to an Actions log, with workflow commands stopped. Indenting would not do:
// the runner trims a line before it looks for ::, and finds ##[ anywhere.
type Guard struct {
	mu  sync.Mutex
	log io.Writer
	// eachWrite resumes commands after every write, not only at Release.
	eachWrite bool
	// token is empty unless commands are stopped.
	token    string
	midLine  bool
	released bool
}

// NewGuard stops commands at the first write, until Release.
func NewGuard(log io.Writer) *Guard { return &Guard{log: log} }

// GuardEachWrite is for a second stream. The runner reads the streams in no fixed
// order, so only one of them can keep commands stopped between writes.
func GuardEachWrite(log io.Writer) *Guard { return &Guard{log: log, eachWrite: true} }

func (g *Guard) Write(text []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.released || len(text) == 0 {
		return g.log.Write(text)
	}
	var whole bytes.Buffer
	if g.token == "" {
		g.token = rand.Text()
		fmt.Fprintf(&whole, "::stop-commands::%s\n", g.token)
	}
	whole.Write(text)
	g.midLine = text[len(text)-1] != '\n'
	if g.eachWrite {
		whole.WriteString(g.resume())
	}
	if _, err := whole.WriteTo(g.log); err != nil {
		return 0, err
	}
	return len(text), nil
}

func (g *Guard) resume() (command string) {
	if g.token == "" {
		return ""
	}
	if g.midLine {
		command = "\n"
	}
	command, g.token = command+"::"+g.token+"::\n", ""
	return command
}

// Release resumes commands. What is written afterwards must be recheck's own words.
func (g *Guard) Release() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if command := g.resume(); command != "" {
		_, _ = io.WriteString(g.log, command) // a log that cannot be written obeys nothing
	}
	g.released = true
}

// Unguarded returns what w writes to, if w is a Guard.
func Unguarded(w io.Writer) io.Writer {
	if g, ok := w.(*Guard); ok {
		return g.log
	}
	return w
}

// JSONOut returns where to write JSON that is meant for standard output. A guard's lines
// would spoil it, so under Actions the one command that JSON can hold is escaped instead.
func (c *Console) JSONOut() io.Writer {
	if g, ok := c.Out.(*Guard); ok {
		return inertJSON{g.log}
	}
	return c.Out
}

// inertJSON must be given whole documents.
type inertJSON struct{ log io.Writer }

func (j inertJSON) Write(text []byte) (int, error) {
	if _, err := j.log.Write(bytes.ReplaceAll(text, []byte("##["), []byte(`##\u005b`))); err != nil {
		return 0, err
	}
	return len(text), nil
}

const (
	// GitHub shows this many annotations of a level for a step, and drops the rest.
	mostAnnotations   = 10
	longestAnnotation = 3000
)

// Annotations writes an error on the manifest or policy of each check that failed.
// Paths are given relative to workspace.
func (p *Publication) Annotations(w io.Writer, workspace string) error {
	var text strings.Builder
	failed := p.failuresFirst()[:len(p.checks)-p.count(check.passed)]
	for i, c := range failed {
		if i == mostAnnotations-1 && len(failed) > mostAnnotations {
			fmt.Fprintf(&text, "::error title=recheck::%d more claims failed; the step summary lists them\n", len(failed)-i)
			break
		}
		place := ""
		if file, ok := inWorkspace(c.File, workspace); ok {
			place = "file=" + commandProperty(file) + ",line=1,"
		}
		fmt.Fprintf(&text, "::error %stitle=%s::%s\n", place, commandProperty(c.Verdict+" "+excerpt.Start(c.Name, 200)), commandData(c.annotation()))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// annotation leaves out the command's output, which the log has.
func (c check) annotation() string {
	parts := []string{c.Verdict + ": " + excerpt.Start(c.Reason, longestAnnotation/3)}
	if r := c.Result; r != nil {
		if r.Main != nil {
			parts = append(parts, r.Main.Misses...)
		}
		if r.Control != nil {
			parts = append(parts, r.Control.Misses...)
		}
	}
	if c.Comparison != nil {
		for _, finding := range spreadOverFiles(c.Comparison.Findings, 5) {
			parts = append(parts, findingPlace(finding)+": "+finding.Message)
		}
	}
	if r := c.Result; r != nil {
		if r.At != "" {
			parts = append(parts, movedText(r.At, r.PinnedCommit))
		}
		parts = append(parts, resultLines(r)...)
		parts = append(parts, "covers: "+r.Covers, "does not cover: "+r.DoesNotCover)
	}
	return excerpt.Start(strings.Join(Lines(strings.Join(parts, "\n")), "\n"), longestAnnotation)
}

func inWorkspace(file, workspace string) (string, bool) {
	resolve := func(path string) string {
		absolute, _ := filepath.Abs(path) // on failure the annotation has no file
		resolved, _ := filepath.EvalSymlinks(absolute)
		return resolved
	}
	if file == "" {
		return "", false
	}
	relative, err := filepath.Rel(resolve(workspace), resolve(filepath.Dir(file)))
	if err != nil || !filepath.IsLocal(relative) {
		return filepath.ToSlash(file), filepath.IsLocal(file)
	}
	return filepath.ToSlash(filepath.Join(relative, filepath.Base(file))), true
}

func commandData(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [").Replace(text)
}

func commandProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(commandData(Line(text)))
}
