package markup

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// idLists are the attributes whose words are ids.
var idLists = []string{
	"for", "form", "headers", "list", "data-for", "popovertarget",
	"aria-activedescendant", "aria-controls", "aria-describedby", "aria-details", "aria-labelledby", "aria-owns",
}

// links are the attributes that may be "#id".
var links = []string{"href", "xlink:href", "data-target", "data-bs-target", "data-parent"}

var (
	urlReference = lazyregexp.New(`url\(\s*["']?#([^\s"')]+)`)
	selectors    = lazyregexp.New(`[^{};]*\{`)
	idSelector   = lazyregexp.New(`#([\w\x{80}-\x{10FFFF}-]+)`)
	nonSpace     = lazyregexp.New(`(\S+)`)
	generated    = lazyregexp.New(`[0-9a-f]{8}`)
)

// A renamer gives each id that is referred to a number, in the order of the references.
type renamer struct {
	declared map[string]bool
	// fixed holds the ids that keep their names, since they may be referred to in ways that are not followed here.
	fixed   map[string]bool
	numbers map[string]int
}

// RenameIDs gives a document's ids names that depend only on how they are used. So two documents
// come out equal if their ids can be renamed one to one. Text that a reader sees is never touched.
func RenameIDs(document *Node) {
	r := &renamer{declared: map[string]bool{}, fixed: map[string]bool{}, numbers: map[string]int{}}
	for n := range document.Elements() {
		if id := n.Get("id"); id != "" {
			r.declared[id] = true
		}
	}
	for n := range document.Elements() {
		r.findFixed(n)
	}
	for n := range document.Elements() {
		r.renameReferences(n)
	}
	for n := range document.Elements() {
		for i, a := range n.Attributes {
			switch {
			case a.Name != "id":
			case r.numbers[a.Value] > 0 || !r.renames(a.Value):
				n.Attributes[i].Value = r.name(a.Value)
			default:
				n.Attributes[i].Value = "‹unused›"
			}
		}
	}
}

func (r *renamer) renames(id string) bool { return r.declared[id] && !r.fixed[id] }

// name returns what stands for an id. The new names have a bracket, which is doubled in all other text.
func (r *renamer) name(id string) string {
	if !r.renames(id) {
		return escape(id)
	}
	if r.numbers[id] == 0 {
		r.numbers[id] = len(r.numbers) + 1
	}
	return "‹id" + strconv.Itoa(r.numbers[id]) + "›"
}

func escape(text string) string { return strings.ReplaceAll(text, "‹", "‹‹") }

// isCode reports whether an attribute may name ids in a language of its own.
func isCode(a Attribute) bool {
	return a.Name == "begin" || a.Name == "end" || strings.HasPrefix(a.Name, "on") || strings.HasPrefix(a.Value, "javascript:") ||
		strings.HasPrefix(a.Name, "data-") && !slices.Contains(idLists, a.Name) && !slices.Contains(links, a.Name)
}

// findFixed fixes the ids that code mentions. One that looks generated is renamed there too instead.
func (r *renamer) findFixed(n *Node) {
	fix := func(word string) string {
		if r.declared[word] && !generated().MatchString(word) {
			r.fixed[word] = true
		}
		return ""
	}
	for _, a := range n.Attributes {
		if isCode(a) {
			eachWord(a.Value, fix)
		}
	}
	for _, child := range n.Children {
		switch {
		case n.Name == "script":
			eachWord(child.Data, fix)
		case n.Name == "style" && strings.Contains(child.Data, "[id") && len(r.fixed) < len(r.declared):
			for id := range r.declared {
				fix(id)
			}
		}
	}
}

func (r *renamer) renameReferences(n *Node) {
	for i, a := range n.Attributes {
		value := &n.Attributes[i].Value
		switch id, isLink := strings.CutPrefix(a.Value, "#"); {
		case a.Name == "id", a.View != nil:
		case isLink && slices.Contains(links, a.Name):
			*value = "#" + r.name(id)
		case slices.Contains(idLists, a.Name):
			*value = replaceGroups(nonSpace(), a.Value, r.name, escape)
		case isCode(a):
			*value = r.inCode(a.Value)
		case strings.Contains(a.Value, "url("):
			*value = r.inDeclarations(a.Value)
		default:
			*value = escape(a.Value)
		}
	}
	for _, child := range n.Children {
		switch n.Name {
		case "script":
			child.Data = r.inCode(child.Data)
		case "style":
			child.Data = r.inStyleSheet(child.Data)
		}
	}
}

func (r *renamer) inCode(code string) string {
	return eachWord(escape(code), r.name)
}

func (r *renamer) inDeclarations(text string) string {
	return replaceGroups(urlReference(), text, r.name, escape)
}

// inStyleSheet takes "#name" for an id only in a selector, since elsewhere it is a colour.
func (r *renamer) inStyleSheet(sheet string) string {
	var renamed strings.Builder
	done := 0
	for _, at := range selectors().FindAllStringIndex(sheet, -1) {
		renamed.WriteString(r.inDeclarations(sheet[done:at[0]]))
		renamed.WriteString(replaceGroups(idSelector(), sheet[at[0]:at[1]], r.name, escape))
		done = at[1]
	}
	return renamed.String() + r.inDeclarations(sheet[done:])
}

// replaceGroups passes the group of each match through inside, and the text around those through outside.
func replaceGroups(pattern *regexp.Regexp, text string, inside, outside func(string) string) string {
	var replaced strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		replaced.WriteString(outside(text[done:at[2]]))
		replaced.WriteString(inside(text[at[2]:at[3]]))
		done = at[3]
	}
	return replaced.String() + outside(text[done:])
}

// eachWord replaces each run of letters, digits, "_" and "-". Scripts may have megabytes, so it takes no pattern.
func eachWord(text string, replace func(string) string) string {
	inWord := func(c byte) bool {
		return c == '_' || c == '-' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	var replaced strings.Builder
	for at := 0; at < len(text); {
		end := at
		for end < len(text) && inWord(text[end]) {
			end++
		}
		if end == at {
			replaced.WriteByte(text[at])
			at++
			continue
		}
		replaced.WriteString(replace(text[at:end]))
		at = end
	}
	return replaced.String()
}
