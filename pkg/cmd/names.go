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

// spellingOut lets a command take a prefix of a name, or its shortened form. It first runs with the name
// as it was typed, so that a whole name costs no request and is never taken for another's prefix.
// A CI check needs the whole name, or it could pass for an object that was not meant.
func (g *globalFlags) spellingOut(run runFunc) runFunc {
	return func(command *cobra.Command, args []string) error {
		args = withoutEstimateMarks(args)
		for {
			err := g.checkNamespaceIsWhole(command.Context(), args)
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
			whole := spelledOut(args, short)
			if slices.Equal(whole, args) {
				return err
			}
			if !shortname.IsShortened(short.Typed) {
				fmt.Fprintln(command.ErrOrStderr(), render.Plain("Taking "+short.Typed+" for "+short.Whole+"."))
			}
			args = whole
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

// withoutEstimateMarks is for a name that was copied from a table with the ~ before it.
func withoutEstimateMarks(args []string) (names []string) {
	for _, arg := range args {
		names = append(names, cmp.Or(strings.TrimPrefix(arg, "~"), arg))
	}
	return names
}

// spelledOut replaces a name, which is the whole or the end of an argument, or else the namespace before it.
func spelledOut(args []string, short lookup.Abbreviation) (whole []string) {
	for _, arg := range args {
		parts := strings.Split(arg, "/")
		if last := len(parts) - 1; parts[last] == short.Typed {
			parts[last] = short.Whole
		} else if parts[0] == short.Typed {
			parts[0] = short.Whole
		}
		whole = append(whole, strings.Join(parts, "/"))
	}
	return whole
}

func (g *globalFlags) checkNamespaceIsWhole(ctx context.Context, args []string) error {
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
	return cmp.Or(lookup.Abbreviates("namespace", namespace, names), fmt.Errorf("no namespace is like %q; give its whole name", namespace))
}
