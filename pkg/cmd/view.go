package cmd

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// viewFlags are the flags of every command that computes a node's headroom.
type viewFlags struct {
	options nodeview.Options
	// amounts are the flags whose unit depends on --resource.
	amounts []*parsedValue
}

func (f *viewFlags) registerThresholds(command *cobra.Command) {
	command.Flags().Var(&parsedValue{kind: "list", parse: func(text string) (err error) {
		f.options.EvictionHard, err = eviction.ParseHard(text)
		return err
	}}, "eviction-hard", "The thresholds to assume if a kubelet cannot be read, such as 750Mi or 'memory.available<750Mi'")
}

func (f *viewFlags) registerWarn(command *cobra.Command) {
	f.addAmountFlag(levelFlag(command.Flags(), &f.options.Warn, "warn",
		"The headroom under which a node is tight, as a size or a share of its capacity (default 10% for memory, and 5% for other resources)"))
}

func (f *viewFlags) registerAll(command *cobra.Command) {
	f.registerThresholds(command)
	f.registerWarn(command)
	f.options.Resource = eviction.Memory
	choiceFlag(command, command.Flags(), &f.options.Resource, "resource", "The resource to show", eviction.Resources()...)
}

// addAmountFlag registers a flag whose unit toOptions checks against --resource.
func (f *viewFlags) addAmountFlag(flag *parsedValue) { f.amounts = append(f.amounts, flag) }

func (f *viewFlags) toOptions() (nodeview.Options, error) {
	for _, flag := range f.amounts {
		if err := checkUnit(flag, f.options.Resource); err != nil {
			return f.options, err
		}
	}
	return f.options, nil
}

// checkUnit rejects a size for a resource that is counted (inodes, PIDs). For other resources it rejects a plain number under 1Mi, because
// the user probably forgot the unit.
func checkUnit(flag *parsedValue, resource eviction.Resource) error {
	text := strings.TrimSpace(flag.text)
	number, err := strconv.ParseFloat(text, 64)
	tooFewBytes := err == nil && number > 0 && number < float64(units.Mi)
	switch {
	case resource.Counted() && strings.HasSuffix(text, "i"):
		return fmt.Errorf("--%s %s is a size, but %s are counted; give a number such as 1000", flag.name, text, resource)
	case !resource.Counted() && tooFewBytes:
		return fmt.Errorf("--%s: that is %s bytes; give a unit, as in %[2]sMi", flag.name, text)
	}
	return nil
}
