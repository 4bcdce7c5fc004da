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

// viewFlags are those of every command that judges a node's headroom.
type viewFlags struct {
	options nodeview.Options
	// amounts are the flags that take an amount of the resource in question.
	amounts []*parsedValue
}

func (f *viewFlags) registerThresholds(command *cobra.Command) {
	command.Flags().Var(&parsedValue{kind: "thresholds", parse: func(text string) (err error) {
		f.options.EvictionHard, err = eviction.ParseHard(text)
		return err
	}}, "eviction-hard", "Assume this where a kubelet's own cannot be read: 750Mi, or 'memory.available<750Mi'")
}

func (f *viewFlags) registerWarn(command *cobra.Command) {
	f.takesAmount(levelFlag(command.Flags(), &f.options.Warn, "warn",
		"A node is tight under this headroom: a size, or a share of its capacity (default 10% of memory, 5% of the rest)"))
}

func (f *viewFlags) registerAll(command *cobra.Command) {
	f.registerThresholds(command)
	f.registerWarn(command)
	f.options.Resource = eviction.Memory
	choiceFlag(command, command.Flags(), &f.options.Resource, "resource", "The shortage in question", eviction.Resources()...)
}

// takesAmount has toOptions check a flag's unit against the resource.
func (f *viewFlags) takesAmount(flag *parsedValue) { f.amounts = append(f.amounts, flag) }

func (f *viewFlags) toOptions() (nodeview.Options, error) {
	for _, flag := range f.amounts {
		if err := checkUnit(flag, f.options.Resource); err != nil {
			return f.options, err
		}
	}
	return f.options, nil
}

// checkUnit refuses a size where the resource is counted, and a size whose unit must have been left off.
func checkUnit(flag *parsedValue, shortage eviction.Resource) error {
	text := strings.TrimSpace(flag.text)
	number, err := strconv.ParseFloat(text, 64)
	tooFewBytes := err == nil && number > 0 && number < float64(units.Mi)
	switch {
	case shortage.Counted() && strings.HasSuffix(text, "i"):
		return fmt.Errorf("--%s %s is a size, but %s are counted; give a number such as 1000", flag.name, text, shortage)
	case !shortage.Counted() && tooFewBytes:
		return fmt.Errorf("--%s: that is %s bytes; give a unit, as in %[2]sMi", flag.name, text)
	}
	return nil
}
