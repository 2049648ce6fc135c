package experiment

import (
	"regexp"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file tells, in Python, R, MATLAB, Julia, Stata, shell and make, whether the path at some place in the code is written to.

var (
	// writingCall is the name of a function that writes the file which it is given.
	writingCall = lazyregexp.New(`(?i)(?:^|[._])(?:write\w*|fwrite|save\w*|ggsave|to_\w+|dump|dput|export\w*|imwrite|sink|pdf|png|jpeg|tiff|svg|svglite|postscript|cairo_\w+|` +
		`stargazer|texreg|htmlreg|gtsave|dlmwrite|csvwrite|capture\.output|output)(?:\.\w+)?$`)
	// writesText is such a name whose arguments are what it writes, and not where.
	writesText = lazyregexp.New(`\.(?:write(?:lines|rows?|_text)?|to_(?:datetime|numeric|dict|list|frame))$|^json\.dump$`)
	// writingContext is what stands directly before an output's name: a redirection, a flag, or an argument's name.
	writingContext = lazyregexp.New(`(?i)(?:(?:^|[^-=<>%|])>>?|\btee(?: -a)?|\s(?:-o|--out\w*)[ =]|\b(?:out|output|outfile|out_file|output_file)\s*(?:=|<-|:))\s*["$]{0,2}$`)
	// writingCommand is a line of shell or Stata, up to the file that it writes.
	writingCommand = lazyregexp.New(`(?:^|[\s;&|(])(?:(?:mv|cp)(?: +-\w+)* +[^\s;&|-]\S*|zip(?: +-\w+)*|zipfile +-c|tar +-?\w*c\w*f|(?:export|outsheet|esttab|estout|outreg2?)\b[^;]* using|^\s*(?:save|graph export)) +$`)
	// writingMode is what follows one: a mode, a method, or the recipe of a rule of make.
	writingMode  = lazyregexp.New(`^\s*\){0,2}\s*(?:,\s*(?:mode\s*=\s*|open\s*=\s*)?["'][wax]b?\+?t?["']|\.write_(?:text|bytes)\b)|^(?: +[\w./%-]+)* *:[^=\n]*\n#?\t`)
	readingCall  = lazyregexp.New(`(?i)(?:^|[._])(?:read\w*|fread|load\w*|open|scan|import\w*|imread|genfromtxt|csvread|dlmread|source)(?:\.\w+)?$`)
	fileArgument = lazyregexp.New(`\bfile\s*=\s*$`)
	callName     = lazyregexp.New(`[\w.]+$`)
	assignment   = lazyregexp.New(`^\s*([A-Za-z_][\w.]*)\s*(?:<-|=)[^=]?`)
	definition   = lazyregexp.New(`(?m)^[ \t]*(?:def +(\w+)|([\w.]+) *(?:<-|=) *function) *\(([^()]*)\)`)
	// nextAtTop is a line that is no part of the function before it.
	nextAtTop = lazyregexp.New(`\n[^\s#]`)
)

// A source is some code, with the functions that it defines to write a file.
type source struct {
	code string
	// writers has each such function, with the number of an argument that is a path which it writes.
	writers map[argument]bool
}

// An argument is one of a function's, counted from 0.
type argument struct {
	call   string
	number int
}

func newSource(code string) source {
	const longestBody = 4000
	s := source{code, map[argument]bool{}}
	for _, at := range definition().FindAllStringSubmatchIndex(code, -1) {
		end := min(len(code), at[1]+longestBody)
		if next := nextAtTop().FindStringIndex(code[at[1]:end]); next != nil {
			end = at[1] + next[0]
		}
		for number, parameter := range strings.Split(code[at[6]:at[7]], ",") {
			name, _, _ := strings.Cut(strings.ReplaceAll(parameter, ":", "="), "=")
			if s.isWrittenIn(strings.TrimSpace(name), at[1], end) {
				s.writers[argument{code[max(at[2], at[4]):max(at[3], at[5])], number}] = true
			}
		}
	}
	return s
}

// A place is where an expression stands: as an argument, past any calls that only build a path, or else in a statement of its own.
type place struct {
	argument
	// start is where the expression begins.
	start int
}

// placeOf returns the place of the expression that goes on at an offset.
func (s source) placeOf(offset int) place {
	const longestStatement, longestName = 2000, 48
	found, line := place{start: -1}, strings.LastIndexByte(s.code[:offset], '\n')+1
	for depth, i := 0, offset-1; i >= max(0, offset-longestStatement); i-- {
		switch c := s.code[i]; {
		case c == ')':
			depth++
		case c == '(' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			found.number, found.start = found.number+1, max(found.start, i+1)
		case c == '(':
			if found.call = callName().FindString(s.code[max(0, i-longestName):i]); !joinsPaths(found.call) {
				found.start = max(found.start, i+1)
				return found
			}
			found, line = place{start: -1}, strings.LastIndexByte(s.code[:i], '\n')+1
		}
	}
	return place{start: max(line, offset-longestStatement)}
}

// joinsPaths knows the functions that only build a path.
func joinsPaths(call string) bool {
	switch call[strings.LastIndexAny(call, ".:")+1:] {
	case "join", "path", "Path", "here", "paste", "paste0", "fullfile", "joinpath", "sprintf", "glue", "replace", "sub", "gsub":
		return true
	}
	return false
}

// standsAsOutput looks only at what stands directly around a name.
func (s source) standsAsOutput(start, end int) bool {
	const near, line = 24, 200
	before := s.code[max(0, start-line):start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	return writingContext().MatchString(before[max(0, len(before)-near):]) || strings.HasSuffix(before, " ") && writingCommand().MatchString(before) ||
		writingMode().MatchString(s.code[end:min(len(s.code), end+line)])
}

// isWritten also looks at the call that it is an argument of.
func (s source) isWritten(at place, start, end int) bool {
	const near = 24
	return s.standsAsOutput(start, end) || writingCall().MatchString(at.call) && !writesText().MatchString(at.call) || s.writers[at.argument] ||
		(at.call == "cat" || at.call == "print") && fileArgument().MatchString(s.code[max(0, start-near):start])
}

// isOutput also follows a path into the variable that it is given to, until that is set again.
func (s source) isOutput(at place, start, end int) bool {
	if s.isWritten(at, start, end) {
		return true
	}
	given := assignment().FindStringSubmatch(s.code[at.start:start])
	if at.call != "" || given == nil {
		return false
	}
	until := len(s.code)
	if again := regexp.MustCompile(`\n\s*` + regexp.QuoteMeta(given[1]) + `\s*(?:<-|=[^=])`).FindStringIndex(s.code[end:]); again != nil {
		until = end + again[0]
	}
	return s.isWrittenIn(given[1], end, until)
}

// isWrittenIn reports whether a variable stands for a file that is written, in a part of the code.
func (s source) isWrittenIn(variable string, from, until int) bool {
	const mostUses = 20
	for range mostUses {
		i := indexWord(s.code[from:until], variable)
		if i < 0 {
			break
		}
		start := from + i
		from = start + len(variable)
		// The first argument of most such functions is what they write.
		if at := s.placeOf(start); s.isWritten(at, start, from) && (at.number > 0 || at.call == "" || takesPathFirst().MatchString(at.call)) {
			return true
		}
	}
	return false
}

var takesPathFirst = lazyregexp.New(`(?:^|\.)(?:open|file|to_\w+|savefig|savetxt|savez?|ggsave|sink|pdf|png|jpeg|svg|tiff)$`)
