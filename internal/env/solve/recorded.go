package solve

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A weight says how well a kind of record tells what made the results.
type weight int

const (
	ofSavedObject weight = iota // may be older than the analysis
	ofReadme                    // was typed by hand
	ofResult                    // was written with a figure or a table
	ofSession                   // was printed by the session itself
)

// A record is one file's word on the version of one package.
type record struct {
	version, file string
	weight        weight
}

// records are kept by the channel's name for the package.
type records map[string][]record

func (r records) note(name, version, file string, w weight) {
	if found := (record{strings.ReplaceAll(version, "-", "_"), file, w}); !slices.Contains(r[name], found) {
		r[name] = append(r[name], found)
	}
}

// ranked orders a package's records by their weight, then by how many files agree, and then from the newest version down.
func (r records) ranked(name string) []record {
	votes := map[string]int{}
	for _, found := range r[name] {
		votes[found.version]++
	}
	return slices.SortedStableFunc(slices.Values(r[name]), func(a, b record) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), votes[b.version]-votes[a.version], compareVersions(b.version, a.version))
	})
}

var (
	// isOthers matches the files of a later checker and of other people's code.
	isOthers = matches(`(?i)(?:^|/)(?:codecheck|vendor|third.party)/`)
	// isRecipe matches a script of the shell, a cluster's job, or what builds an image or a workflow.
	isRecipe = matches(`(?i)\.(?:pbs|slurm|sbatch|job|sh|def|dockerfile)$|(?:^|/)(?:(?:docker|container|make)file|postbuild|singularity)[^/]*$|workflows/[^/]+\.ya?ml$`)
	isData   = matches(`(?i)(?:^|/)[^/]*(?:data|raw|input)[^/]*/`)
)

// preferRecorded gives the wanted packages the versions that the repository's files say they were made with.
func (s *survey) preferRecorded() {
	found := s.readRecords()
	for _, name := range slices.Sorted(maps.Keys(found)) {
		w := s.find(name)
		if w == nil {
			continue
		}
		for _, r := range found.ranked(name) {
			version := "==" + r.version
			if w.isInterpreter() || strings.Count(r.version, ".") < 2 && !strings.HasPrefix(name, "r-") {
				version = series(r.version)
			}
			other := name + "=" + strings.TrimSuffix(version, ".*")
			switch {
			case version == "" || w.required || !mayMeet(r.version, w.spec()) && !w.hinted:
			case series(w.version) == "":
				w.bound = joined(w.bound, w.version)
				w.version, w.hinted, w.guessed, w.origin = version, true, true, fmt.Sprintf("%s records %s", r.file, r.version)
			case w.isInterpreter() && version != series(w.version) && !slices.Contains(s.alternatives, other):
				s.alternatives = append(s.alternatives, other)
			}
		}
	}
}

func (s *survey) readRecords() records {
	const mostFiles = 2000
	found, read := records{}, 0
	for _, file := range s.files {
		if isOthers(file) || read == mostFiles {
			continue
		}
		switch suffix := suffixOf(file); {
		case strings.HasPrefix(strings.ToLower(path.Base(file)), "readme") && suffix != ".pdf":
			text, _ := s.text(file) // A file that cannot be read records nothing.
			found.readStamps(file, text)
			found.readList(file, text)
			s.noteRemotes(text)
		case isRecipe(file):
			text, _ := s.text(file)
			found.readList(file, strings.ReplaceAll(strings.Join(picksVersions().FindAllString(text, -1), "\n"), "/", " "))
		case slices.Contains([]string{"poetry.lock", "pdm.lock", "uv.lock"}, file):
			text, _ := s.text(file)
			found.readPythonLock(file, text)
		case slices.Contains([]string{".rds", ".rda", ".rdata"}, suffix) && !isData(file):
			found.readSavedObject(file, s.ends(file, 1<<20))
		case slices.Contains([]string{".png", ".svg", ".eps", ".pdf", ".tex"}, suffix):
			found.readStamps(file, string(s.ends(file, 32<<10)))
		case slices.Contains([]string{".html", ".md", ".txt", ".log", ".rout", ".out", ".ipynb"}, suffix) && (!isData(file) || suffix == ".ipynb"):
			found.readStamps(file, string(s.ends(file, 256<<10)))
		default:
			continue
		}
		read++
	}
	return found
}

// ends reads the start and the end of a file, which is where programs sign it.
func (s *survey) ends(file string, each int64) []byte {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	info, err := root.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	opened, err := root.Open(file)
	if err != nil {
		return nil
	}
	defer opened.Close()
	ends, _ := io.ReadAll(io.MultiReader(io.NewSectionReader(opened, 0, each), io.NewSectionReader(opened, max(each, info.Size()-each), each)))
	return ends
}

var (
	matplotlibStamp = lazyregexp.New(`atplotlib (?:version ?|v)?(\d+\.\d+\.\d+), http`)
	rStamp          = lazyregexp.New(`/Producer \(R (\d\.\d+\.\d+)\)`)
	xtableStamp     = lazyregexp.New(`generated in R (\d\.\d+\.\d+) by xtable (\d[\d.-]*\d)`)
	stargazerStamp  = lazyregexp.New(`created by stargazer v\.(\d[\d.]*\d)`)
	embeddedPNG     = lazyregexp.New(`iVBORw0KGgo[A-Za-z0-9+/]{245}`)
	rSession        = lazyregexp.New(`R version (\d\.\d+\.\d+) (?:\w+ )?\(\d{4}-`)
	// sessionPackage is a package as sessionInfo() lists it, or as a row of session_info().
	sessionPackage = lazyregexp.New(`\b([A-Za-z][A-Za-z\d.]*)(?:_(\d+[.-]\d[\d.-]*)|[ *]+(\d+[.-]\d[\d.-]*) +\d{4}-\d\d-\d\d)`)
)

// readStamps reads what programs write about themselves in figures, tables and pages.
func (r records) readStamps(file, text string) {
	for _, picture := range embeddedPNG().FindAllString(text, 1) {
		start, _ := base64.StdEncoding.DecodeString(picture)
		text += "\n" + string(start)
	}
	if parts := matplotlibStamp().FindStringSubmatch(text); parts != nil {
		r.note("matplotlib", parts[1], file, ofResult)
	}
	if parts := rStamp().FindStringSubmatch(text); parts != nil {
		r.note("r-base", parts[1], file, ofResult)
	}
	if parts := xtableStamp().FindStringSubmatch(text); parts != nil {
		r.note("r-base", parts[1], file, ofResult)
		r.note("r-xtable", parts[2], file, ofResult)
	}
	if parts := stargazerStamp().FindStringSubmatch(text); parts != nil {
		r.note("r-stargazer", parts[1], file, ofResult)
	}
	if at := rSession().FindStringSubmatchIndex(text); at != nil {
		const longestSession = 32 << 10
		r.note("r-base", text[at[2]:at[3]], file, ofSession)
		for _, parts := range sessionPackage().FindAllStringSubmatch(text[at[1]:min(len(text), at[1]+longestSession)], -1) {
			if !slices.Contains(basePackages, parts[1]) {
				r.note("r-"+strings.ToLower(parts[1]), parts[2]+parts[3], file, ofSession)
			}
		}
	}
}

// listedVersion is a name and a version, as in "NumPy: 1.13.1" or "| R | v3.5 |". Its last group shows a lower bound.
var listedVersion = lazyregexp.New("(?i)\\b([a-z][\\w.-]*)(?:\\]\\([^)\\s]*\\))?[ \\t:=(|*`]+(?:version:? ?|v\\.? ?)?(\\d+\\.\\d+(?:[.-]\\d+)*)" +
	"(\\+|[)*`]* (?:or|and) (?:later|higher|newer|above|greater|up))?")

// picksVersions is a command of a recipe that loads or installs packages.
var picksVersions = lazyregexp.New(`\b(?:module (?:load|add)|(?:pip3?|conda|mamba|micromamba) (?:install|create)) (?:.*\\\r?\n)*.*`)

// readList reads the versions that a README names. Only those of wanted packages come to be used.
func (r records) readList(file, text string) {
	for _, parts := range listedVersion().FindAllStringSubmatch(text, -1) {
		switch name := strings.ToLower(parts[1]); {
		case parts[3] != "":
		case name == "r":
			r.note("r-base", parts[2], file, ofReadme)
		case name != "base":
			r.note("r-"+name, parts[2], file, ofReadme)
			r.note(recordedName(lockfile.NormalName(name)), parts[2], file, ofReadme)
		}
	}
}

// readSavedObject reads the writer's version from the header of R's serialization.
func (r records) readSavedObject(file string, saved []byte) {
	var stream io.Reader = bytes.NewReader(saved)
	if unpacked, err := gzip.NewReader(bytes.NewReader(saved)); err == nil {
		stream = unpacked
	} else if bytes.HasPrefix(saved, []byte("BZh")) {
		stream = bzip2.NewReader(stream)
	}
	header, _ := io.ReadAll(io.LimitReader(stream, 16))
	if bytes.HasPrefix(header, []byte("RDX")) {
		header = header[min(len(header), len("RDX2\n")):]
	}
	// The format's own version comes first, and each takes four bytes.
	if rest, ok := bytes.CutPrefix(header, []byte("X\n")); ok && len(rest) >= 8 {
		r.note("r-base", fmt.Sprintf("%d.%d.%d", rest[5], rest[6], rest[7]), file, ofSavedObject)
	}
}

// A Version is one that a repository pins or records, of its language or of a package that its code uses.
type Version struct {
	// Name is as its own index spells it, in lower case. Series has its first two numbers.
	Name, Series string
	// Module is what the code calls a package, in lower case. It is empty for a language.
	Module string
	// DrewOtherwise says that it is a language whose draws from a seed are not today's.
	DrewOtherwise bool
	// IsLeast says that the repository also admits later ones.
	IsLeast bool
}

// IsAfter reports whether it is later than a version that is known.
func (v Version) IsAfter(known string) bool {
	return known != "" && compareVersions(v.Series, known) > 0
}

// Recorded lists them without solving anything. A declaration that cannot be read records none.
func Recorded(dir string) (versions []Version) {
	s, err := surveyOf(Request{Dir: dir, Recorded: true})
	if err != nil {
		return nil
	}
	for _, w := range s.wants {
		v := Version{Name: strings.ToLower(cmp.Or(w.rName, w.index, w.names[0])), Series: strings.TrimSuffix(series(w.version), ".*")}
		// The least version that a repository asks for is recorded too, since this machine's may be older, or of a later generation.
		if least, isBound := strings.CutPrefix(w.version, ">="); isBound && w.names[0] != "r-base" && (w.names[0] != "python" || strings.HasPrefix(least, "3.")) {
			v.Series, v.IsLeast = strings.TrimSuffix(series(least), ".*"), true
		}
		switch {
		case v.Series == "" || w.isTool || v.Name == "matplotlib": // What another renderer draws is judged by its marks.
			continue
		case w.names[0] == "r-base":
			v.Name, v.DrewOtherwise = "R", compareVersions(v.Series, "3.6") < 0
		case w.names[0] == "python":
			v.Name, v.DrewOtherwise = "Python", compareVersions(v.Series, "3.0") < 0
		default:
			v.Module = v.Name
			for module, name := range packageOfModule {
				if name == w.names[0] {
					v.Module = strings.ToLower(module)
				}
			}
		}
		versions = append(versions, v)
	}
	return versions
}
