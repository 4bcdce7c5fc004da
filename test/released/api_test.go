package released

import (
	"fmt"
	"go/types"
	"strings"
	"testing"
)

func TestGoAPI(t *testing.T) {
	t.Parallel()
	var today []string
	for _, name := range []string{"cmd", "report"} {
		scope := loadSource(t).packages[ours+name].Scope()
		for _, member := range scope.Names() {
			if object := scope.Lookup(member); object.Exported() {
				today = append(today, describe(name+"."+member, object)...)
			}
		}
	}
	keep(t, "go-api.txt", today)
}

func describe(name string, object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.Func:
		return []string{name + " " + spell(object.Type())}
	case *types.TypeName:
		return append(describeShape(name, object.Type()), describeMethods(name, object.Type())...)
	}
	return []string{name + " var " + spell(object.Type())}
}

// describeShape gives a struct a line for each field.
// An interface is one line, as a further method breaks what implements it.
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
	return types.TypeString(typ, func(p *types.Package) string { return strings.TrimPrefix(p.Path(), ours) })
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for variable := range tuple.Variables() {
		variables = append(variables, types.NewParam(0, nil, "", variable.Type()))
	}
	return types.NewTuple(variables...)
}
