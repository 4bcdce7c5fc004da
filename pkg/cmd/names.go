package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/lookup"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/shortname"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

type runFunc = func(*cobra.Command, []string) error

// withNameExpansion lets a command accept a prefix of a name, or a name that a table has shortened. The command first runs with the name
// as typed, so an exact name needs no extra request and always wins over a prefix match. A CI check requires the exact name, because it
// could otherwise pass for the wrong object.
func (g *globalFlags) withNameExpansion(run runFunc) runFunc {
	return func(command *cobra.Command, args []string) error {
		args = withoutEstimateMarks(args)
		for {
			err := g.checkFullNamespace(command.Context(), args)
			if err == nil {
				err = run(command, args)
			}
			short, isShort := errors.AsType[lookup.Abbreviation](err)
			if !isShort {
				return err
			}
			if flag := g.ciCheckFlag(command); flag != "" {
				return fmt.Errorf("%w With --%s, a name must be exact", short, flag)
			}
			expanded := expandName(args, short)
			if slices.Equal(expanded, args) {
				return err
			}
			if !shortname.IsShortened(short.Typed) {
				fmt.Fprintln(command.ErrOrStderr(), render.Plain("Using "+short.Whole+"."))
			}
			args = expanded
		}
	}
}

// ciCheckFlag returns the name of a flag that asks for a CI check, or "" if none was given.
func (g *globalFlags) ciCheckFlag(command *cobra.Command) string {
	for _, name := range []string{"fail-below", "fail-on"} {
		if command.Flags().Changed(name) {
			return name
		}
	}
	if g.strict {
		return "strict"
	}
	return ""
}

// withoutEstimateMarks removes the leading ~ from names that were copied from a table.
func withoutEstimateMarks(args []string) (names []string) {
	for _, arg := range args {
		names = append(names, cmp.Or(strings.TrimPrefix(arg, "~"), arg))
	}
	return names
}

// expandName replaces an abbreviation with the full name in each argument. It tries the part after the last slash, and then the namespace
// before the first slash.
func expandName(args []string, short lookup.Abbreviation) (expanded []string) {
	for _, arg := range args {
		parts := strings.Split(arg, "/")
		if last := len(parts) - 1; parts[last] == short.Typed {
			parts[last] = short.Whole
		} else if parts[0] == short.Typed {
			parts[0] = short.Whole
		}
		expanded = append(expanded, strings.Join(parts, "/"))
	}
	return expanded
}

func (g *globalFlags) checkFullNamespace(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return nil
	}
	namespace, _, found := strings.Cut(args[0], "/")
	if !found || !shortname.IsShortened(namespace) || namespace == ".." {
		return nil
	}
	from, err := g.toSource()
	if err != nil {
		return err
	}
	names, err := from.Names(ctx, source.Namespaces, "")
	if err != nil {
		return fmt.Errorf("cannot tell which namespace %q is (%w); give its whole name", namespace, err)
	}
	return cmp.Or(lookup.Abbreviates("namespace", namespace, names), fmt.Errorf("no namespace matches %q; give its whole name", namespace))
}
