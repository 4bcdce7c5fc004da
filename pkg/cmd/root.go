// Package cmd is the command line of kubectl headroom. Each command turns its flags into
// a query for the engine, and the engine's result into output and an exit code.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // Kubeconfigs may name an auth provider.

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/coverage"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/tui"
)

// The exit statuses.
const (
	// ExitOK means that the command gave an answer, which may be partial.
	ExitOK = 0
	// ExitError means that there was no answer.
	ExitError = 1
	// ExitGate means that the command gave an answer, and a CI check such as --fail-below or --strict failed.
	ExitGate = 2
	// ExitInterrupted is what a shell reports for Ctrl-C.
	ExitInterrupted = 130
)

// Run runs the command line and returns the exit status. args does not include the program's name.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams, build Build) int {
	return run(ctx, args, environment{streams: streams, build: build, screenOf: realScreen})
}

func run(ctx context.Context, args []string, env environment) int {
	streams := env.streams
	root := newRoot(env)
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	err := root.ExecuteContext(ctx)
	failed, isFailedCheck := errors.AsType[coverage.FailedError](err)
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return ExitOK
	case ctx.Err() != nil, errors.Is(err, tui.ErrInterrupted):
		return ExitInterrupted
	case isFailedCheck:
		render.Fail(streams.ErrOut, env.screenOf(streams.ErrOut), failed.Error())
		return ExitGate
	}
	render.Fail(streams.ErrOut, env.screenOf(streams.ErrOut), errorLine(err))
	return ExitError
}

// lineBreak matches a line break or tab and the spaces around it. Other repeated spaces are kept, because they may be part of a quoted
// argument in a suggested command.
var lineBreak = regexp.MustCompile(`\s*[\t\n\r]\s*`)

func errorLine(err error) string {
	return "error: " + lineBreak.ReplaceAllString(strings.TrimSpace(err.Error()), " ")
}

func newRoot(env environment) *cobra.Command {
	streams, build := env.streams, env.build
	global := newGlobalFlags(env)

	// Without a subcommand, the root command runs `nodes`.
	root := newNodesCommand(global)
	root.Use = "headroom"
	root.Aliases = nil
	root.ValidArgsFunction = nil
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl headroom"}
	root.Long = `Shows how far each node is from evicting pods, which pods are evicted first, and
why. With no command, it runs "nodes". It only reads from the cluster.`
	root.Example = `  # Show how far each node is from evicting pods
  kubectl headroom

  # Show one pod's risk of eviction, and what to change
  kubectl headroom pod api-7d9c6b5f48-x2x4q -n shop

  # Try it without a cluster
  kubectl headroom --demo`
	root.Args = noSuchCommand
	root.SuggestionsMinimumDistance = 2
	root.SilenceErrors, root.SilenceUsage = true, true
	root.CompletionOptions.DisableDefaultCmd = true
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})

	global.register(root)
	root.AddCommand(
		newNodesCommand(global),
		newPodsCommand(global),
		newPodCommand(global),
		newWhyCommand(global),
		newCheckCommand(global),
		newPlanCommand(global),
		newFitCommand(global),
		newOutageCommand(global),
		newSizeCommand(global),
		newSnapshotCommand(global),
		newVersionCommand(build),
		newOptionsCommand(streams.Out),
	)
	root.Version = build.String()
	root.Flags().Bool("version", false, "Print the version") // Declared here, or cobra would give it -v.
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetUsageTemplate(usageTemplate)
	return root
}

func noSuchCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if suggestions := root.SuggestionsFor(args[0]); len(suggestions) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], suggestions[0])
	}
	return fmt.Errorf("unknown command %q; for one node or pod use 'nodes NAME' or 'pod NAME', or see 'kubectl headroom --help'",
		args[0])
}

// atMost rejects more than n arguments. The error uses what to describe the arguments that the command accepts.
func atMost(n int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) > n {
			return fmt.Errorf("%s takes %s, but got %q; see '%s --help'", command.Name(), what, args, command.CommandPath())
		}
		return nil
	}
}

const usageTemplate = `Usage:
  {{.UseLine}}{{if .HasAvailableSubCommands}}
  {{.CommandPath}} COMMAND [flags]{{end}}{{if .Aliases}}

Aliases:
  {{.NameAndAliases}}{{end}}{{if .HasExample}}

Examples:
{{.Example}}{{end}}{{if .HasAvailableSubCommands}}

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name 9}} {{.Short}}{{end}}{{end}}{{end}}{{if .HasAvailableLocalFlags}}

Flags:
{{.LocalFlags.FlagUsagesWrapped 80 | trimTrailingWhitespaces}}{{end}}{{if .HasAvailableInheritedFlags}}

Global flags:
{{.InheritedFlags.FlagUsagesWrapped 80 | trimTrailingWhitespaces}}{{end}}

"kubectl headroom options" lists the connection flags of kubectl and Prometheus.
`
