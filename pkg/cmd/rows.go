package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// rowFlags are --sort-by and --top. --sort-by takes a key, as kubectl top does, or a JSONPath, as kubectl get does.
type rowFlags struct {
	jsonPath string
	top      int
}

// register adds both flags. A sort key is stored in sortBy, for the analysis to apply. A JSONPath is applied by arrange.
func (f *rowFlags) register(command *cobra.Command, sortBy *string, keys []string) {
	command.Flags().Var(&parsedValue{kind: "key", parse: func(text string) (err error) {
		if strings.ContainsAny(text, ".{") {
			f.jsonPath = text
			return nil
		}
		*sortBy, err = choose(text, keys)
		if err != nil {
			return fmt.Errorf("%w, or a JSONPath", err)
		}
		return nil
	}}, "sort-by", "Sort the rows by a JSONPath, or by: "+strings.Join(keys, ", "))
	completeFlag(command, "sort-by", completeWords(keys...))
	countFlag(command.Flags(), &f.top, "top", "Show only the first N rows")
}

// arrange returns a copy of a list with only the rows to print, in their order. It returns any other report as it is.
func (f rowFlags) arrange(document report.Document) (_ report.Document, err error) {
	switch list := document.(type) {
	case *report.NodeList:
		shown := *list
		if shown.GroupBy != "" {
			shown.Groups = firstOf(list.Groups, f.top)
		} else {
			shown.Items, err = sortAndCut(f, list.Items)
		}
		return &shown, err
	case *report.PodList:
		shown := *list
		if shown.GroupBy != "" {
			shown.Groups = firstOf(list.Groups, f.top)
		} else {
			shown.Items, err = sortAndCut(f, list.Items)
		}
		return &shown, err
	case *report.ContainerList:
		shown := *list
		shown.Items, err = sortAndCut(f, list.Items)
		return &shown, err
	}
	return document, nil
}

func sortAndCut[Item report.Document](f rowFlags, items []Item) (_ []Item, err error) {
	if f.jsonPath != "" {
		items, err = render.SortByPath(items, f.jsonPath)
	}
	return firstOf(items, f.top), err
}

// firstOf returns the first n items, or all when n is zero.
func firstOf[Item any](items []Item, n int) []Item {
	if n > 0 && n < len(items) {
		return items[:n]
	}
	return items
}
