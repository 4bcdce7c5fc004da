package cmd

import (
	"errors"
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/shortname"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/prometheus"
)

// The defaults of --kubelet-timeout. Kubernetes' own tests allow the Summary API 10s to respond on Windows.
const (
	linuxKubeletTimeout   = 5 * time.Second
	windowsKubeletTimeout = 15 * time.Second
)

// globalFlags are the flags that every command accepts.
type globalFlags struct {
	env        environment
	connection *genericclioptions.ConfigFlags

	prometheus prometheusFlags
	observe    observeFlag
	// toSource opens the source on its first call only, because standard input cannot be read twice.
	toSource func() (source.Source, error)

	from           string
	demo           bool
	usage          snapshot.Source
	kubeletTimeout source.KubeletTimeout
	verbosity      int
	strict         bool
}

func newGlobalFlags(env environment) *globalFlags {
	g := &globalFlags{env: env, connection: genericclioptions.NewConfigFlags(true), usage: snapshot.Auto}
	g.toSource = sync.OnceValues(g.openSource)
	return g
}

func (g *globalFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	g.connection.AddFlags(flags)
	flags.VisitAll(func(f *pflag.Flag) { f.Hidden = f.Name != "namespace" && f.Name != "context" })
	flags.Lookup("namespace").Usage = "The namespace of the pods"
	flags.Lookup("context").Usage = "The kubeconfig context to use"

	flags.StringVar(&g.from, "from", "",
		"Read this `file` or folder instead of a cluster: a snapshot, kubectl's YAML or JSON, a cluster-info dump or a support bundle")
	flags.BoolVar(&g.demo, "demo", false, "Read a built-in recording of a cluster")
	choiceFlag(root, flags, &g.usage, "source", "The source of the usage metrics", nodeview.Sources()...)
	g.prometheus.register(root)
	flags.DurationVar(&g.kubeletTimeout.Linux, "kubelet-timeout", linuxKubeletTimeout,
		"How long to wait for each kubelet. On Windows nodes the default is "+windowsKubeletTimeout.String())
	flags.IntVarP(&g.verbosity, "v", "v", 0, "The log `level`. Level 6 shows each request")
	flags.BoolVar(&g.strict, "strict", false, "Exit with 2 when any value is estimated or unknown")

	completeFlag(root, "namespace", g.completeNames(source.Namespaces))
	completeFlag(root, "context", g.completeContexts)
	_ = root.MarkPersistentFlagFilename("from", "json", "gz", "yaml", "yml", "tgz", "tar", "txt") // Both flags exist.
	_ = root.MarkPersistentFlagFilename("kubeconfig")
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		g.kubeletTimeout.Windows = windowsKubeletTimeout
		if flags.Changed("kubelet-timeout") {
			g.kubeletTimeout.Windows = g.kubeletTimeout.Linux
		}
		if err := g.validate(); err != nil {
			return err
		}
		return setVerbosity(g.verbosity)
	}
}

func (g *globalFlags) validate() error {
	switch {
	case g.demo && g.from != "":
		return errors.New("--demo and --from cannot be used together; leave out one of them")
	case shortname.IsShortened(*g.connection.Namespace):
		return errors.New("-n needs the whole name of a namespace; add -o wide to see it, or name the pod as NAMESPACE/NAME")
	case g.kubeletTimeout.Linux <= 0:
		return errors.New("--kubelet-timeout must be above zero, such as 5s")
	case g.demo || g.from != "":
		return g.prometheus.checkOffline()
	}
	return nil
}

// openSource loads the snapshot or the kubeconfig.
func (g *globalFlags) openSource() (source.Source, error) {
	switch {
	case g.demo:
		return source.Demo(*g.connection.Namespace)
	case g.from != "":
		return source.File(g.from, g.env.streams.In, *g.connection.Namespace)
	}
	address, err := g.prometheus.toAddress(g.usage)
	if err != nil {
		return nil, err
	}
	access := accessOf(g.connection)
	access.PrometheusFlags = g.prometheus.flagsToRepeat(address)
	access.HasPrometheus = address != nil
	return source.Live(source.Connection{
		Kubeconfig:     g.connection.ToRawKubeConfigLoader(),
		Server:         *g.connection.APIServer,
		ListContexts:   getContextsCommand(g.connection),
		Cluster:        contextName(g.connection),
		Access:         access,
		UserAgent:      "kubectl-headroom/" + g.env.build.resolved().Version,
		Dial:           g.env.dial,
		Usage:          g.usage,
		KubeletTimeout: g.kubeletTimeout,
		Prometheus:     address,
		At:             g.prometheus.at,
		Zone:           time.Local,
	})
}

func newOptionsCommand(out io.Writer) *cobra.Command {
	return &cobra.Command{
		Use:     "options",
		Short:   "List the connection flags of kubectl and Prometheus, which every command takes",
		Example: "  # List the flags\n  kubectl headroom options",
		Hidden:  true,
		Args:    atMost(0, "no arguments"),
		RunE: func(*cobra.Command, []string) error {
			flags := pflag.NewFlagSet("", pflag.ContinueOnError)
			genericclioptions.NewConfigFlags(false).AddFlags(flags)
			flags.AddFlagSet(prometheusConnectionFlags(&prometheus.Settings{}))
			_, err := io.WriteString(out, flags.FlagUsagesWrapped(80))
			return err
		},
	}
}
