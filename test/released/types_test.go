package released

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"
)

// The types of pkg/report are frozen with their fields, methods and constants. No other Go API is frozen.
func TestReportTypes(t *testing.T) {
	t.Parallel()
	var today []string
	scope := loadReport(t)
	for _, member := range scope.Names() {
		if !token.IsExported(member) {
			continue
		}
		name := "report." + member
		switch object := scope.Lookup(member).(type) {
		case *types.Const:
			today = append(today, fmt.Sprintf("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString()))
		case *types.TypeName:
			today = append(today, describeShape(name, object.Type())...)
			today = append(today, describeMethods(name, object.Type())...)
		}
	}
	keep(t, "report-types.txt", today)
}

// loadReport type-checks pkg/report, and returns its declarations.
func loadReport(t *testing.T) *types.Scope {
	t.Helper()
	paths, _ := filepath.Glob("../../pkg/report/*.go")
	positions := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	report, err := (&types.Config{Importer: importer.Default()}).Check("report", positions, files, nil)
	if err != nil {
		t.Fatal(err)
	}
	return report.Scope()
}

// describeShape gives a struct a line for each field.
// An interface is one line, because a new method would break the types that implement it.
func describeShape(name string, typ types.Type) []string {
	structure, isStruct := typ.Underlying().(*types.Struct)
	if !isStruct {
		return []string{name + " type " + spell(typ.Underlying())}
	}
	lines := []string{name + " type struct"}
	for field := range structure.Fields() {
		switch {
		case !field.Exported():
		case field.Embedded():
			lines = append(lines, name+" embeds "+spell(field.Type()))
		default:
			lines = append(lines, name+"."+field.Name()+" field "+spell(field.Type()))
		}
	}
	return lines
}

// describeMethods includes the promoted ones. A value's method has both lines, so it cannot move to the pointer.
func describeMethods(name string, typ types.Type) []string {
	var lines []string
	for receiver, set := range map[string]types.Type{"value": typ, "pointer": types.NewPointer(typ)} {
		for selection := range types.NewMethodSet(set).Methods() {
			if method := selection.Obj(); method.Exported() {
				line := fmt.Sprintf("%s.%s method of the %s %s", name, method.Name(), receiver, spell(method.Type()))
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// spell writes a type without the names of parameters, which no caller depends on.
func spell(typ types.Type) string {
	if signature, ok := typ.(*types.Signature); ok {
		params := unnamed(signature.Params())
		results := unnamed(signature.Results())
		typ = types.NewSignatureType(nil, nil, nil, params, results, signature.Variadic())
	}
	return types.TypeString(typ, (*types.Package).Path)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for variable := range tuple.Variables() {
		variables = append(variables, types.NewParam(0, nil, "", variable.Type()))
	}
	return types.NewTuple(variables...)
}
