package render

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// pathColumn is a column whose cells are the result of a JSONPath on each item.
type pathColumn struct {
	header string
	path   *jsonpath.JSONPath
}

func newPathColumn(header, path string) (pathColumn, error) {
	c := pathColumn{header: header, path: jsonpath.New(header).AllowMissingKeys(true)}
	// kubectl accepts a.b, .a.b and {.a.b} as the same path.
	path = strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(path, "{"), "}"), ".")
	return c, c.path.Parse("{." + path + "}")
}

func parseColumns(spec string) ([]pathColumn, error) {
	var columns []pathColumn
	for part := range strings.SplitSeq(spec, ",") {
		header, path, _ := strings.Cut(part, ":")
		c, err := newPathColumn(header, path)
		if err != nil || path == "" {
			return nil, fmt.Errorf("-o custom-columns: %q is not HEADER:PATH, as in NAME:.metadata.name,STATE:.state", part)
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func toUnstructured(document report.Document) (*unstructured.Unstructured, error) {
	text, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	return object, object.UnmarshalJSON(text)
}

// evaluateColumns returns a row of cells for each item. A cell is empty where the item has no such field.
func evaluateColumns(columns []pathColumn, items []item) ([][]string, error) {
	rows := make([][]string, len(items))
	for i, item := range items {
		object, err := toUnstructured(item.document)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			found, err := c.path.FindResults(object.Object)
			if err != nil {
				return nil, fmt.Errorf("column %s: %w; -o json shows the fields", c.header, err)
			}
			rows[i] = append(rows[i], joinValues(found))
		}
	}
	return rows, nil
}

func joinValues(found [][]reflect.Value) string {
	var values []string
	for _, group := range found {
		for _, value := range group {
			values = append(values, fmt.Sprint(value))
		}
	}
	return strings.Join(values, ",")
}

func writeColumns(p *page, columns []pathColumn, items []item) error {
	rows, err := evaluateColumns(columns, items)
	if err != nil {
		return err
	}
	var shown []column[[]string]
	for i, c := range columns {
		shown = append(shown, col(c.header, func(row *[]string) string {
			if (*row)[i] == "" {
				return "<none>"
			}
			return (*row)[i]
		}))
	}
	table(p, shown, rows)
	return nil
}

// writeCSV uses each column's JSON path as its header, without the prefix "metadata.".
func writeCSV(p *page, a answer) error {
	var columns []pathColumn
	var header []string
	add := func(name, path string) error {
		c, err := newPathColumn(name, path)
		columns = append(columns, c)
		header = append(header, name)
		return err
	}
	for _, field := range a.fields {
		if err := add(strings.TrimPrefix(field, "metadata."), field); err != nil {
			return err
		}
	}
	for _, label := range p.labels {
		if err := add(label, "metadata.labels."+strings.ReplaceAll(label, ".", `\.`)); err != nil {
			return err
		}
	}
	for _, field := range a.lastFields {
		if err := add(field, field); err != nil {
			return err
		}
	}
	rows, err := evaluateColumns(columns, a.items)
	if err != nil {
		return err
	}
	if p.appending {
		header = append([]string{"time"}, header...)
		for i := range rows {
			rows[i] = append([]string{a.at.Format(time.RFC3339)}, rows[i]...)
		}
	}
	if !p.noHeaders {
		rows = append([][]string{header}, rows...)
	}
	for _, row := range rows {
		for i := range row {
			row[i] = escapeFormula(Plain(row[i]))
		}
	}
	return csv.NewWriter(p).WriteAll(rows)
}

// escapeFormula stops a spreadsheet from running a cell as a formula.
func escapeFormula(cell string) string {
	if _, err := strconv.ParseInt(cell, 10, 64); err != nil && strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
