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

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
)

// completionTimeout is as long as anyone waits on TAB.
const completionTimeout = 2 * time.Second

// Args returns the arguments for Run from a whole command line. kubectl completes a plugin's
// words by running kubectl_complete-headroom, so a link of that name to the binary is all it takes.
func Args(commandLine []string) []string {
	if strings.HasPrefix(filepath.Base(commandLine[0]), "kubectl_complete-") {
		return append([]string{cobra.ShellCompRequestCmd}, commandLine[1:]...)
	}
	return commandLine[1:]
}

// completeNames offers the names of nodes, pods or namespaces. It gives up silently when time
// runs out, also on a credential plugin that does not return.
func (g *globalFlags) completeNames(resource string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
		defer cancel()
		resource, namespace := resource, ""
		word, _, found := strings.Cut(typed, "/")
		prefix := typed[:strings.Index(typed, "/")+1]
		if kind := kindOf(word); found && kind != "" {
			resource = strings.ToLower(kind) + "s"
		} else if found {
			namespace = word
		}
		answer := make(chan []string, 1)
		go func() { answer <- g.names(ctx, namespace, resource) }()
		select {
		case names := <-answer:
			for i := range names {
				names[i] = prefix + names[i]
			}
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

func (g *globalFlags) names(ctx context.Context, namespace, resource string) (names []string) {
	if g.from == "-" || !slices.Contains([]string{"nodes", "pods", "namespaces"}, resource) {
		return nil
	}
	from, err := g.open()
	if err != nil {
		return nil
	}
	if namespace = cmp.Or(namespace, from.namespace); resource != "pods" {
		namespace = ""
	}
	if from.saved == nil {
		names, _ = from.client.Names(ctx, namespace, resource)
		return names
	}
	for _, node := range from.saved.Nodes {
		if resource == "nodes" {
			names = append(names, node.Name)
		}
	}
	for _, pod := range from.saved.Pods {
		if resource == "namespaces" {
			names = append(names, pod.Namespace)
		} else if resource == "pods" && pod.Namespace == namespace {
			names = append(names, pod.Name)
		}
	}
	return names
}

func (g *globalFlags) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	config, _ := g.connection.ToRawKubeConfigLoader().RawConfig() // An unreadable one offers nothing.
	return startingWith(typed, slices.Collect(maps.Keys(config.Contexts))), cobra.ShellCompDirectiveNoFileComp
}

func startingWith(typed string, words []string) []string {
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, typed) || word != render.Plain(word) })
	slices.Sort(words)
	return slices.Compact(words)
}

// words completes from a fixed list.
func words(all ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		matches, directive := startingWith(typed, slices.Clone(all)), cobra.ShellCompDirectiveNoFileComp
		if len(matches) == 1 && strings.HasSuffix(matches[0], "=") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return matches, directive
	}
}
