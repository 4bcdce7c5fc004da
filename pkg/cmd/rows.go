package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// rowFlags sort and cut a list. --sort-by takes a word, as kubectl top does, or a JSONPath, as kubectl get does.
type rowFlags struct {
	path string
	top  int
}

// register leaves a word in sortBy, for the analysis to apply.
func (f *rowFlags) register(command *cobra.Command, sortBy *string, keys []string) {
	command.Flags().Var(&parsedValue{kind: "key", parse: func(text string) (err error) {
		if strings.ContainsAny(text, ".{") {
			f.path = text
			return nil
		}
		*sortBy, err = choose(text, keys)
		if err != nil {
			return fmt.Errorf("%w, or a JSONPath", err)
		}
		return nil
	}}, "sort-by", "Sort the rows by a JSONPath, or by: "+strings.Join(keys, ", "))
	completeFlag(command, "sort-by", words(keys...))
	countFlag(command.Flags(), &f.top, "top", "Only the first N rows")
}

func arrange[Item report.Document](f rowFlags, items []Item) (_ []Item, err error) {
	if f.path != "" {
		items, err = render.SortByPath(items, f.path)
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
