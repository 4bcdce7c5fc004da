package cmd

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

// completionTimeout limits how long the shell waits after the user presses TAB.
const completionTimeout = 2 * time.Second

// Args returns the arguments for Run from the full command line. kubectl runs kubectl_complete-headroom to complete the plugin's
// arguments. Args detects that name, so a symlink to this binary is enough to enable completion.
func Args(commandLine []string) []string {
	if strings.HasPrefix(filepath.Base(commandLine[0]), "kubectl_complete-") {
		return append([]string{cobra.ShellCompRequestCmd}, commandLine[1:]...)
	}
	return commandLine[1:]
}

// completeNames completes the names of nodes, pods or namespaces. After completionTimeout it returns no names and no error, even if a
// credential plugin is still running.
func (g *globalFlags) completeNames(defaultKind source.Kind) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
		defer cancel()
		found := make(chan []string, 1)
		go func() { found <- g.names(ctx, defaultKind, typed) }()
		select {
		case names := <-found:
			return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
		case <-ctx.Done():
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
	}
}

// firstArgument completes only the first argument of a command.
func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(command, args, typed)
	}
}

// names lists the names that could follow what was typed, which may start with KIND/ or NAMESPACE/.
func (g *globalFlags) names(ctx context.Context, kind source.Kind, typed string) []string {
	var prefix, namespace string
	if word, _, found := strings.Cut(typed, "/"); found {
		prefix = word + "/"
		switch kindOf(word) {
		case "":
			namespace = word
		case "Node":
			kind = source.Nodes
		case "Pod":
			kind = source.Pods
		default:
			return nil
		}
	}
	if g.from == "-" {
		return nil
	}
	from, err := g.toSource()
	if err != nil {
		return nil
	}
	names, _ := from.Names(ctx, kind, cmp.Or(namespace, from.Namespace())) // After an error there are no completions.
	for i := range names {
		names[i] = prefix + names[i]
	}
	return names
}

func (g *globalFlags) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	config, _ := g.connection.ToRawKubeConfigLoader().RawConfig() // After an error there are no completions.
	return startingWith(typed, slices.Collect(maps.Keys(config.Contexts))), cobra.ShellCompDirectiveNoFileComp
}

func startingWith(typed string, words []string) []string {
	words = slices.DeleteFunc(words, func(word string) bool {
		return !strings.HasPrefix(word, typed) || word != render.Plain(word)
	})
	slices.Sort(words)
	return slices.Compact(words)
}

// completeWords completes from a fixed list.
func completeWords(all ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		matches := startingWith(typed, slices.Clone(all))
		directive := cobra.ShellCompDirectiveNoFileComp
		if len(matches) == 1 && strings.HasSuffix(matches[0], "=") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return matches, directive
	}
}
