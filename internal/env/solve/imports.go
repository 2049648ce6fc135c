package solve

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// codeFiles lists the repository's Python, R and notebook files, less those of installed packages.
func (s *survey) codeFiles() (files []string, err error) {
	top := os.DirFS(s.dir)
	err = fs.WalkDir(top, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains([]string{"node_modules", "site-packages", "conda-meta", "renv", "packrat"}, entry.Name())):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".py", ".ipynb", ".r", ".rmd", ".qmd", ".rnw"}, strings.ToLower(path.Ext(name))):
			files = append(files, name)
		}
		return nil
	})
	return files, err
}

// readCode guesses what the code needs to run, and in a language for which nothing is declared, what it imports.
func (s *survey) readCode() error {
	files, err := s.codeFiles()
	if err != nil {
		return err
	}
	notPackages := strings.Fields(stdlib)
	for _, file := range files {
		if module, ok := strings.CutSuffix(file, ".py"); ok {
			notPackages = append(notPackages, strings.Split(module, "/")...)
		}
	}
	slices.Sort(notPackages)
	for _, file := range files {
		text, err := s.text(file)
		if err != nil {
			// A link that leads nowhere, or a file that is too large to be code, counts as absent.
			if !errors.Is(err, fs.ErrNotExist) {
				s.unmapped = append(s.unmapped, fmt.Sprintf("%s (its imports are unknown: %v)", file, err))
			}
			continue
		}
		switch strings.ToLower(path.Ext(file)) {
		case ".py":
			s.readPython(file, text, notPackages)
		case ".ipynb":
			s.readNotebook(file, text, notPackages)
		case ".r":
			s.readR(file, text)
		case ".rnw":
			s.guess(file+" is knitted", "r-knitr")
			s.readR(file, text)
		default:
			s.readMarkdown(file, text, notPackages)
		}
	}
	return nil
}

func (s *survey) guess(origin string, names ...string) {
	for _, name := range names {
		s.add(want{names: []string{name}, origin: origin, guessed: true})
	}
}

var (
	longString   = lazyregexp.New(`(?s)""".*?"""|'''.*?'''`)
	pythonImport = lazyregexp.New(`(?m)(?:^|;)[ \t]*(?:import[ \t]+([\w., \t]+)|from[ \t]+(\w+)[\w.]*[ \t]+import\b|%(?:load_ext[ \t]+)?(matplotlib|pylab|watermark|rpy2)\b)`)
	moduleName   = lazyregexp.New(`(?:^|,)\s*(\w+)`)
)

// readPython takes the sorted names of the modules that need no package.
func (s *survey) readPython(file, code string, notPackages []string) {
	s.guess(file+" is Python", "python")
	if s.declaresPython {
		return
	}
	code = longString().ReplaceAllString(code, "")
	usesPandas := false
	for _, statement := range pythonImport().FindAllStringSubmatch(code, -1) {
		for _, parts := range moduleName().FindAllStringSubmatch(statement[1]+statement[2]+statement[3], -1) {
			module := parts[1]
			usesPandas = usesPandas || module == "pandas"
			if _, found := slices.BinarySearch(notPackages, module); !found {
				s.add(want{names: namesOfPython(cmp.Or(packageOfModule[module], module)), origin: file + " imports " + module, guessed: true})
			}
		}
	}
	for _, hidden := range hiddenNeeds {
		if usesPandas && strings.Contains(code, hidden.call) {
			s.add(want{names: namesOfPython(hidden.needs), origin: file + " calls " + strings.Trim(hidden.call, ".("), guessed: true})
		}
	}
}

type notebookCell struct {
	Type string `json:"cell_type"`
	// Source is a text or a list of lines. Before version 4 of the format it was called Input.
	Source jsontext.Value `json:"source"`
	Input  jsontext.Value `json:"input"`
}

func (c notebookCell) code() string {
	var text string
	var lines []string
	for _, value := range []jsontext.Value{c.Source, c.Input} {
		if c.Type == "code" && json.Unmarshal(value, &text) != nil {
			_ = json.Unmarshal(value, &lines) // any other value holds no code
		}
	}
	return text + strings.Join(lines, "") + "\n"
}

func (s *survey) readNotebook(file, text string, notPackages []string) {
	var notebook struct {
		Cells      []notebookCell `json:"cells"`
		Worksheets []struct {
			Cells []notebookCell `json:"cells"`
		} `json:"worksheets"`
		Metadata struct {
			Language struct {
				Name    string `json:"name"`
				Version string `json:"version"`
			} `json:"language_info"`
		} `json:"metadata"`
	}
	if err := json.Unmarshal([]byte(text), &notebook, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		s.unmapped = append(s.unmapped, file+" (it is not a notebook's JSON, so its imports are unknown)")
		return
	}
	for _, sheet := range notebook.Worksheets {
		notebook.Cells = append(notebook.Cells, sheet.Cells...)
	}
	var code strings.Builder
	for _, cell := range notebook.Cells {
		code.WriteString(cell.code())
	}
	language := notebook.Metadata.Language
	ranWith := want{version: series(language.Version), origin: file + " was run with " + language.Version, guessed: true, hinted: true}
	switch strings.ToLower(language.Name) {
	case "r":
		ranWith.names = []string{"r-base"}
		s.readR(file, code.String())
		s.guess(file+" is a notebook", "nbconvert", "r-irkernel")
	case "python", "":
		ranWith.names = []string{"python"}
		s.readPython(file, code.String(), notPackages)
		s.guess(file+" is a notebook", "nbconvert", "ipykernel")
	default:
		s.unmapped = append(s.unmapped, fmt.Sprintf("%s (its language is %s)", file, language.Name))
		return
	}
	s.add(ranWith)
}

var chunk = lazyregexp.New("(?ms)^[ \t]*```+[ \t]*\\{(r|R|python)\\b[^\n]*\n(.*?)^[ \t]*```")

// readMarkdown reads the chunks of R Markdown or Quarto.
func (s *survey) readMarkdown(file, text string, notPackages []string) {
	isQuarto := strings.EqualFold(path.Ext(file), ".qmd")
	if isQuarto {
		s.guess(file+" is Quarto", "quarto")
	} else {
		s.guess(file+" is R Markdown", "r-base", "r-rmarkdown", "pandoc")
	}
	for _, parts := range chunk().FindAllStringSubmatch(text, -1) {
		switch {
		case parts[1] != "python":
			s.readR(file, parts[2])
			s.guess(file+" has chunks of R", "r-rmarkdown")
		case isQuarto:
			s.readPython(file, parts[2], notPackages)
			s.guess(file+" has chunks of Python", "nbclient", "ipykernel", "pyyaml")
		default:
			s.readPython(file, parts[2], notPackages)
			s.guess(file+" has chunks of Python", "r-reticulate")
		}
	}
}

func (s *survey) readR(file, code string) {
	s.guess(file+" is R", "r-base")
	if s.declaresR {
		return
	}
	for _, name := range rPackages(code) {
		s.addR(name, "", file+" uses "+name, true)
	}
}

var (
	rComment          = lazyregexp.New(`(?m)(^|\s)#.*$`)
	rLoads            = lazyregexp.New(`\b(?:library|require|requireNamespace|loadNamespace)\s*\(\s*(?:package\s*=\s*)?(["']?)([A-Za-z][\w.]*)([^()]*)\)|\b([A-Za-z][\w.]*):::?[A-Za-z.]`)
	rLists            = lazyregexp.New(`(?:\binstall\.packages\s*\(\s*(?:pkgs\s*=\s*)?|\binstall_version\s*\(\s*|(?i:\b[\w.]*(?:packages|pkgs|libraries|libs)[\w.]*)\s*(?:<-|=)\s*)(c\s*\([^()]*\)|["'][\w.]+["'])`)
	rPacman           = lazyregexp.New(`\bp_load\s*\(([^()=]*)\)`)
	rName             = lazyregexp.New(`[A-Za-z][\w.]*`)
	rQuotedName       = lazyregexp.New(`["']([A-Za-z][\w.]*)["']`)
	installsElsewhere = lazyregexp.New(`\b(?:install_(?:github|gitlab|bitbucket|url)|BiocManager::install|biocLite)\s*\([^()]*\)`)
)

// rPackages lists the packages that R code loads or installs.
func rPackages(code string) (names []string) {
	code = rComment().ReplaceAllString(code, "")
	for _, parts := range rLoads().FindAllStringSubmatch(code, -1) {
		isVariable := parts[1] == "" && (strings.Contains(parts[3], "character.only") || strings.Contains(parts[0], "Namespace"))
		if !isVariable {
			names = append(names, parts[2]+parts[4])
		}
	}
	for _, list := range rLists().FindAllStringSubmatch(code, -1) {
		for _, quoted := range rQuotedName().FindAllStringSubmatch(list[1], -1) {
			names = append(names, quoted[1])
		}
	}
	for _, call := range rPacman().FindAllStringSubmatch(code, -1) {
		names = append(names, rName().FindAllString(call[1], -1)...)
	}
	return names
}
