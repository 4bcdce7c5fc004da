package released

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// The schema has the fields that no scenario makes the commands print, and says which may be left out.
func TestJSONSchema(t *testing.T) {
	t.Parallel()
	typeOfKind := map[string]string{
		"NodeHeadroomList": "NodeList", "NodeHeadroom": "Node", "PodHeadroomList": "PodList", "PodHeadroom": "Pod",
		"ContainerOOMList": "ContainerList", "PodDeathList": "DeathList", "FindingList": "FindingList", "PodFitList": "FitList",
		"PodOutageList": "OutageList", "OutageScenarioList": "ScenarioList", "NodeSizeList": "SizeList", "Plan": "Plan",
	}
	scope := loadReport(t)
	var s schema
	for kind, name := range typeOfKind {
		if object := scope.Lookup(name); object != nil {
			s.addValue(kind+" ", object.Type(), "")
		}
	}
	keep(t, "json-schema.txt", s.lines)
}

// schema gathers a line for each path that encoding/json can write.
type schema struct {
	lines []string
	// within holds the structs around the present path. A node's pods have a node, so the paths end where one recurs.
	within []*types.Struct
}

func (s *schema) addValue(path string, typ types.Type, presence string) {
	if pointer, ok := typ.(*types.Pointer); ok {
		s.addValue(path, pointer.Elem(), presence)
		return
	}
	add := func(jsonType string) { s.lines = append(s.lines, strings.TrimSpace(path)+" "+jsonType+presence) }
	if spell(typ) == "time.Time" {
		add("time")
		return
	}
	switch shape := typ.Underlying().(type) {
	case *types.Struct:
		add("object")
		s.addFields(path, shape)
	case *types.Slice:
		add("array")
		s.addValue(path+"[]", shape.Elem(), "")
	case *types.Map:
		add("object")
		s.addValue(path+".*", shape.Elem(), "")
	default:
		add(shape.String())
	}
}

func (s *schema) addFields(path string, structure *types.Struct) {
	if slices.Contains(s.within, structure) {
		return
	}
	s.within = append(s.within, structure)
	defer func() { s.within = s.within[:len(s.within)-1] }()
	for i := range structure.NumFields() {
		field := structure.Field(i)
		name, options, _ := strings.Cut(reflect.StructTag(structure.Tag(i)).Get("json"), ",")
		if options != "" {
			options = ", " + options
		}
		switch {
		case !field.Exported() || name == "-":
		case field.Embedded() && name == "":
			s.addFields(path, structOf(field.Type()))
		default:
			s.addValue(path+"."+cmp.Or(name, field.Name()), field.Type(), options)
		}
	}
}

func structOf(typ types.Type) *types.Struct {
	if pointer, ok := typ.(*types.Pointer); ok {
		typ = pointer.Elem()
	}
	return typ.Underlying().(*types.Struct)
}
