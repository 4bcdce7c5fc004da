// Command traces scores the product on public memory traces, beside simple baselines. docs/dev/growth.md has the method and the scores.
//
//	go run ./test/bench/traces [-tune] [-only NAME] [-seed N] DIR
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
)

// score is one measure on one trace set.
type score struct{ measure, value string }

// test returns its scores in the same order for every trace set.
type test struct {
	name string
	run  func(*traceSet, *rand.Rand) ([]score, error)
}

func tests() []test {
	return []test{
		{"cause", scoreCauses},
		{"no-leak", scoreEvictionsWithoutLeak},
		{"limits", scoreLimits},
		{"requests", scoreRequests},
		{"check", scoreCheck},
		{"alerts", scoreAlerts},
	}
}

var keep = flag.String("keep", "", "save the snapshot of each wrong answer in this folder")

func main() {
	tune := flag.Bool("tune", false, "use the half of the series that is for tuning, and not the half that is held out")
	only := flag.String("only", "", "run only these tests, separated by commas")
	seed := flag.Uint64("seed", 1, "seed of the random nodes and leaks")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "name the folder of the traces")
		os.Exit(1)
	}
	if err := run(flag.Arg(0), !*tune, *only, *seed); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(folder string, heldOut bool, only string, seed uint64) error {
	sets := traceSets()
	for i := range sets {
		if err := sets[i].load(folder, heldOut); err != nil {
			return err
		}
	}
	for _, each := range tests() {
		if only != "" && !slices.Contains(strings.Split(only, ","), each.name) {
			continue
		}
		if err := each.print(sets, seed); err != nil {
			return fmt.Errorf("%s: %w", each.name, err)
		}
	}
	return nil
}

func (t test) print(sets []traceSet, seed uint64) error {
	header := []string{t.name}
	var rows [][]string
	for i := range sets {
		scores, err := t.run(&sets[i], rand.New(rand.NewPCG(seed, uint64(i))))
		if err != nil {
			return err
		}
		header = append(header, sets[i].name)
		for row, each := range scores {
			if i == 0 {
				rows = append(rows, []string{each.measure})
			}
			rows[row] = append(rows[row], each.value)
		}
	}
	table := tablewriter.NewWriter(os.Stdout)
	table.Header(header)
	if err := table.Bulk(rows); err != nil {
		return err
	}
	return table.Render()
}

// share writes a part of a whole as a percentage, with the counts.
func share(part, whole int) string {
	if whole == 0 {
		return "none"
	}
	return fmt.Sprintf("%.0f%% (%d of %d)", 100*float64(part)/float64(whole), part, whole)
}
