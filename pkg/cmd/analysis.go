package cmd

import (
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
	command.Flags().Var(&parsedValue{kind: "thresholds", parse: func(text string) (err error) {
		f.EvictionHard, err = eviction.ParseHard(text)
		return err
	}}, "eviction-hard", "Assume this where a kubelet's own cannot be read: 750Mi, or 'memory.available<750Mi'")
}

func (f *analysisFlags) registerResource(command *cobra.Command) {
	f.Resource = eviction.Memory
	choiceFlag(command, command.Flags(), &f.Resource, "resource", "The shortage in question", eviction.Resources()...)
}

func (f *analysisFlags) toOptions(global *globalFlags) analysis.Options {
	options := f.Options
	options.Source = global.source
	return options
}
