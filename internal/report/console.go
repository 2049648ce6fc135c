package report

import (
	"fmt"
	"io"
	"os"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// Console is where a command talks to a person.
type Console struct {
	// Out takes results, and Err takes warnings and errors. While progress is
	// shown, whole lines written to either appear above it.
	Out, Err io.Writer
	// Style colours what goes to Out.
	Style Style

	progress *progress // nil unless Err is a terminal
}

// NewConsole shows colour if out is a terminal, and live progress if errOut is.
func NewConsole(out, errOut io.Writer) *Console {
	c := &Console{Out: out, Err: errOut}
	c.Style.colour = isTerminal(out) && wantsColour()
	if isTerminal(errOut) {
		c.progress = &progress{terminal: errOut}
		c.Err = c.progress
		if isTerminal(out) {
			c.Out = c.progress
		}
	}
	return c
}

// OnErr returns a console that sends results to Err too, for when Out must hold only data.
func (c *Console) OnErr() *Console {
	return &Console{Out: c.Err, Err: c.Err, Style: Style{colour: c.progress != nil && wantsColour()}, progress: c.progress}
}

func wantsColour() bool { return os.Getenv("NO_COLOR") == "" }

// Warn prints a notice, which may hold untrusted text, on Err.
func (c *Console) Warn(text string) {
	for _, line := range Lines(text) {
		fmt.Fprintf(c.Err, "recheck: %s\n", line)
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

// Style colours text. The zero Style leaves it plain.
type Style struct{ colour bool }

// Good marks what passed.
func (s Style) Good(text string) string { return s.paint(text, color.FgGreen) }

// Bad marks what failed.
func (s Style) Bad(text string) string { return s.paint(text, color.FgRed) }

// Caution marks what was not shown either way.
func (s Style) Caution(text string) string { return s.paint(text, color.FgYellow) }

// Strong marks what to read first.
func (s Style) Strong(text string) string { return s.paint(text, color.Bold) }

// Faint marks what to read last.
func (s Style) Faint(text string) string { return s.paint(text, color.Faint) }

func (s Style) paint(text string, attribute color.Attribute) string {
	if !s.colour {
		return text
	}
	brush := color.New(attribute)
	brush.EnableColor()
	return brush.Sprint(text)
}
