package experiment

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file reads what the authors say of where a file or a number comes from. No run can show that.

// An Origin is where the authors say that something comes from.
type Origin int

// The origins. Where the authors say several things, the last of these holds.
const (
	Unsaid  Origin = iota
	Outside        // others measured or published it, or a person chose or drew it
	Own            // it was computed, by this work or an earlier form of it
	Past           // it is no longer a part of the work
)

var (
	ofResult = lazyregexp.New(`(?i)\bresults? (?:is|are)\b|\b(?:table|tab\.|figure|fig\.) ?[a-z]?\d|\bwe (?:publish|report|found|obtained|inferred|estimated)\b|\breported in\b|\bas published\b|\bsupplementary (?:data|file|table|figure|material)|\bsection \d`)
	ofOthers = lazyregexp.New(`(?i)\bet al\b|\((?:19|20)\d\d[a-z]?\)|(?-i:\p{Lu}\pL+,? (?:19|20)\d\d[a-z]?[),;])|\bdoi\b|arxiv|\b(?:from|source|see)\W+(?:\w+\W+){0,4}https?://|\bdownloaded from|` +
		`\b(?:provided|supplied|published|issued|sent|shared) by\b|\b(?:sent|gave) us\b|\breference (?:rates?|ranges?|values?)|\bpublished (?:norms?|values?|reference)|\b(?:another|separate|independent|external) (?:study|paper|sample|cohort|source|lab)|\b(?:qualtrics|redcap)\b|\bnot ours\b`)
	// ofSources names a kind of source, and ofMethod goes on to whose method was followed. Authors may say either of what they computed themselves.
	ofSources = lazyregexp.New(`(?i)\b(?:manufacturer|vendor|datasheet|data sheet|price list|certificate|census|literature|guidelines?|registry|handbook|textbook)\b|\bfrom the (?:\S+ ){0,3}manual\s*(?:$|[,.;)])|\b(?:is|are|comes?) from the (?-i:(?:\p{Lu}\pL* )*(?:Bureau|Office|Bank|Agency|Institute|Ministry|Organi[sz]ation)\b)`)
	ofMethod  = lazyregexp.New(`(?i)\b(?:as (?:in|described|per)|following|according to|(?:method|procedure|formula|approach|rule|criterion) (?:of|from|in))\b`)
	ofChoice  = lazyregexp.New(`(?i)\b(?:is|are) (?:an )?inputs?\b|\b(?:is|are|has|holds|contains) (?:the |our )?raw\b|(?:^|[:|(–—-]) ?(?:the )?raw\b|\bhand-?(?:coded|drawn|written|made|curated|entered)\b|\b(?:drawn|drew|sketched|coded|curated|compiled|written|entered) (?:it )?(?:by hand|manually)|\bdr[ae]wn? (?:it )?(?:in|with)\b|` +
		`\bg/mol\b|\b(?:molar|atomic|residue) mass|\bdownloaded the data\b|\bprotocol|\bpre-?(?:regist|specif)|\ba priori\b|\bby design\b|\bplanned\b|\bassum(?:ed|ption)|\bwithdr[ae]w|\bconsent\b|\b(?:photo\w*|logo|schematic|stimul\w+|questionnaire|look-?up|crosswalk|codebook|constant|conversion|convention)\b|\b(?:assessor|annotator|rater|coder)s?['’]|\bnot (?:a result|data)\b|\btrue value`)
	ofOwnWork = lazyregexp.New(`(?i)\b(?:(?:pre-?)?computed|calculated|derived|estimated|fitted|generated|produced|created|saved (?:by|from|as)|dumped|cached|selected|picked|flagged|identified|tuned|trained|simulated|aggregated|merged|cleaned|` +
		`converted|extracted|pasted|copied|built|imputed|filtered|predicted|learn(?:ed|t)|frozen|exported|imported|printed|determined|optimi[sz]ed|summari[sz]ed|averaged|worked out|read off|loaded into|snapshot|hard-?coded)\b|` +
		`\b(?:chosen|found|made|written|obtained) (?:by|with|from|in|using|via)\b(?: [^h]|$)|\b(?:output|result|copy|subset|summary|mean|average|median|sd|percentile|quartile|quantile|residuals?|estimates?) (?:of|from)\b|` +
		`\bfrom (?:the |an? |our |my )?(?:\w+ )?(?:console|output|run|fit|model|regression|analysis|search|table|above|notebook)\b|\b(?:last|previous|earlier) run\b|\bcross-?valid`)
	ofThePast = lazyregexp.New(`(?i)supersed|outdated|obsolete|no longer|(?:earlier|previous|first|old) (?:version|draft|submission)|\b(?:not|never) (?:used|reported|cited|part of) (?:in |by )?(?:the )?(?:paper|manuscript|article)|\babandoned\b`)
	// asSource and asTarget are how a sentence goes on to name what is used, and what is made.
	asSource = lazyregexp.New(`(?i)\b(?:from|on|using|reads?|loads?|uses?|with|against|of)\W+(?:(?:the|data|file|and|[\w./-]+\.\w+)\W+)*[\w./-]*$`)
	asTarget = lazyregexp.New(`(?i)(?:\b(?:writes?|wrote|makes|produces|creates|generates|saves|builds|outputs)(?: \w+){0,2}|->|→| >)\W+[\w./-]*$`)
	ofOurs   = lazyregexp.New(`(?i)(?:^|\| )\W*ours\b|\b(?:this|our) (?:work|paper|study|article)\b|\bof the (?:paper|article|manuscript)\b`)
	// replacesOld is how a sentence goes on about what is current.
	replacesOld = lazyregexp.New(`(?i)^[^,;]*\b(?:supersedes|replaces)\b`)
	aScript     = lazyregexp.New(`(?i)\w\.(?:py|r|rmd|sh|awk|ipynb|sql|do|m|jl)\b`)
)

// IsCited reports whether a line quotes other people's work.
func IsCited(line string) bool {
	isOthers := ofOthers().MatchString(line) || ofSources().MatchString(line)
	isOwn := isOthers && ofOwnWork().MatchString(line) && (!ofOthers().MatchString(line) || ofMethod().MatchString(line))
	return isOthers && !isOwn && !aScript().MatchString(line) && !ofOurs().MatchString(line)
}

// OriginIn reads a sentence or a comment on something, which it names at an offset.
func OriginIn(sentence string, at int) Origin {
	before := strings.ReplaceAll(sentence[:at], "model outputs", "answers")
	switch {
	case ofThePast().MatchString(sentence) && !ofOwnWork().MatchString(sentence) && !replacesOld().MatchString(sentence[at:]):
		return Past
	case IsCited(sentence):
		return Outside
	case asTarget().MatchString(before), ofOwnWork().MatchString(sentence) && !asSource().MatchString(before):
		return Own
	case ofChoice().MatchString(sentence):
		return Outside
	}
	return Unsaid
}

// OriginOf says where a file comes from, by the READMEs, the comments of the code that names it and its own first comments. It also returns the sentence that says so.
func (c *Commit) OriginOf(name string) (origin Origin, sentence string) {
	hear := func(subject string, sentences []string) {
		for _, one := range sentences {
			if said := OriginIn(one, max(0, indexWord(one, subject))); said > origin {
				origin, sentence = said, one
			}
		}
	}
	hear(path.Base(name), c.SentencesOn(name))
	hear(path.Base(name), c.commentsOn(name))
	if stem, _, _ := strings.Cut(baseOf(name), "."); origin == Unsaid && slices.ContainsFunc(c.sentences(), func(one string) bool { return citesFor(one, stem) }) {
		return Outside, ""
	}
	if origin == Unsaid && c.liesInThePast(name) {
		return Past, ""
	}
	if origin == Unsaid && c.isCaptionedAsDrawn(name) {
		return Outside, ""
	}
	if origin == Unsaid {
		hear(path.Base(path.Dir(name)), c.sentencesOnFolder(name))
	}
	return origin, sentence
}

// citesFor reports whether a sentence starts with a word and says that others are its source.
func citesFor(sentence, word string) bool {
	rest, isSubject := strings.CutPrefix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(sentence)), "the "), word+" ")
	return isSubject && word != "data" && comesFrom().MatchString(rest) && IsCited(sentence)
}

var comesFrom = lazyregexp.New(`^(?:is|are|comes?) from `)

// sentencesOnFolder lists those that name a file's folder as a whole. What is said of all the data says nothing of one file among them.
func (c *Commit) sentencesOnFolder(name string) []string {
	base := regexp.QuoteMeta(strings.ToValidUTF8(path.Base(path.Dir(name)), ""))
	folder := regexp.MustCompile(base + `/(?:\*|[^\w]|$)|\w/` + base + `[\x60) ]`)
	if path.Base(path.Dir(name)) == "data" {
		return nil
	}
	return where(c.SentencesOn(path.Dir(name)), folder.MatchString)
}

// captionOfDrawing is the start of a caption, right after a picture's name.
var captionOfDrawing = lazyregexp.New(`(?i)^[^\n]*\n?[^\n]*\\caption\{[^.}]*\b(?:photo\w*|schematic|sketch|apparatus|set-?up|micrograph|illustration)\b`)

func (c *Commit) isCaptionedAsDrawn(name string) bool {
	if KindOf(name) != Figure {
		return false
	}
	_, after, _ := strings.Cut(c.Text(c.IncludedBy(name)), strings.TrimSuffix(path.Base(name), path.Ext(name)))
	return captionOfDrawing().MatchString(after)
}

var firstComments = lazyregexp.New(`^(?:\s*[#%;].*\n)+`)

func (c *Commit) commentsOn(name string) []string {
	found := []string{firstComments().FindString(c.Text(name))}
	for _, script := range c.scripts() {
		if !c.mentionsIn(script).Names(name) {
			continue
		}
		lines := strings.Split(c.Text(script), "\n")
		for i, line := range lines {
			if HoldsWord(line, path.Base(name)) {
				found = append(found, CommentOn(lines, i))
			}
		}
	}
	return found
}

var (
	wholeComment = lazyregexp.New(`^\s*(?:#|%|//|--|;)`)
	docstring    = lazyregexp.New(`^\s+""".*"""\s*$`)
	endComment   = lazyregexp.New(`(?:^|\s)(?:#|//|--\s).*$`)
)

// CommentOn returns the comment that ends a line of code, with the lines of comment right above it.
func CommentOn(lines []string, i int) string {
	said := endComment().FindString(lines[i])
	for i--; i >= 0 && (wholeComment().MatchString(lines[i]) || docstring().MatchString(lines[i])) && !strings.HasPrefix(lines[i], "#!"); i-- {
		said = lines[i] + " " + said
	}
	return said
}

// WithoutComment returns a line of code up to its comment.
func WithoutComment(line string) string {
	if wholeComment().MatchString(line) {
		return ""
	}
	return endComment().ReplaceAllString(line, "")
}

var (
	// wrapped is the end of a line inside a sentence: the line is long, and the next is no item of a list, a table or a listing.
	wrapped = lazyregexp.New(`(?m)^(.{50,}[^.:|\s]) *\n *([^-*+|#>\s]\S*(?: [^-\s]|$))`)
	// pointsBack is a sentence that goes on about the one before.
	pointsBack = lazyregexp.New(`\.\s+(It|They|These|This)\b`)
)

func (c *Commit) splitReadmes() []string {
	text := strings.ReplaceAll(c.TextOf(where(c.Names, func(name string) bool {
		return isGuide(name) || notesName().MatchString(baseOf(name))
	})), "\r", "")
	for joined := ""; joined != text; {
		joined, text = text, wrapped().ReplaceAllString(text, "$1 $2")
	}
	text = strings.NewReplacer("et al. ", "et al ", "Fig. ", "Fig ", "e.g. ", "eg ", "U.S. ", "US ", ". ", "\n").Replace(pointsBack().ReplaceAllString(text, ", $1"))
	return strings.Split(text, "\n")
}

// Sentences lists those of the READMEs and notes.
func (c *Commit) Sentences() []string { return c.sentences() }

// SentencesOn lists those of the READMEs and notes that name a file, a folder or a variable.
func (c *Commit) SentencesOn(name string) []string {
	return where(c.sentences(), func(sentence string) bool { return name != "." && HoldsWord(sentence, path.Base(name)) })
}

// readmeSays reports whether one of those has some words.
func (c *Commit) readmeSays(name string, words *regexp.Regexp) bool {
	return slices.ContainsFunc(c.SentencesOn(name), words.MatchString)
}

// IsReported reports whether a README gives a file as a result.
func (c *Commit) IsReported(name string) bool {
	return c.readmeSays(name, ofResult()) || slices.ContainsFunc(c.sentencesOnFolder(name), ofResult().MatchString) && !InDataFolder(name)
}

func (c *Commit) isFromOutside(name string) bool {
	origin, _ := c.OriginOf(name)
	return origin == Outside
}

func (c *Commit) liesInThePast(name string) bool {
	return c.readmeSays(path.Dir(name), ofThePast()) && (IsAside(name) || !InDataFolder(name))
}

// IsPutAside is IsAside, unless a symlink leads to the file, or a README says that it or its folder holds results.
func (c *Commit) IsPutAside(name string) bool {
	return IsAside(name) && (IsLitter(name) || !c.isLinked(name) && !c.IsReported(path.Dir(name)) && !c.IsReported(name) && !c.isStatisticalTest(name) || c.liesInThePast(name))
}

// isStatisticalTest reports whether a file lies in a folder of tests that holds no code, so that they are not tests of software.
func (c *Commit) isStatisticalTest(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return strings.EqualFold(top, "tests") && !slices.ContainsFunc(c.scripts(), IsTest)
}
