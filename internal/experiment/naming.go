package experiment

import (
	"path"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file reads code as text, for what no trace can show: which files it would write if it were run.

// A Mentions is what some code says of the files that it names.
type Mentions struct {
	// These hold the last parts of paths, in lower case.
	named, written, read set
}

var (
	// fileName is a path that has a suffix. Only a quoted one may hold a space.
	fileName = lazyregexp.New(`["']([^"'\n]*\.[A-Za-z]\w{0,7})["']|([\pL\pN_./+-]+\.[A-Za-z]\w{0,7})\b`)
	// writingCall is the name of a function that writes the file which it is given, in Python, R, MATLAB, Julia or Stata.
	writingCall = lazyregexp.New(`(?i)(?:^|[._])(?:write\w*|fwrite|save\w*|ggsave|to_\w+|dump|export\w*|imwrite|sink|pdf|png|jpeg|tiff|svg|svglite|postscript|cairo_\w+|` +
		`stargazer|texreg|htmlreg|gtsave|dlmwrite|csvwrite|capture\.output|output)(?:\.\w+)?$`)
	// writingContext is what stands directly before an output's name: a redirection, a flag, or an argument's name.
	writingContext = lazyregexp.New(`(?i)(?:(?:^|[^-=<>%|])>>?|\btee(?: -a)?|\s(?:-o|--out\w*)[ =]|\b(?:out|output|outfile|out_file|output_file)\s*(?:=|<-|:))\s*$`)
	writingMode    = lazyregexp.New(`^\s*\)?\s*(?:,\s*(?:mode\s*=\s*|open\s*=\s*)?["'][wax]b?\+?t?["']|\.write_(?:text|bytes)\b)`)
	readingCall    = lazyregexp.New(`(?i)(?:^|[._])(?:read\w*|fread|load\w*|open|scan|import\w*|imread|genfromtxt|csvread|dlmread|source)(?:\.\w+)?$`)
	fileArgument   = lazyregexp.New(`\bfile\s*=\s*$`)
	callName       = lazyregexp.New(`[\w.]+$`)
)

// MentionsIn reads code.
func MentionsIn(code string) Mentions {
	m := Mentions{named: set{}, written: set{}, read: set{}}
	for _, at := range fileName().FindAllStringSubmatchIndex(code, -1) {
		text := strings.Trim(code[at[0]:at[1]], `"'`)
		names := []string{baseOf(text)}
		for word := range strings.FieldsSeq(text) { // A quoted text may also be a command line.
			names = append(names, baseOf(word))
		}
		m.named.add(names...)
		if isOutput(code, at[0], at[1]) {
			m.written.add(names[0])
		} else if readingCall().MatchString(callAround(code[max(0, at[0]-statement):at[0]])) {
			m.read.add(names[0])
		}
	}
	return m
}

func baseOf(name string) string {
	return strings.ToLower(path.Base(strings.ReplaceAll(name, `\`, "/")))
}

// Names reports whether the code holds a file's name.
func (m Mentions) Names(name string) bool { return m.named[baseOf(name)] }

// Writes reports whether the code names a file as an output.
func (m Mentions) Writes(name string) bool { return m.written[baseOf(name)] }

// OnlyReads reports whether the code names a file as an input, and never as an output.
func (m Mentions) OnlyReads(name string) bool { return m.read[baseOf(name)] && !m.Writes(name) }

// statement is how far back the call around a name may start.
const statement = 2000

// isOutput looks at what stands around a name, and at the call that it is an argument of.
func isOutput(code string, start, end int) bool {
	const near = 24
	before := code[max(0, start-statement):start]
	adjacent := before[max(len(before)-near, strings.LastIndexByte(before, '\n')+1):]
	call := callAround(before)
	return writingContext().MatchString(adjacent) || writingMode().MatchString(code[end:min(len(code), end+near)]) ||
		writingCall().MatchString(call) || (call == "cat" || call == "print") && fileArgument().MatchString(adjacent)
}

// callAround returns the function whose arguments are open at the end of some code, past any that only build a path.
func callAround(code string) string {
	const longestName = 48
	for depth, i := 0, len(code)-1; i >= 0; i-- {
		switch {
		case code[i] == ')':
			depth++
		case code[i] == '(' && depth > 0:
			depth--
		case code[i] == '(':
			if call := callName().FindString(code[max(0, i-longestName):i]); !joinsPaths(call) {
				return call
			}
		}
	}
	return ""
}

// joinsPaths knows the functions that only build a path.
func joinsPaths(call string) bool {
	switch call[strings.LastIndexAny(call, ".:")+1:] {
	case "join", "path", "Path", "here", "paste", "paste0", "fullfile", "joinpath":
		return true
	}
	return false
}
