package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/cluster"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// globalFlags say where the facts come from: a cluster, a file or the demo.
type globalFlags struct {
	streams    genericiooptions.IOStreams
	env        environment
	connection *genericclioptions.ConfigFlags

	from           string
	demo           bool
	source         snapshot.Source
	kubeletTimeout time.Duration
	verbosity      int
	strict         bool
	// printer is the one that the command used, if it has printed an answer.
	printer *render.Printer
}

func newGlobalFlags(env environment) *globalFlags {
	return &globalFlags{streams: env.streams, env: env, connection: genericclioptions.NewConfigFlags(true), source: snapshot.Auto}
}

func (g *globalFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	g.connection.AddFlags(flags)
	flags.VisitAll(func(f *pflag.Flag) { f.Hidden = f.Name != "namespace" && f.Name != "context" })
	flags.Lookup("namespace").Usage = "The namespace of the pods in question"
	flags.Lookup("context").Usage = "The kubeconfig context to use"

	flags.StringVar(&g.from, "from", "", "Answer from this snapshot `file` (- for standard input), not from a cluster")
	flags.BoolVar(&g.demo, "demo", false, "Answer from the built-in snapshot of a lab cluster")
	choiceFlag(root, flags, &g.source, "source", "Where usage comes from", snapshot.Auto, snapshot.Kubelet, snapshot.MetricsServer)
	flags.DurationVar(&g.kubeletTimeout, "kubelet-timeout", 5*time.Second, "How long to wait for each kubelet")
	flags.IntVarP(&g.verbosity, "v", "v", 0, "Log `level`; 6 shows each request")
	completeFlag(root, "namespace", g.completeNames("namespaces"))
	completeFlag(root, "context", g.completeContexts)
	_ = root.MarkPersistentFlagFilename("from", "json", "gz") // Both flags exist.
	_ = root.MarkPersistentFlagFilename("kubeconfig")
	flags.BoolVar(&g.strict, "strict", false, "Exit with 2 when any figure is estimated or unknown")
	root.PersistentPostRunE = func(*cobra.Command, []string) error { return g.checkStrict() }
	root.PersistentPreRunE = func(*cobra.Command, []string) error { return g.validate() }
}

func (g *globalFlags) validate() error {
	switch {
	case g.demo && g.from != "":
		return errors.New("--demo and --from each name a snapshot; give only one")
	case g.kubeletTimeout <= 0:
		return errors.New("--kubelet-timeout must be above zero, such as 5s")
	}
	return setVerbosity(g.verbosity)
}

// checkStrict relies on every estimate and every unknown coming with a note.
func (g *globalFlags) checkStrict() error {
	if g.strict && g.printer != nil && g.printer.Caveats > 0 {
		return gateError("--strict: some figures are estimated or unknown")
	}
	return nil
}

// origin is a cluster that can be read, or a snapshot that already has been.
type origin struct {
	*globalFlags
	client *cluster.Client
	saved  *snapshot.Snapshot
	// namespace is that of -n, or else the default of the context or snapshot.
	namespace string
}

// open loads the snapshot or the kubeconfig. A replay never touches the kubeconfig.
func (g *globalFlags) open() (*origin, error) {
	o := &origin{globalFlags: g, namespace: *g.connection.Namespace}
	var err error
	switch {
	case g.demo:
		o.saved, err = snapshot.Demo()
	case g.from == "-":
		o.saved, err = snapshot.Decode("standard input", g.streams.In)
	case g.from != "":
		o.saved, err = snapshot.Load(g.from)
	default:
		return o, o.connect()
	}
	if err != nil {
		return nil, err
	}
	o.namespace = cmp.Or(o.namespace, o.saved.Namespace, "default")
	return o, nil
}

func (o *origin) connect() error {
	loader := o.connection.ToRawKubeConfigLoader()
	config, err := loader.ClientConfig()
	// With no configuration at all the loader falls back on a port that no cluster has served for years.
	if raw, _ := loader.RawConfig(); clientcmd.IsEmptyConfig(err) ||
		err == nil && raw.CurrentContext == "" && *o.connection.APIServer == "" && config.Host == "http://localhost:8080" {
		return errors.New("no cluster is configured; set KUBECONFIG or --context, or try --demo")
	}
	if err == nil {
		o.namespace, _, err = loader.Namespace()
	}
	if err == nil {
		config.UserAgent = "kubectl-headroom/" + o.env.build.resolved().Version
		config.Dial = o.env.dial
		o.client, err = cluster.NewClient(config)
	}
	if err != nil {
		return fmt.Errorf("cannot use the kubeconfig: %w; see 'kubectl config get-contexts'", err)
	}
	return nil
}

// read returns a snapshot that holds at least what the request asks for.
func (o *origin) read(ctx context.Context, request cluster.Request) (*snapshot.Snapshot, error) {
	if o.saved != nil {
		return o.saved, nil
	}
	defer o.showProgress()()
	return o.client.Read(ctx, o.complete(request))
}

// complete adds what the global flags say to a request.
func (o *origin) complete(request cluster.Request) cluster.Request {
	request.Source, request.KubeletTimeout, request.Namespace = o.source, o.kubeletTimeout, o.namespace
	return request
}

// label says that an answer is not about the user's cluster as it is now.
func (o *origin) label() string {
	switch {
	case o.demo:
		return "Demo: a recording of a lab cluster, not your cluster."
	case o.saved != nil:
		return "Snapshot taken at " + o.saved.TakenAt.Format(time.RFC3339) + "."
	}
	return ""
}

func newOptionsCommand(g *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "options",
		Short:   "List kubectl's connection flags, which every command takes",
		Example: "  # List the flags\n  kubectl headroom options",
		Hidden:  true,
		Args:    atMost(0, "no arguments"),
		RunE: func(*cobra.Command, []string) error {
			flags := pflag.NewFlagSet("", pflag.ContinueOnError)
			genericclioptions.NewConfigFlags(false).AddFlags(flags)
			_, err := io.WriteString(g.streams.Out, flags.FlagUsagesWrapped(100))
			return err
		},
	}
}
