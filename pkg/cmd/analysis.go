package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/eviction"
)

// analysisFlags are those of every command that judges a node's headroom.
type analysisFlags struct {
	analysis.Options
}

func (f *analysisFlags) register(command *cobra.Command) {
	levelFlag(command.Flags(), &f.Warn, "warn", "A node is tight under this headroom: a size, or a share of its capacity (default 10% of memory, 5% of the rest)")
	f.registerThresholds(command)
}

func (f *analysisFlags) registerThresholds(command *cobra.Command) {
	command.Flags().Var(&parsedValue{kind: "thresholds", parse: func(text string) (err error) {
		f.EvictionHard, err = eviction.ParseHard(text)
		return err
	}}, "eviction-hard", "Assume this where a kubelet's own cannot be read: 750Mi, or 'memory.available<750Mi'")
}

func (f *analysisFlags) registerResource(command *cobra.Command) {
	f.Resource = eviction.Memory
	command.PreRunE = func(command *cobra.Command, _ []string) error { return f.validate(command) }
	choiceFlag(command, command.Flags(), &f.Resource, "resource", "The shortage in question", eviction.Resources()...)
}

// validate refuses a size where the resource is counted.
func (f *analysisFlags) validate(command *cobra.Command) error {
	for _, name := range []string{"warn", "grow", "fail-below"} {
		given := command.Flags().Lookup(name)
		if given != nil && strings.HasSuffix(given.Value.String(), "i") && (f.Resource == eviction.Inodes || f.Resource == eviction.PIDs) {
			return fmt.Errorf("--%s %s is a size, but %s are counted; give a number such as 1000", name, given.Value, f.Resource)
		}
	}
	return nil
}

func (f *analysisFlags) toOptions(global *globalFlags) analysis.Options {
	options := f.Options
	options.Source = global.source
	return options
}
