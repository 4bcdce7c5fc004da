package released

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// noteLevels matches the levels of the messages that appear in notes[].
const noteLevels = "caveat|remark|alarm"

func TestNoteIDsAreStillInTheCatalogue(t *testing.T) {
	t.Parallel()
	keep(t, "note-ids.txt", idsInCatalogue(t, noteLevels))
}

func TestDocsListEveryNoteID(t *testing.T) {
	t.Parallel()
	var documented []string
	// The table also has the ids of some warnings.
	defined := idsInCatalogue(t, noteLevels+"|warning")
	for _, listed := range noteIDsInDocs(t) {
		documented = append(documented, withoutSubject(listed))
		if !slices.Contains(defined, withoutSubject(listed)) {
			t.Errorf("docs/reference/json.md lists the note %q, which is not in the catalogue", listed)
		}
	}
	for _, id := range idsInCatalogue(t, noteLevels) {
		if !slices.Contains(documented, id) {
			t.Errorf("the table of notes in docs/reference/json.md lacks %q", id)
		}
	}
}

// idsInCatalogue returns the ids of the messages whose level matches the pattern, without their "/variant".
func idsInCatalogue(t *testing.T, levels string) []string {
	t.Helper()
	definition := regexp.MustCompile(`\bdefine\d\(\s*(?:` + levels + `),\s*"([^"/]+)`)
	paths, _ := filepath.Glob("../../pkg/internal/message/catalogue_*.go")
	var ids []string
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range definition.FindAllSubmatch(source, -1) {
			ids = append(ids, string(match[1]))
		}
	}
	return sortedSet(ids)
}

// withoutSubject returns an id as the catalogue has it, without the part that Message.About or NodeIsServerless appends.
func withoutSubject(id string) string {
	if strings.HasPrefix(id, "not-applicable-") {
		return "not-applicable"
	}
	id, _, _ = strings.Cut(id, ": ")
	return id
}

// covers reports whether the text is the id, with anything in place of its *.
func covers(id, text string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(id), `\*`, ".+") + "$").MatchString(text)
}

// noteIDsInDocs returns the ids in the first column of the table of notes.
func noteIDsInDocs(t *testing.T) []string {
	t.Helper()
	page, err := os.ReadFile("../../docs/reference/json.md")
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
