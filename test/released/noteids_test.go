package released

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestNoteIDsAreStillInTheSource(t *testing.T) {
	t.Parallel()
	keep(t, "note-ids.txt", noteIDsInSource(t))
}

func TestDocsListEveryNoteID(t *testing.T) {
	t.Parallel()
	documented := noteIDsInDocs(t)
	inSource := noteIDsInSource(t)
	for _, id := range inSource {
		if !slices.ContainsFunc(documented, func(listed string) bool { return covers(id, listed) }) {
			t.Errorf("the table of notes in docs/json.md lacks %q", id)
		}
	}
	for _, listed := range documented {
		if !slices.ContainsFunc(inSource, func(id string) bool { return covers(id, listed) }) {
			t.Errorf("docs/json.md lists the note %q, which nothing makes", listed)
		}
	}
}

// covers reports whether the text is the id, with anything in place of its *.
func covers(id, text string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(id), `\*`, ".+") + "$").MatchString(text)
}

// noteIDsInDocs returns the ids in the first column of the table of notes.
func noteIDsInDocs(t *testing.T) []string {
	t.Helper()
	page, err := os.ReadFile("../../docs/json.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "\n## Notes\n")
	table, _, _ = strings.Cut(table, "\n## ")
	var ids []string
	for _, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(table, -1) {
		for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell, -1) {
			ids = append(ids, match[1])
		}
	}
	return ids
}

// noteIDsInSource returns the strings that can reach report.Note's ID, with * for a variable part.
// It follows them back from that field, so it needs to know no package or function that makes notes.
func noteIDsInSource(t *testing.T) []string {
	t.Helper()
	s := loadSource(t)
	f := &flow{t: t, source: s, given: map[*types.Var][]ast.Expr{}, followed: map[*types.Var]bool{}}
	for _, file := range s.files {
		ast.PreorderStack(file, nil, f.record)
	}
	report := s.packages[ours+"report"]
	id, _, _ := types.LookupFieldOrMethod(report.Scope().Lookup("Note").Type(), false, report, "ID")
	return sortedSet(f.valuesOfVariable(id.(*types.Var)))
}

// flow knows what is given to each variable, field, parameter and result.
type flow struct {
	t        *testing.T
	source   *source
	given    map[*types.Var][]ast.Expr
	followed map[*types.Var]bool
}

func (f *flow) give(to *types.Var, value ast.Expr) {
	if to != nil {
		f.given[to.Origin()] = append(f.given[to.Origin()], value)
	}
}

// variable returns the variable or field that an expression names, or nil.
func (f *flow) variable(expr ast.Expr) *types.Var {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		expr = selector.Sel
	}
	name, _ := expr.(*ast.Ident)
	variable, _ := f.source.info.ObjectOf(name).(*types.Var)
	return variable
}

func (f *flow) record(node ast.Node, around []ast.Node) bool {
	switch node := node.(type) {
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			f.give(f.variable(target), f.nth(node.Rhs, i))
		}
	case *ast.ValueSpec:
		for i, name := range node.Names {
			if len(node.Values) > 0 {
				f.give(f.variable(name), f.nth(node.Values, i))
			}
		}
	case *ast.RangeStmt:
		f.give(f.variable(node.Key), node.X)
		f.give(f.variable(node.Value), node.X)
	case *ast.CompositeLit:
		f.recordFields(node)
	case *ast.CallExpr:
		if signature, ok := f.source.info.TypeOf(node.Fun).Underlying().(*types.Signature); ok {
			for i := range min(len(node.Args), signature.Params().Len()) {
				f.give(signature.Params().At(i), node.Args[i])
			}
		}
	case *ast.ReturnStmt:
		for i, value := range node.Results {
			f.give(f.enclosing(around).Results().At(i), value)
		}
	}
	return true
}

// nth returns the expression for the ith target of an assignment. A call with several results stands for the one in question.
func (f *flow) nth(values []ast.Expr, i int) ast.Expr {
	if results, ok := f.source.info.TypeOf(values[0]).(*types.Tuple); ok {
		name := &ast.Ident{NamePos: values[0].Pos()}
		return &oneResult{Ident: name, of: results.At(i)}
	}
	return values[min(i, len(values)-1)]
}

// oneResult is one of several results of a call.
type oneResult struct {
	*ast.Ident
	of *types.Var
}

func (f *flow) recordFields(literal *ast.CompositeLit) {
	typ := f.source.info.TypeOf(literal)
	if pointer, ok := typ.(*types.Pointer); ok {
		typ = pointer.Elem()
	}
	structure, ok := typ.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, element := range literal.Elts {
		if pair, keyed := element.(*ast.KeyValueExpr); keyed {
			f.give(f.variable(pair.Key), pair.Value)
		} else {
			f.give(structure.Field(i), element)
		}
	}
}

func (f *flow) enclosing(around []ast.Node) *types.Signature {
	for _, node := range slices.Backward(around) {
		switch function := node.(type) {
		case *ast.FuncLit:
			return f.source.info.TypeOf(function).(*types.Signature)
		case *ast.FuncDecl:
			return f.source.info.TypeOf(function.Name).(*types.Signature)
		}
	}
	return nil
}

func (f *flow) valuesOfVariable(variable *types.Var) []string {
	variable = variable.Origin()
	if f.followed[variable] {
		return nil
	}
	f.followed[variable] = true
	var values []string
	for _, expr := range f.given[variable] {
		values = append(values, f.valuesOf(expr)...)
	}
	return values
}

func (f *flow) valuesOf(expr ast.Expr) []string {
	if result, ok := expr.(*oneResult); ok {
		return f.valuesOfVariable(result.of)
	}
	switch pattern := f.pattern(expr); pattern {
	case "":
		return nil
	case "*":
	default:
		return []string{pattern}
	}
	if variable := f.variable(expr); variable != nil {
		return f.valuesOfVariable(variable)
	}
	if call, ok := expr.(*ast.CallExpr); ok {
		callee := f.source.info.Types[call.Fun]
		if callee.IsType() {
			return f.valuesOf(call.Args[0])
		}
		if signature, ok := callee.Type.(*types.Signature); ok && f.given[signature.Results().At(0).Origin()] != nil {
			return f.valuesOfVariable(signature.Results().At(0))
		}
	}
	f.t.Errorf("%s: cannot tell which note id this is; write it as a constant, or as a constant + its variable part",
		f.source.positions.Position(expr.Pos()))
	return nil
}

// pattern returns the text of a constant or a concatenation, with * for whatever is not constant.
func (f *flow) pattern(expr ast.Expr) string {
	if value := f.source.info.Types[expr].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	if sum, ok := ast.Unparen(expr).(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		return strings.ReplaceAll(f.pattern(sum.X)+f.pattern(sum.Y), "**", "*")
	}
	return "*"
}
