package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// SortByPath sorts items as `kubectl get --sort-by` does: ascending by a JSONPath. Items without the field come first.
func SortByPath[Item report.Document](items []Item, path string) ([]Item, error) {
	key, err := newPathColumn("--sort-by", path)
	if err != nil {
		return nil, fmt.Errorf("--sort-by %q is not a JSONPath such as .metadata.name: %w", path, err)
	}
	keys, err := evaluateColumns([]pathColumn{key}, itemsOf(items, func(one *Item) item { return item{document: *one} }))
	if err != nil {
		return nil, err
	}
	if len(items) > 0 && !slices.ContainsFunc(keys, func(row []string) bool { return row[0] != "" }) {
		return nil, fmt.Errorf("--sort-by: no item has %s; -o json shows the fields", path)
	}
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, errA := strconv.ParseInt(keys[i][0], 10, 64)
		b, errB := strconv.ParseInt(keys[j][0], 10, 64)
		if errA != nil || errB != nil {
			return cmp.Compare(keys[i][0], keys[j][0])
		}
		return cmp.Compare(a, b)
	})
	sorted := make([]Item, len(items))
	for i, from := range order {
		sorted[i] = items[from]
	}
	return sorted, nil
}
