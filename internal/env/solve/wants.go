package solve

import (
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/env/python"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/redact"
)

// A want is one package to ask the solver for.
type want struct {
	// names are what the channel may call it. The first is the one being tried.
	names []string
	// version is a constraint in conda's syntax, or is empty.
	version string
	// declared is the version before the search loosened it.
	declared string
	// givenUp is the version that the search set aside to find a day with a solution.
	givenUp string
	// origin says who asks for it, as in "requirements.txt: numpy==1.19".
	origin string
	// guessed says that nothing declares it, and hinted that its version is only a preference.
	guessed, hinted bool
	// required says that the solve fails without it.
	required bool
}

func (w *want) String() string { return strings.TrimSpace(w.names[0] + " " + w.version) }

var python3 = lazyregexp.New(`^(?:[=>~]=|>)?3\b`)

// widest is the constraint for a package whose version has given way. Python 2 is another language,
// in which code for Python 3 fails or, worse, divides otherwise.
func (w *want) widest() string {
	if w.names[0] == "python" && python3().MatchString(w.declared) {
		return ">=3"
	}
	return "*"
}

// A survey is what a repository asks for.
type survey struct {
	dir   string
	wants []*want
	// read lists the files that declare packages, and unmapped what no package could be found for.
	read, unmapped []string
	// These say for which languages something is declared.
	declaresPython, declaresR bool
}

var (
	packageName = lazyregexp.New(`^[a-z0-9_][a-z0-9_.+-]*$`)
	constraint  = lazyregexp.New(`^[\w.*,|<>=!~+]*$`)
)

// add keeps the first want for a package, and lets a later one give it a version, or a firmer one.
func (s *survey) add(w want) {
	if !packageName().MatchString(w.names[0]) || !constraint().MatchString(w.version) {
		s.unmapped = append(s.unmapped, w.origin+" (it cannot be read as a package and a version)")
		return
	}
	for _, earlier := range s.wants {
		if !slices.ContainsFunc(w.names, func(name string) bool { return slices.Contains(earlier.names, name) }) {
			continue
		}
		if w.version != "" && (earlier.version == "" || earlier.hinted && !w.hinted) {
			earlier.version, earlier.hinted, earlier.origin = w.version, w.hinted, w.origin
			earlier.guessed = w.guessed
		}
		return
	}
	s.wants = append(s.wants, &w)
}

// declare notes that a package is declared. An interpreter or an installer alone says nothing of what the code imports.
func (s *survey) declare(name string) {
	switch name = strings.ToLower(name); {
	case slices.Contains([]string{"python", "pip", "setuptools", "wheel", "r", "r-base"}, name):
	case strings.HasPrefix(name, "r-"):
		s.declaresR = true
	default:
		s.declaresPython = true
	}
}

var (
	condaSpec  = lazyregexp.New(`^(?:\S+::)?([\w.+-]+)\s*(.*)$`)
	condaBuild = lazyregexp.New(`([\w*])[ =]+[\w*][\w*.+]*$`)
)

// addConda adds a package as conda spells it, such as conda-forge::numpy=1.19=py38_0. The build is left out.
func (s *survey) addConda(spec, origin string, required bool) {
	parts := condaSpec().FindStringSubmatch(strings.TrimSpace(spec))
	if parts == nil {
		parts = []string{"", "", ""}
	}
	name, version := strings.ToLower(parts[1]), parts[2]
	if bare := strings.TrimLeft(version, "= "); bare != "" && unicode.IsDigit(rune(bare[0])) {
		bare = bare[:strings.IndexAny(bare+" ", "= ")]
		if strings.HasPrefix(version, "==") && !strings.HasSuffix(bare, "*") {
			version = "==" + bare
		} else {
			version = strings.TrimRight(bare, ".*") + ".*"
		}
	}
	version = condaBuild().ReplaceAllString(version, "$1")
	s.add(want{names: []string{name}, version: strings.ReplaceAll(version, " ", ""), origin: origin, required: required})
}

var pythonSpec = lazyregexp.New(`^(\w[\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?([<>=!~][^;)]*?)?\)?\s*(?:;(.*?))?(?:\s+--hash.*)?$`)

// addPython adds a requirement as pip spells it.
func (s *survey) addPython(spec, file string) {
	origin := file + ": " + redact.Links(spec)
	parts := pythonSpec().FindStringSubmatch(spec)
	if parts == nil {
		s.unmapped = append(s.unmapped, origin+" (it is not a package of an index)")
		return
	}
	s.declare(parts[1])
	if isForAnotherSystem(parts[3]) {
		return
	}
	version, _, _ := strings.Cut(strings.NewReplacer(" ", "", "===", "==").Replace(parts[2]), "+")
	s.add(want{names: namesOfPython(parts[1]), version: version, origin: origin})
}

// isForAnotherSystem reports whether a marker plainly excludes this machine.
func isForAnotherSystem(marker string) bool {
	system := map[string]string{"linux": "Linux", "darwin": "Darwin"}[runtime.GOOS]
	here := python.Target{Markers: map[string]string{"sys_platform": runtime.GOOS, "platform_system": system, "os_name": "posix"}}
	holds, err := here.Holds(marker)
	return err == nil && !holds
}

func (s *survey) addR(name, version, origin string, guessed bool) {
	if !slices.Contains(basePackages, name) {
		s.add(want{names: []string{"r-" + strings.ToLower(name)}, version: strings.ReplaceAll(version, "-", "_"), origin: origin, guessed: guessed})
	}
}

var majorMinor = lazyregexp.New(`^(?:==)?(\d+\.\d+)`)

// series turns a version such as 3.8.5 into 3.8.*, and anything else into no constraint.
func series(version string) string {
	if parts := majorMinor().FindStringSubmatch(version); parts != nil {
		return parts[1] + ".*"
	}
	return ""
}

// largestFile bounds what is read of a repository. A notebook holds its pictures.
const largestFile = 256 << 20

// text reads a regular file of the repository, and follows no link out of it.
func (s *survey) text(name string) (string, error) {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return "", fs.ErrNotExist
	}
	saved, err := root.ReadFile(name)
	if err != nil {
		return "", err
	}
	return lockfile.Text(saved)
}
