package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/whatif"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/manifest"
)

type fitFlags struct {
	global        *globalFlags
	output        outputFlags
	view          viewFlags
	files         []string
	recursive     bool
	kustomize     string
	requests      string
	priorityClass string
	replicas      int
	failOn        string
}

func newFitCommand(global *globalFlags) *cobra.Command {
	f := &fitFlags{global: global}
	command := &cobra.Command{
		Use:   "fit (-f FILE | -k DIR | --requests LIST | POD)",
		Short: "Simulate a rollout, or explain a Pending pod",
		Long: `Simulates the controllers, admission and the scheduler on a copy of the cluster.
It shows whether each workload rolls out, where its pods run, and which pods
they preempt. With a pod's name, it explains why that pod is Pending. This
command changes nothing in the cluster.`,
		Example: `  # Simulate applying some manifests
  kubectl headroom fit -f deploy.yaml
  helm template shop ./chart | kubectl headroom fit -f -

  # In a pipeline: exit with 2 on a Pending pod, a preemption or any other risk
  kubectl headroom fit -f release/ --fail-on risk

  # Check whether three more pods of one size fit
  kubectl headroom fit --requests memory=2Gi,cpu=500m --replicas 3

  # Explain why a pod is Pending
  kubectl headroom fit api-7d9c6b5f48-x2x4q -n shop`,
		Args:              atMost(1, "at most one pod; files need -f"),
		ValidArgsFunction: firstArgument(global.completeNames(source.Pods)),
		RunE:              global.withNameExpansion(f.run),
	}
	flags := command.Flags()
	f.output.register(command)
	f.view.registerThresholds(command)
	flags.StringSliceVarP(&f.files, "filename", "f", nil, "The `files` or folders of the manifests. Use - for standard input")
	flags.BoolVarP(&f.recursive, "recursive", "R", false, "Also read the subfolders of -f")
	flags.StringVarP(&f.kustomize, "kustomize", "k", "", "The `folder` of a kustomization")
	flags.StringVar(&f.requests, "requests", "", "Simulate a pod with this `list` of requests, such as memory=2Gi,cpu=500m")
	flags.StringVar(&f.priorityClass, "priority-class", "", "The PriorityClass of the pod of --requests")
	countFlag(flags, &f.replicas, "replicas", "Simulate this many pods of each workload")
	choiceFlag(command, flags, &f.failOn, "fail-on", "Exit with 2 if a pod stays Pending (pending), also on preemption (preempts), or on any risk (risk). One of",
		string(whatif.OnPending), string(whatif.OnPreempts), string(whatif.OnRisk))
	_ = command.MarkFlagFilename("filename", "yaml", "yml", "json") // Both flags exist.
	_ = command.MarkFlagDirname("kustomize")
	return command
}

func (f *fitFlags) run(command *cobra.Command, args []string) error {
	query, err := f.toQuery(command, args)
	if err != nil {
		return err
	}
	s, err := f.global.toSession(f.output, f.view.options)
	if err != nil {
		return err
	}
	query.Namespace = cmp.Or(query.Namespace, s.engine.Source.Namespace())
	if query.Input != nil {
		query.Input.SetDefaultNamespace(query.Namespace)
	}
	query.FailOn = whatif.FailOn(f.failOn)
	return s.printResult(s.engine.Fit(command.Context(), query))
}

func (f *fitFlags) toQuery(command *cobra.Command, args []string) (whatif.FitQuery, error) {
	if f.replicas > manifest.MaxReplicas {
		return whatif.FitQuery{}, fmt.Errorf("--replicas can be at most %d", manifest.MaxReplicas)
	}
	if len(args) == 0 {
		input, err := f.toInput(command)
		return whatif.FitQuery{Input: input, Replicas: f.replicas}, err
	}
	named, err := parseTarget(args[0])
	if err != nil || named.pods.Name == "" {
		return whatif.FitQuery{}, fmt.Errorf("%q is not a pod's name; a file needs -f", args[0])
	}
	err = refuseFlags(command, "describes new pods; leave out either it or the name",
		"filename", "kustomize", "requests", "priority-class", "replicas")
	return whatif.FitQuery{Pod: named.pods.Name, Namespace: named.pods.Namespace}, err
}

func (f *fitFlags) toInput(command *cobra.Command) (*snapshot.Manifests, error) {
	hasFiles := len(f.files) > 0 || f.kustomize != ""
	switch {
	case f.requests != "" && !hasFiles:
		return manifest.FromRequests(f.requests, f.priorityClass)
	case !hasFiles:
		return nil, errors.New("fit needs -f FILE, -k DIR, --requests memory=2Gi or the name of a Pending pod")
	}
	err := refuseFlags(command, "is for a pod with no file; leave out either it or the file", "requests", "priority-class")
	if err != nil {
		return nil, err
	}
	return f.readInput()
}

func (f *fitFlags) readInput() (*snapshot.Manifests, error) {
	input := &manifest.Reader{}
	for _, path := range f.files {
		var err error
		switch {
		case path == "-" && f.global.from == "-":
			err = errors.New("-f and --from cannot both read standard input; give one of them a file")
		case path == "-":
			err = input.Add("standard input", f.global.env.streams.In)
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
	if !input.MakesPods() {
		return nil, fmt.Errorf("%s: no Pod, Deployment, StatefulSet, DaemonSet, ReplicaSet, Job or CronJob found; "+
			"check the path and the kind",
			cmp.Or(strings.Join(f.files, ", "), f.kustomize))
	}
	return &input.Manifests, nil
}
