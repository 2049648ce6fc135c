package lazyregexp

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A pattern is compiled when it is first used, so a wrong one would otherwise fail only for the input that needs it.
func TestEveryPatternThatIsWrittenOutCompiles(t *testing.T) {
	patterns := 0
	check := func(node ast.Node) {
		call, _ := node.(*ast.CallExpr)
		if call == nil || len(call.Args) != 1 {
			return
		}
		function, _ := call.Fun.(*ast.SelectorExpr)
		if function == nil || function.Sel.Name != "New" {
			return
		}
		from, _ := function.X.(*ast.Ident)
		if pattern, isWhole := textOf(call.Args[0]); from != nil && from.Name == "lazyregexp" && isWhole {
			patterns++
			if _, err := regexp.Compile(pattern); err != nil {
				t.Error(err)
			}
		}
	}
	err := filepath.WalkDir("../..", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.Contains(name, "testdata") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err == nil {
			for node := range ast.Preorder(file) {
				check(node)
			}
		}
		return err
	})
	if err != nil || patterns == 0 {
		t.Fatalf("found %d patterns: %v", patterns, err)
	}
}

// textOf returns the text of a literal, or of a sum of literals.
func textOf(expression ast.Expr) (text string, isWhole bool) {
	switch e := expression.(type) {
	case *ast.BasicLit:
		text, err := strconv.Unquote(e.Value)
		return text, err == nil
	case *ast.BinaryExpr:
		left, isLeft := textOf(e.X)
		right, isRight := textOf(e.Y)
		return left + right, isLeft && isRight
	}
	return "", false
}
