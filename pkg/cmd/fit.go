package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/manifest"
)

type fitFlags struct {
	output                             outputFlags
	analysis                           analysisFlags
	files                              []string
	recursive                          bool
	kustomize, requests, priorityClass string
	replicas                           int
}

func newFitCommand(global *globalFlags) *cobra.Command {
	f := &fitFlags{}
	command := &cobra.Command{
		Use:   "fit (-f FILE | -k DIR | --requests LIST | POD)",
		Short: "Show whether pods would fit, where, and whom they would preempt",
		Long: `Plays admission and the scheduler on a copy of the cluster, and changes nothing in it.
A workload that already runs counts as a rollout. With a pod's name, it explains a Pending pod.`,
		Example: `  # Will this fit, and whom would it preempt?
  kubectl headroom fit -f deploy.yaml
  helm template shop ./chart | kubectl headroom fit -f -

  # Is there room for three more of this size?
  kubectl headroom fit --requests memory=2Gi,cpu=500m --replicas 3

  # Why is this pod Pending?
  kubectl headroom fit api-7d9c6b5f48-x2x4q -n shop`,
		Args:              atMost(1, "at most one pod; files need -f"),
		ValidArgsFunction: firstArgument(global.completeNames("pods")),
		RunE: func(command *cobra.Command, args []string) error {
			query, err := f.toQuery(command, global, args)
			if err != nil {
				return err
			}
			from, printer, err := f.output.prepare(global)
			if err != nil {
				return err
			}
			snap, err := from.read(command.Context(), cluster.Request{Policies: true})
			if err != nil {
				return err
			}
			query.Namespace = cmp.Or(query.Namespace, from.namespace)
			list, err := analysis.Fit(snap, query, f.analysis.toOptions(global))
			if err != nil {
				return err
			}
			return printer.Fits(list)
		},
	}
	flags := command.Flags()
	f.output.register(command)
	f.analysis.registerThresholds(command)
	flags.StringSliceVarP(&f.files, "filename", "f", nil, "Manifests: `files`, folders, or - for standard input")
	flags.BoolVarP(&f.recursive, "recursive", "R", false, "Read the folders of -f to any depth")
	flags.StringVarP(&f.kustomize, "kustomize", "k", "", "A kustomization `folder`")
	flags.StringVar(&f.requests, "requests", "", "One pod's requests, in place of a file: a `list` such as memory=2Gi,cpu=500m")
	flags.StringVar(&f.priorityClass, "priority-class", "", "With --requests: the pod's PriorityClass")
	countFlag(flags, &f.replicas, "replicas", "This many pods of each workload, in place of what the input says")
	_ = command.MarkFlagFilename("filename", "yaml", "yml", "json") // Both flags exist.
	_ = command.MarkFlagDirname("kustomize")
	return command
}

func (f *fitFlags) toQuery(command *cobra.Command, global *globalFlags, args []string) (query analysis.FitQuery, err error) {
	query.Replicas = f.replicas
	hasFiles := len(f.files) > 0 || f.kustomize != ""
	switch {
	case f.replicas > manifest.MaxReplicas:
		return query, fmt.Errorf("--replicas can be at most %d", manifest.MaxReplicas)
	case len(args) > 0:
		named, err := parseTarget(args[0])
		if err != nil || named.Name == "" {
			return query, fmt.Errorf("%q is not a pod's name; a file needs -f", args[0])
		}
		query.Pod, query.Namespace = named.Name, named.Namespace
		return query, refuseFlags(command, "describes new pods; leave out either it or the name", "filename", "kustomize", "requests", "priority-class", "replicas")
	case f.requests != "" && !hasFiles:
		query.Input, err = manifest.FromRequests(f.requests, f.priorityClass)
		return query, err
	case !hasFiles:
		return query, errors.New("fit needs -f FILE, -k DIR, --requests memory=2Gi or the name of a Pending pod")
	}
	if err := refuseFlags(command, "is for a pod with no file; leave out either it or the file", "requests", "priority-class"); err != nil {
		return query, err
	}
	query.Input, err = f.readInput(global)
	return query, err
}

func (f *fitFlags) readInput(global *globalFlags) (*manifest.Input, error) {
	input := &manifest.Input{}
	for _, path := range f.files {
		var err error
		switch {
		case path == "-" && global.from == "-":
			err = errors.New("-f and --from cannot both read standard input; give one of them a file")
		case path == "-":
			err = input.Add("standard input", global.streams.In)
		default:
			err = input.AddPath(path, f.recursive)
		}
		if err != nil {
			return nil, err
		}
	}
	if f.kustomize != "" {
		if err := input.AddKustomization(f.kustomize); err != nil {
			return nil, err
		}
	}
	if len(input.Workloads) == 0 {
		return nil, fmt.Errorf("%s: no Pod, Deployment, StatefulSet, DaemonSet, ReplicaSet, Job or CronJob found; check the path and the kind",
			cmp.Or(strings.Join(f.files, ", "), f.kustomize))
	}
	return input, nil
}
