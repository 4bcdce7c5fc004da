package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/whatif"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/provider"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

type sizeFlags struct {
	global *globalFlags
	output outputFlags
	query  whatif.SizeQuery
}

func newSizeCommand(global *globalFlags) *cobra.Command {
	f := &sizeFlags{global: global}
	command := &cobra.Command{
		Use:   "size --memory SIZE",
		Short: "Show how much of a VM is allocatable on each provider",
		Long: `Applies a provider's reservation formula to a machine size. Without --provider,
it compares all known providers. It needs no cluster.`,
		Example: `  # Show how much of an 8Gi VM is allocatable on AKS, and how many pods fit
  kubectl headroom size --provider aks --memory 8Gi --request 512Mi

  # Show a t3.medium on EKS
  kubectl headroom size --provider eks --memory 4Gi --max-pods 17

  # Compare the providers
  kubectl headroom size --memory 16Gi`,
		Args: atMost(0, "no arguments, only flags such as --memory 8Gi"),
		RunE: f.run,
	}
	flags := command.Flags()
	f.output.register(command)
	choiceFlag(command, flags, &f.query.Provider, "provider", "The provider", provider.Providers()...)
	machineMemoryFlag(flags, &f.query.Memory, "memory", "The memory that the machine is advertised with")
	machineMemoryFlag(flags, &f.query.Capacity, "capacity", "The capacity that its Node reports, for an exact result")
	flags.Var(&parsedValue{kind: "version", parse: func(text string) error {
		v, err := version.ParseGeneric(text)
		if err != nil || v.Major() != 1 || v.Minor() == 0 {
			return errors.New("give a Kubernetes version such as 1.28")
		}
		f.query.Minor = v.Minor()
		return nil
	}}, "kubernetes", "The node's Kubernetes version (default the newest)")
	countFlag(flags, &f.query.MaxPods, "max-pods", fmt.Sprintf("The number of pods that memory is reserved for (default %d)", whatif.DefaultMaxPods))
	countFlag(flags, &f.query.Cores, "cpu", "The machine's cores, to show the CPU reservation too")
	sizeFlag(flags, &f.query.Request, "request", "Show how many pods with this memory request fit")
	return command
}

func (f *sizeFlags) run(*cobra.Command, []string) error {
	switch {
	case f.query.Memory == 0:
		return errors.New("size needs the machine's advertised memory, as in --memory 8Gi")
	case f.query.Capacity > f.query.Memory:
		return errors.New("--capacity is above --memory, but the capacity of a node is less than its advertised memory; check both")
	}
	if err := units.CheckHasUnit(f.query.Request); err != nil {
		return fmt.Errorf("--request: %w", err)
	}
	s, err := f.global.toOfflineSession(f.output)
	if err != nil {
		return err
	}
	s.layout.sizeInDetail = f.query.Provider != ""
	return s.printResult(s.engine.Size(f.query))
}

// machineMemoryFlag adds a flag that takes a machine's memory. It rejects decimal units: vendors write 8GB for 8Gi, and Kubernetes reads
// 8G as 7% less.
func machineMemoryFlag(flags *pflag.FlagSet, target *int64, name, usage string) {
	flags.Var(&parsedValue{kind: "size", parse: func(text string) (err error) {
		*target, err = units.ParseSize(text)
		switch {
		case err != nil:
			return err
		case strings.ContainsAny(text[len(text)-1:], "MGT"):
			return fmt.Errorf("%q is a decimal size, but the memory of a machine is in binary units; write %si", text, text)
		case *target < 128*units.Mi:
			return fmt.Errorf("%s is too small for a node; give a unit, as in 8Gi or 8148456Ki", units.Exact(*target))
		}
		return nil
	}}, name, usage)
}
