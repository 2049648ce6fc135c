package prose

import (
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file scans LaTeX's commands and arguments, and turns a stretch of it into the text that a reader sees.

// A tex is a place in some source.
type tex struct {
	text string
	at   int
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// command passes a backslash and the name after it. It passes a star only where that is part of the command.
func (t *tex) command() string {
	start := t.at + 1
	for t.at = start; t.at < len(t.text) && isLetter(t.text[t.at]); {
		t.at++
	}
	if t.at == start {
		t.at = min(start+1, len(t.text))
	}
	name := t.text[start:t.at]
	if strings.HasPrefix(t.text[t.at:], "*") && (headingLevel[name] > 0 || among(" caption vspace hspace includegraphics ", name)) {
		t.at++
	}
	return name
}

// group passes the next pair of brackets, and returns what is in it. One that is not closed runs to the end.
func (t *tex) group(opening, closing byte) string {
	start := len(t.text) - len(strings.TrimLeft(t.text[t.at:], " \t\n"+commentMark))
	if start == len(t.text) || t.text[start] != opening {
		return ""
	}
	depth := 0
	for t.at = start; t.at < len(t.text); t.at++ {
		switch t.text[t.at] {
		case '\\':
			t.at++
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				t.at++
				return t.text[start+1 : t.at-1]
			}
		}
	}
	t.at = len(t.text)
	return t.text[start+1:]
}

func (t *tex) argument() string { return t.group('{', '}') }

// lastArgument passes a command's option, and returns its argument.
func (t *tex) lastArgument() string {
	t.group('[', ']')
	return t.argument()
}

// texLength is an option that only makes room, unlike an interval that starts the next row.
var texLength = lazyregexp.New(`^\*?\[\s*-?[\d.]*\s*(?:pt|ex|em|mm|cm|in|\\[a-z]+)\s*\]`)

func (t *tex) length() {
	t.at += len(texLength().FindString(t.text[t.at:min(t.at+40, len(t.text))]))
}

// body passes the rest of an environment, and returns it.
func (t *tex) body(environment string) string {
	begin, end, start := `\begin{`+environment+`}`, `\end{`+environment+`}`, t.at
	for depth := 1; t.at < len(t.text); t.at++ {
		if strings.HasPrefix(t.text[t.at:], begin) {
			depth++
		} else if strings.HasPrefix(t.text[t.at:], end) {
			if depth--; depth == 0 {
				t.at += len(end)
				return t.text[start : t.at-len(end)]
			}
		}
	}
	return t.text[start:]
}

// layoutEnvironments counts the arguments of the environments that only arrange what is in them.
var layoutEnvironments = map[string]int{
	"tabular": 1, "tabular*": 2, "tabularx": 2, "tabulary": 2, "longtable": 1, "longtable*": 1, "tabu": 1, "longtabu": 1, "tblr": 1, "array": 1,
	"minipage": 1, "subfigure": 1, "subtable": 1, "wrapfigure": 2, "wraptable": 2, "adjustbox": 1, "spacing": 1, "multicols": 1,
	"table": 0, "table*": 0, "figure": 0, "figure*": 0, "sidewaystable": 0, "sidewaysfigure": 0, "threeparttable": 0, "tablenotes": 0,
	"center": 0, "flushleft": 0, "flushright": 0, "landscape": 0, "small": 0, "footnotesize": 0, "itemize": 0, "enumerate": 0,
	"document": 0, "abstract": 0, "quote": 0, "equation": 0, "equation*": 0, "align": 0, "align*": 0,
}

var placement = lazyregexp.New(`^\s*\[[a-zA-Z!, ]*\]`)

// environmentArguments passes those of an environment that only arranges, and reports whether it is one.
func (t *tex) environmentArguments(environment string) bool {
	count, known := layoutEnvironments[environment]
	if known {
		t.at += len(placement().FindString(t.text[t.at:min(t.at+40, len(t.text))]))
	}
	for range count {
		t.lastArgument()
	}
	return known
}

// layoutCommands counts the leading arguments that a reader does not see. What follows them is text.
var layoutCommands = map[string]int{
	"label": 1, "vspace": 1, "hspace": 1, "cline": 1, "hhline": 1, "noalign": 1, "documentclass": 1, "usepackage": 1, "setlength": 2, "addtolength": 2,
	"multicolumn": 2, "multirow": 2, "resizebox": 2, "scalebox": 1, "rotatebox": 1, "parbox": 1, "fontsize": 2, "captionsetup": 1,
	"phantom": 1, "hphantom": 1, "vphantom": 1, "specialrule": 3, "extracolsep": 1, "href": 1, "graphicspath": 1, "bibliographystyle": 1, "pagestyle": 1,
}

const (
	// silentCommands change only the look of what follows them.
	silentCommands = " textbf textit texttt textsc textrm textsf textsl textnormal emph underline text mbox mathrm mathbf mathit bm boldsymbol" +
		" bf it rm sc tt em bfseries itshape ttfamily normalfont selectfont tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge" +
		" centering raggedright raggedleft arraybackslash noindent begingroup endgroup protect relax maketitle newpage clearpage ensuremath left right" +
		" endhead endfirsthead endfoot endlastfoot shortstack makecell caption url num xspace ( ) [ ] / - ! "
	ruleCommands  = " hline toprule midrule bottomrule addlinespace "
	spaceCommands = " quad qquad newline linebreak hfill smallskip medskip bigskip item par ; : \n "
)

var texSymbols = map[string]string{
	"%": "%", "&": "&", "_": "_", "#": "#", "$": "$", "{": "{", "}": "}", " ": " ", ",": "\u2009",
	"pm": "±", "times": "×", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "approx": "≈", "cdot": "·", "ldots": "…", "dots": "…", "ast": "*",
	"textless": "<", "textgreater": ">", "textminus": "-", "textasteriskcentered": "*", "textsuperscript": "^", "textsubscript": "_", "footnote": " ",
}

var trimOption = lazyregexp.New(`^\([lr]*\)`)

// texText returns the text of some source, on one line.
func texText(source string) string {
	var words strings.Builder
	// kept says of each open brace whether it is written, as those are that hold an unknown command's argument.
	var kept []bool
	t, afterUnknown := tex{text: source}, false
	for t.at < len(source) {
		c := source[t.at]
		if c == '\\' {
			text, known := t.commandText()
			words.WriteString(text)
			afterUnknown = !known
			continue
		}
		t.at++
		shown := c != '$' && c != commentMark[0]
		switch {
		case c == '{':
			shown, kept = afterUnknown, append(kept, afterUnknown)
		case c == '}' && len(kept) > 0:
			shown, kept = kept[len(kept)-1], kept[:len(kept)-1]
		case c == '}':
			shown = false
		case c == '~':
			c = ' '
		}
		if shown {
			words.WriteByte(c)
		}
		afterUnknown = shown && c == '}'
	}
	return Squeeze(words.String())
}

// commandText passes a command, and returns what it shows.
func (t *tex) commandText() (text string, known bool) {
	start := t.at
	name := t.command()
	switch {
	case texSymbols[name] != "":
		return texSymbols[name], true
	case among(silentCommands, name):
		return "", true
	case among(spaceCommands, name):
	case name == `\` || among(ruleCommands, name):
		t.length()
	case name == "cmidrule":
		t.length()
		t.at += len(trimOption().FindString(t.text[t.at:min(t.at+8, len(t.text))]))
		t.argument()
	case layoutCommands[name] > 0:
		for range layoutCommands[name] {
			t.lastArgument()
		}
		return "", true
	case name == "begin":
		if !t.environmentArguments(t.argument()) {
			return " " + t.text[start:t.at] + " ", true
		}
	case name == "end":
		t.argument()
	default:
		return t.text[start:t.at], false
	}
	return " ", true
}
