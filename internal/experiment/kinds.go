package experiment

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A Kind is what a file's name suggests. It never decides alone what a file is to a command: that is its Role.
type Kind int

// The kinds.
const (
	Unknown  Kind = iota
	Script        // run as it is, or the recipe of a build tool
	Source        // included or compiled, and sometimes generated
	Support       // read in order to run or to typeset, and not to compute from
	Settings      // may hold parameters, or the names of files
	Table         // holds values
	Figure        // is looked at
	Document      // is read by people, and may be made by code
	Log           // tells how a run went
	Litter        // is a tool's own bookkeeping
)

func (k Kind) mayBeData() bool {
	return k == Unknown || k == Settings || k == Table || k == Figure || k == Log
}

// kindsByName holds suffixes, with their dots, and whole names. All are in lower case.
var kindsByName = sync.OnceValue(func() map[string]Kind {
	kinds := map[string]Kind{}
	for kind, names := range map[Kind]string{
		Script: `.py .pyi .pyx .ipynb .r .rmd .qmd .rnw .jl .m .do .ado .sas .sh .bash .zsh .ps1 .bat .cmd .awk .sed .jq .go .rs .java .kt .scala
			.cs .js .mjs .cjs .ts .rb .pl .php .lua .hs .ml .lean .mk .smk .nf .gp .gnuplot .rprofile
			makefile gnumakefile snakefile justfile dockerfile cmakelists.txt`,
		Source: `.c .h .cc .cpp .hpp .cu .f .f90 .stan .sql .tex`,
		Support: `.md .rst .rd .bib .cls .sty .bst .csl .css .scss .ttf .otf .lock .mod .sum .work .rproj .mplstyle .cff
			license licence copying readme citation description namespace matplotlibrc license.txt licence.txt readme.txt
			requirements.txt environment.yml environment.yaml codecheck.yml package.json package-lock.json cargo.toml pyproject.toml
			setup.cfg pytest.ini tox.ini _quarto.yml _site.yml _bookdown.yml _output.yml runtime.txt apt.txt pipfile`,
		Settings: `.yml .yaml .toml .cfg .ini .conf`,
		Table: `.csv .tsv .tab .dat .txt .json .jsonl .xlsx .xls .ods .parquet .feather .arrow .npy .npz .h5 .hdf5 .nc .mat .dta .sav .sas7bdat
			.rds .rda .rdata .pkl .pickle .joblib .db .sqlite .sqlite3 .dbf .data`,
		Figure:   `.png .jpg .jpeg .gif .tif .tiff .bmp .webp .svg .eps .ps .pdf .emf .wmf .pgf .tikz`,
		Document: `.html .htm .docx .doc .rtf .odt .pptx`,
		Log: `.log .rout .smcl .err nohup.out log.txt sessioninfo.txt session_info.txt session-info.txt
			.md5 .sha256 md5sums sha256sums md5sums.txt sha256sums.txt checksums checksums.txt`,
		Litter: `.pyc .o .a .so .dll .dylib .exe .class .aux .toc .lof .lot .fls .fdb_latexmk .synctex .bbl .blg .bcf .nav .snm .map .woff .woff2 .eot
			.stamp rplots.pdf thumbs.db`,
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
})

var (
	// litterFolder holds a build tool's state, a page's libraries, or an earlier checker's copies.
	litterFolder = lazyregexp.New(`(?:^|/)(?:__pycache__|node_modules|site_libs|_targets/meta|renv|packrat|[^/]+_files/(?:libs|[a-z-]+-\d[\d.]*))/|^codecheck/`)
	// backupOf ends the name of the copy that an editor or a merge leaves.
	backupOf = lazyregexp.New(`\.(?:orig|bak|save|rej)$`)
	logName  = lazyregexp.New(`(?:^|/)logs?/[^/]+\.(?:txt|out)$|[-_.]log\.txt$|(?:^|/)slurm-\d+\.out$`)
	// cacheFolder is one in which a tool keeps what it computed, in a form that only the tool reads.
	cacheFolder = lazyregexp.New(`(?:^|/)(?:_freeze|_targets|joblib|[^/]+_cache|cache/(?:html|latex|docx|gfm|markdown\w*))/`)
	// cacheEntry is such a file anywhere else: it is named by a digest of what was asked for, or is knitr's list of packages.
	cacheEntry = lazyregexp.New(`(?:^|[/_-])[0-9a-f]{32,}(?:[/.]|$)|/__packages$`)
)

// KindOf goes by a file's name alone.
func KindOf(name string) Kind {
	_, name = tree.CompressionOf(strings.ToLower(name))
	base := path.Base(name)
	switch kind, known := kindsByName()[base]; {
	case litterFolder().MatchString(name), strings.HasSuffix(name, "~"), backupOf().MatchString(base) && KindOf(backupOf().ReplaceAllString(base, "")) == Script:
		return Litter
	case known:
		return kind
	case logName().MatchString(name):
		return Log
	}
	return kindsByName()[path.Ext(base)]
}

// IsHidden reports whether a file, or a folder on the way to it, has a name that listings leave out.
func IsHidden(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return len(part) > 1 && part[0] == '.' })
}

// IsLitter reports whether a file's name says that it is nothing that a paper publishes.
func IsLitter(name string) bool { return IsHidden(name) || KindOf(name) == Litter }

// isToolsOwn reports whether a file lies where a tool keeps its cache.
func isToolsOwn(name string) bool {
	return IsHidden(name) || cacheFolder().MatchString(name) || cacheEntry().MatchString(name)
}

var varyingPart = lazyregexp.New(`\b[0-9a-f]{8,}\b|[0-9a-f]{16,}|\d+(?:\.\d+)*`)

// ShapeOf is a name without its numbers and digests, which tells the files of one series.
func ShapeOf(name string) string { return varyingPart().ReplaceAllString(name, "#") }

var (
	settingLine = lazyregexp.New(`(?m)^\s*(?:export +)?"?([A-Za-z_][\w. -]*)"? *(?:=|:|<-) *\S`)
	placeholder = lazyregexp.New(`\{\{? *\w+[^{}"\n]*\}|\$\{?[A-Za-z_]\w*|@+\w+@|%\(\w+\)|<<\w+>>|__[A-Z_]+__`)
)

// HoldsSettings reports whether a committed file is a short text that gives values to names.
func (c *Commit) HoldsSettings(name string) bool {
	const longest = 8 << 10
	text := WithoutComments(c.Text(name))
	if KindOf(name) == Settings || len(text) > longest {
		return KindOf(name) == Settings
	}
	if path.Ext(name) == ".json" {
		return strings.HasPrefix(strings.TrimSpace(text), "{") && !listsRecords().MatchString(text) && (!listsValues().MatchString(text) || !c.isOfSeries(name))
	}
	names := set{}
	for _, found := range settingLine().FindAllStringSubmatch(text, -1) {
		names[found[1]] = true
	}
	return 2*len(names) > 1+strings.Count(strings.TrimSpace(text), "\n")
}

// listsRecords is JSON with an array of five objects or more, as measurements are kept.
var listsRecords = lazyregexp.New(`\[(?:\s*\{[^{}]*\}\s*,){4}\s*\{`)

// listsValues is JSON with an array of five numbers or more.
var listsValues = lazyregexp.New(`\[(?:\s*[-\d.e]+\s*,){4}`)

// isOfSeries reports whether two other files beside one are named as it is but for a number.
func (c *Commit) isOfSeries(name string) bool {
	return len(where(c.Beside(name), func(other string) bool { return other != name && ShapeOf(other) == ShapeOf(name) })) > 1
}

// IsTemplate reports whether a committed file is a text with places to fill in.
func (c *Commit) IsTemplate(name string) bool {
	const longest = 64 << 10
	return len(c.Text(name)) < longest && placeholder().MatchString(c.Text(name))
}

// IsSimulation reports whether code draws at random.
func IsSimulation(code string) bool { return drawsRandom().MatchString(code) }

// IsRaw reports whether a file is named as data that came from outside.
func IsRaw(name string) bool { return rawName().MatchString(name) }
