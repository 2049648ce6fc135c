package experiment

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/figure"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the published results that only what a run made can point to: those that the code once wrote
// in another place or form, and what it once printed.

// strays holds what a run made, in the forms by which an untouched file can resemble it.
type strays struct {
	*accountant
	newStems set
	// namesakes and layouts list the outputs by their last parts, and by their text without its numbers.
	namesakes, layouts map[string][]string
	// pictures counts those that were not signed.
	pictures int
}

// longestLaidOut bounds the files whose layout is looked at.
const longestLaidOut = 256 << 10

func (a *accountant) newStrays() *strays {
	s := &strays{accountant: a, newStems: set{}, namesakes: map[string][]string{}, layouts: map[string][]string{}}
	for _, name := range a.New {
		s.newStems[stemOf(name)] = true
	}
	if a.usage.Run == nil {
		return s
	}
	// An output that keeps the columns of the data says nothing of another file that has them.
	ofData := set{}
	for _, name := range a.With(Data) {
		ofData[layoutOf(name, a.commit.Path(name))] = true
	}
	for _, name := range where(a.usage.Made, func(name string) bool { return !IsLitter(name) && KindOf(name) != Log && a.Roles[name] != Record }) {
		layout := layoutOf(name, a.usage.Run.Outputs[name].Path())
		if layout != "" && ofData[layout] {
			continue
		}
		if s.namesakes[baseOf(name)] = append(s.namesakes[baseOf(name)], name); layout != "" {
			s.layouts[layout] = append(s.layouts[layout], name)
		}
	}
	return s
}

// layoutOf returns a table's header, or another text without its numbers. It is empty for a file that has no words or no numbers.
func layoutOf(name, file string) string {
	start := StartOf(file, longestLaidOut)
	if KindOf(name) == Figure && path.Ext(name) != ".svg" || bytes.IndexByte(start, 0) >= 0 || !anyNumber().Match(start) {
		return ""
	}
	text := string(start)
	if header := firstLine(text); slices.Contains([]string{".csv", ".tsv"}, path.Ext(name)) && !fractional().MatchString(header) {
		text = header
	}
	if text = strings.Join(strings.Fields(anyNumber().ReplaceAllString(text, "#")), ""); !aWord().MatchString(text) {
		return ""
	}
	return text
}

// why says why a table or a figure that no code names as an output is a result all the same, or returns "".
func (s *strays) why(name string) string {
	switch {
	case s.hasMadeSiblings(name):
		return "the command makes a file of that name in several folders beside its own"
	case s.commit.IsPutAside(name) || describesData().MatchString(baseOf(name)):
	case s.madeShapes[ShapeOf(name)] && (KindOf(name) != Figure || !s.commit.isFromOutside(name) || IsSignedPlot(StartOf(s.commit.Path(name), mostCompared))):
		return "it is one of a series, of which the command made others"
	case s.newStems[stemOf(name)] && (!s.holdsData(path.Dir(name)) || path.Dir(name) == "."):
		return "the command made a new file of that name in another format"
	default:
		return cmp.Or(s.whyRendered(name), s.whyLikeOutput(name), s.whyPlotted(name))
	}
	return ""
}

// hasMadeSiblings reports whether the run made a file's namesake in two folders beside its own, which is named as the data name a group, such as "old".
func (s *strays) hasMadeSiblings(name string) bool {
	siblings := where(s.namesakes[baseOf(name)], func(made string) bool {
		return path.Dir(path.Dir(made)) == path.Dir(path.Dir(name)) && path.Dir(made) != "."
	})
	return len(siblings) > 1 && path.Dir(name) != "." && !s.commit.liesInThePast(name) && slices.ContainsFunc(s.dataTables(), func(data string) bool {
		return HoldsWord(s.commit.Text(data), path.Base(path.Dir(name)))
	})
}

// whyOfOtherKind is why for a file whose name does not say that it could be a result.
func (s *strays) whyOfOtherKind(name string) string {
	switch kind := KindOf(name); {
	case s.commit.IsPutAside(name) || IsPlaceholder(name) || describesData().MatchString(stemOf(baseOf(name))):
	case kind == Log && s.isOldPrintout(name):
		return oldPrintout
	case ipynb.IsNotebook(name):
		return s.whyNotebook(name)
	case s.mentions.OnlyReads(name):
	case (kind == Unknown || path.Ext(name) == ".md") && s.holdsDecimals(name):
		return cmp.Or(s.whyRendered(name), s.whyLikeOutput(name))
	}
	return ""
}

const oldPrintout = "it is what the command once printed, and it now prints other numbers"

func (s *strays) holdsDecimals(name string) bool {
	start := StartOf(s.commit.Path(name), longestLaidOut)
	return bytes.IndexByte(start, 0) < 0 && fractional().Match(start)
}

// resultName is a file that is named as a paper's table is.
var resultName = lazyregexp.New(`(?i)^(?:(?:supp\w*[-_])?tab(?:le)?[-_ ]?[a-z]?\d|results?\b|estimates|coef)`)

// whyLikeOutput tells of a file that resembles what the command made or printed, or that lies where the code's outputs go.
func (s *strays) whyLikeOutput(name string) string {
	folder := path.Dir(name)
	if s.isOldPrintout(name) {
		return oldPrintout
	}
	if InDataFolder(name) && !inResultFolder().MatchString(name) || s.commit.isFromOutside(name) || s.commit.liesInThePast(name) {
		return ""
	}
	like := slices.Concat(s.namesakes[baseOf(name)], s.layouts[layoutOf(name, s.commit.Path(name))])
	if len(like) > 0 {
		if stored := StartOf(s.commit.Path(name), mostCompared); slices.ContainsFunc(like, func(made string) bool { return s.isCopy(stored, made) }) {
			return ""
		}
		return "it is like " + like[0] + ", which the command makes, and has other content"
	}
	for _, script := range s.scripts {
		if folder != "." && !s.holdsData(folder) && s.commit.mentionsIn(script).anyName[path.Ext(baseOf(name))] && HoldsWord(s.commit.Text(script), path.Base(folder)) {
			return script + " writes such files, and names its folder"
		}
	}
	// A table that the manuscript includes, and that no code names, is a part of the manuscript.
	// A manuscript holds results too, and its numbers are traced. So neither a README's words nor its own make it a result.
	isKept := inResultFolder().MatchString(name) || resultName().MatchString(baseOf(name)) || path.Ext(name) != ".md" && s.commit.IsReported(name)
	if includer := s.commit.IncludedBy(name); isKept && KindOf(name) != Figure && s.holdsDecimals(name) && (includer == "" || IsReadme(includer)) {
		return "it is kept as a result, and nothing makes or reads it"
	}
	return ""
}

// plotter is how the programs that plot data sign a figure.
var plotter = lazyregexp.New(`R Graphics Output|/Producer \(R |R Software|[Mm]atplotlib|[Gg]nuplot|svglite|StataCorp|MATLAB`)

// IsSignedPlot reports whether a figure has such a signature.
func IsSignedPlot(stored []byte) bool {
	const head = 4 << 10
	return plotter().Match(stored[:min(len(stored), head)]) || plotter().Match(stored[max(0, len(stored)-head):])
}

// whyPlotted tells of a figure that is no photograph or drawing, and no copy of an output.
func (s *strays) whyPlotted(name string) string {
	const mostPictures = 20
	if KindOf(name) != Figure || s.usage.Run == nil || InDataFolder(name) {
		return ""
	}
	stored := StartOf(s.commit.Path(name), mostCompared)
	// A manuscript holds the signatures of its figures, and an output may be published in a second format.
	if bytes.Contains(stored, []byte("pdfTeX")) || slices.ContainsFunc(s.usage.Made, func(made string) bool {
		return KindOf(made) == Figure && (stemOf(baseOf(made)) == stemOf(baseOf(name)) || s.isCopy(stored, made))
	}) {
		return ""
	}
	if IsSignedPlot(stored) {
		return "a plotting program drew it, and the command does not save it"
	}
	// A picture that the manuscript includes is always looked at. A folder of photographs is not, to its end.
	if s.pictures++; s.pictures <= mostPictures || s.commit.IncludedBy(name) != "" {
		if picture, err := figure.Decode(context.Background(), stored); err == nil && figure.IsPlot(picture) {
			return "it is a plot, and the command does not save it"
		}
	}
	return ""
}

// isCopy reports whether some content is that of an output, as it was made or as it was published.
func (s *strays) isCopy(content []byte, made string) bool {
	return Holds(s.usage.Run.Outputs[made].Path(), content, mostCompared) || s.commit.Has(made) && Holds(s.commit.Path(made), content, mostCompared)
}

// isSpareCopy reports whether a file is named as a copy of an output, and has its content.
func (s *strays) isSpareCopy(name string) bool {
	return s.usage.Run != nil && (versionMark().MatchString(name) || numberedCopy().MatchString(name)) && slices.ContainsFunc(s.usage.Made, func(made string) bool {
		return (IsLaterVersion(made, name) || made == numberedCopy().ReplaceAllString(name, "$1")) && s.isCopy(StartOf(s.commit.Path(name), mostCompared), made)
	})
}

// whyRendered tells of a page that is what a document of the same name gives when it is run.
func (s *strays) whyRendered(name string) string {
	if KindOf(name) == Table {
		return ""
	}
	for _, source := range s.commit.inFolder[path.Dir(name)] {
		suffix := strings.ToLower(path.Ext(source))
		if stemOf(source) == stemOf(name) && s.Roles[source] == "" && slices.Contains([]string{".rmd", ".qmd", ".rnw"}, suffix) && runsCode().MatchString(s.commit.Text(source)) {
			return "it is made from " + source + ", which the command does not run"
		}
	}
	return ""
}

var (
	runsCode    = lazyregexp.New("(?m)^\\s*(?:```+ *\\{(?:r|python|julia)\\b|<<.*>>=)")
	isTryingOut = lazyregexp.New(`(?i)explor|scratch|draft|demo|example|tutorial|playground|sandbox|untitled|\beda\b`)
	showsOutput = lazyregexp.New(`"output_type":\s*"(?:execute_result|display_data|stream)"`)
)

// whyNotebook tells of a notebook that shows what it computed from the committed files, and that the command does not run.
func (s *strays) whyNotebook(name string) string {
	mentions := s.commit.mentionsIn(name)
	usesFiles := slices.ContainsFunc(s.commit.Names, func(other string) bool { return KindOf(other) == Table && mentions.Names(other) })
	if s.usage.Run == nil || isTryingOut().MatchString(name) || !usesFiles || Fetches(WithoutComments(s.commit.Text(name))) ||
		!showsOutput().Match(StartOf(s.commit.Path(name), mostCompared)) {
		return ""
	}
	return "it shows what it computed, and the command does not run it"
}

func stemOf(name string) string {
	return strings.TrimSuffix(strings.ToLower(name), path.Ext(baseOf(name)))
}

var asideFolder = lazyregexp.New(`(?i)(?:^|/)(?:_?old(?:[-_]\w*)?|(?:\w+[-_])?superseded|\w+[-_](?:old|bak|backup|archive)|_?archived?|previous|deprecated|obsolete|backups?|unused|attic|scratch|templates?|v?env|site-packages|man|vignettes)/`)

// IsAside reports whether a file lies where authors put what is no part of the analysis.
func IsAside(name string) bool {
	return IsLitter(name) || IsTest(name) || asideFolder().MatchString(name)
}
