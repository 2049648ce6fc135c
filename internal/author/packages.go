package author

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env/solve"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// listPackages prints the installed packages that the sources in its arguments import. An argument is a file, or
// "-c" or "-m" and then its text. It leaves out an import under try or if, which the command may do without.
const listPackages = `
import sys
sys.path[:] = [folder for folder in sys.path if folder]
import ast, importlib.util

def imports(node):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from (alias.name for alias in child.names)
        elif isinstance(child, ast.ImportFrom) and not child.level:
            yield child.module
        elif isinstance(child, ast.If) and "__main__" in ast.dump(child.test) or isinstance(child, ast.With):
            yield from imports(child)
        elif isinstance(child, ast.FunctionDef) and child.name == "main":
            yield from imports(child)

names = set()
for argument in sys.argv[1:]:
    try:
        if argument.startswith("-m"):
            names.add(argument[2:])
        else:
            names.update(imports(ast.parse(argument[2:] if argument.startswith("-c") else open(argument, "rb").read())))
    except (OSError, SyntaxError, ValueError):
        pass
for name in sorted({name.split(".")[0] for name in names}):
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        continue
    places = [spec.origin or "", *(spec.submodule_search_locations or [])] if spec else []
    if any("site-packages" in place or "dist-packages" in place for place in places):
        print("package", name)
`

var pythonImport = lazyregexp.New(`(?m)(?:^|[;:])\s*(?:import|from)\s+([\w., ]+)`)

// findPackages fills in needs.packages, from the Python sources that the command opened.
func (s *searcher) findPackages(ctx context.Context) error {
	if program := path.Base(s.Command[0]); strings.HasPrefix(program, "python") && !slices.Contains(s.manifest.Command, claimpath.Python) {
		return nil // needs are checked with {python}, which is another
	}
	var sources []string
	for _, name := range s.readBy(s.runs[0].trial) {
		onDisk, err := s.prepared.Locate(name)
		if err != nil || path.Ext(name) != ".py" {
			continue
		}
		if text, err := document.ReadFile(onDisk); err == nil && importsMore(string(text)) {
			sources = append(sources, onDisk)
		}
	}
	if at := slices.Index(s.manifest.Command, claimpath.Python); at >= 0 && at+2 < len(s.manifest.Command) {
		if flag, text := s.manifest.Command[at+1], s.manifest.Command[at+2]; flag == "-m" || (flag == "-c" && importsMore(text)) {
			sources = append(sources, flag+text)
		}
	}
	if len(sources) == 0 {
		return nil
	}
	s.Status("looking for the packages that the command imports")
	python := "python3"
	if slices.Contains(s.manifest.Command, claimpath.Python) {
		python = claimpath.Python
	}
	printed, err := s.prepared.Ask(ctx, append([]string{python, "-c", listPackages}, sources...))
	if err != nil {
		s.notef("needs.packages is not filled in, since Python could not be asked: %v", err)
	}
	for line := range strings.Lines(printed) {
		name, ok := strings.CutPrefix(strings.TrimSpace(line), "package ")
		isLocal := func(file string) bool {
			return path.Base(file) == name+".py" || strings.HasSuffix("/"+file, "/"+name+"/__init__.py")
		}
		if ok && !slices.ContainsFunc(s.readBy(s.runs[0].trial), isLocal) {
			s.manifest.Needs.Packages = append(s.manifest.Needs.Packages, name)
		}
	}
	return ctx.Err()
}

// importsMore spares the run of Python for a script that imports only from its library.
func importsMore(source string) bool {
	for _, match := range pythonImport().FindAllStringSubmatch(source, -1) {
		modules, _, _ := strings.Cut(match[1], " import ")
		for module := range strings.SplitSeq(modules, ",") {
			if top := strings.FieldsFunc(module, func(r rune) bool { return r == ' ' || r == '.' }); len(top) > 0 && !solve.IsStandardModule(top[0]) {
				return true
			}
		}
	}
	return false
}
