package main

import (
	"fmt"
	"go/types"
	"regexp"
	"testing"

	"golang.org/x/tools/go/packages"
)

// internalPackage finds the qualifier of a type that a public package offers under an alias.
// That type may move, as long as its name, fields and methods stay.
var internalPackage = regexp.MustCompile(`[\w./-]+/internal/[\w/]+\.|github\.com/[\w-]+/recheck/`)

// The listing has a line for each feature, in the manner of Go's own api/go1.txt.
func TestReleasedAPIOnlyGrows(t *testing.T) {
	public, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: "../.."}, "./claim", "./policy", "./compare")
	if err != nil || packages.PrintErrors(public) > 0 {
		t.Fatalf("cannot load the public packages: %v", err)
	}
	var lines []string
	for _, p := range public {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				for _, feature := range featuresOf(object) {
					lines = append(lines, p.Name+"."+name+" "+internalPackage.ReplaceAllString(feature, ""))
				}
			}
		}
	}
	holdListing(t, "api.txt", lines)
}

func featuresOf(object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s = %s", object.Type(), object.Val())}
	case *types.TypeName:
		return featuresOfType(types.Unalias(object.Type()))
	}
	return []string{typeText(object.Type())}
}

func featuresOfType(t types.Type) []string {
	var features []string
	if fields, ok := t.Underlying().(*types.Struct); ok {
		features = append(features, "struct")
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				features = append(features, fmt.Sprintf("field %s %s %q", field.Name(), typeText(field.Type()), fields.Tag(i)))
			}
		}
	} else {
		features = append(features, "type "+typeText(t.Underlying()))
	}
	if types.Comparable(t) {
		features = append(features, "comparable")
	}
	for i, receiver := range []types.Type{t, types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				features = append(features, fmt.Sprintf("method of %s: %s %s", []string{"value", "pointer"}[i], method.Obj().Name(), typeText(method.Type())))
			}
		}
	}
	return features
}

// typeText leaves out the names of a function's parameters and results, on which no caller depends.
func typeText(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return t.String()
	}
	var lists [2][]string
	for i, tuple := range []*types.Tuple{signature.Params(), signature.Results()} {
		for v := range tuple.Variables() {
			lists[i] = append(lists[i], typeText(v.Type()))
		}
	}
	return fmt.Sprintf("func%v%v variadic=%t", lists[0], lists[1], signature.Variadic())
}
