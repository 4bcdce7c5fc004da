package released

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// A field can stay in the schema and no longer be filled, so the commands are run and what they print is compared.
func TestCommandsStillPrint(t *testing.T) {
	t.Parallel()
	var p printed
	for _, s := range scenarios() {
		headroom := serve(t, s.recording, s.changes...)
		for _, line := range s.lines {
			got := headroom(line + " -o json")
			var document map[string]any
			if err := json.Unmarshal([]byte(got.stdout), &document); err != nil {
				t.Errorf("%s: %s printed no JSON: %v\n%s", s.name, line, err, got.stderr)
				continue
			}
			p.add(fmt.Sprint(document["kind"], " "), document)
		}
	}
	t.Run("fields", func(t *testing.T) { keep(t, "json-printed.txt", p.fields) })
	t.Run("notes", func(t *testing.T) { keep(t, "notes-printed.txt", p.notes) })
	t.Run("findings", func(t *testing.T) { keep(t, "findings.txt", p.findings) })
	t.Run("docs", func(t *testing.T) {
		documented := noteIDsInDocs(t)
		for _, id := range sortedSet(p.notes) {
			if !slices.ContainsFunc(documented, func(listed string) bool { return covers(id, listed) }) {
				t.Errorf("the table of notes in docs/reference/json.md lacks %q", id)
			}
		}
	})
}

// printed gathers what the documents held.
type printed struct{ fields, notes, findings []string }

func (p *printed) add(path string, value any) {
	if jsonType := typeOf(value); jsonType != "" {
		p.fields = append(p.fields, strings.TrimSpace(path)+" "+jsonType)
	}
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			p.add(path+"[]", element)
		}
	case map[string]any:
		p.addNames(path, value)
		for key, member := range value {
			if strings.HasSuffix(path, ".labels") {
				key = "*"
			}
			p.add(path+"."+key, member)
		}
	}
}

// addNames records the kind of a document or item, and the id of a note or finding.
func (p *printed) addNames(path string, object map[string]any) {
	if version, ok := object["apiVersion"]; ok {
		p.fields = append(p.fields, fmt.Sprint(strings.TrimSpace(path), " is a ", object["kind"], " of ", version))
	}
	id, _ := object["id"].(string)
	if fixed, _, varies := strings.Cut(id, ": "); varies {
		id = fixed + ": *"
	}
	switch {
	case strings.HasSuffix(path, ".notes[]"):
		p.notes = append(p.notes, id)
	case object["kind"] == "Finding":
		p.findings = append(p.findings, id)
	}
}

// typeOf returns "" for a zero value, because a field with no omitempty prints that when nothing fills it.
func typeOf(value any) string {
	if value == false || value == "" || value == 0.0 {
		return ""
	}
	switch value := value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case bool:
		return "boolean"
	case float64:
		return "number"
	case string:
		if _, err := time.Parse(time.RFC3339, value); err == nil {
			return "time"
		}
		return "string"
	}
	return ""
}
