package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// parsedValue is a flag that is parsed as it is set, so that a bad value fails before any request.
type parsedValue struct {
	name, kind, text string
	parse            func(string) error
}

func (v *parsedValue) String() string { return v.text }
func (v *parsedValue) Type() string   { return v.kind }

func (v *parsedValue) Set(text string) error {
	v.text = text
	return v.parse(text)
}

func choose[Choice ~string](text string, choices []Choice) (Choice, error) {
	if !slices.Contains(choices, Choice(text)) {
		return "", errors.New("use one of " + strings.Join(toStrings(choices), ", "))
	}
	return Choice(text), nil
}

func toStrings[Choice ~string](choices []Choice) []string {
	all := make([]string, len(choices))
	for i, choice := range choices {
		all[i] = string(choice)
	}
	return all
}

// choiceFlag adds a flag that takes one of the choices. Its help, its errors and its completion list the choices.
func choiceFlag[Choice ~string](
	command *cobra.Command, flags *pflag.FlagSet, target *Choice, name, usage string, choices ...Choice,
) {
	flags.Var(&parsedValue{text: string(*target), kind: "word", parse: func(text string) (err error) {
		*target, err = choose(text, choices)
		return err
	}}, name, usage+": "+strings.Join(toStrings(choices), ", "))
	completeFlag(command, name, completeWords(toStrings(choices)...))
}

// choicesFlag adds a flag that takes several of the choices. The user can separate them with commas or repeat the flag.
func choicesFlag[Choice ~string](command *cobra.Command, target *[]Choice, name, usage string, choices ...Choice) {
	command.Flags().Var(&parsedValue{kind: "words", parse: func(text string) error {
		for word := range strings.SplitSeq(text, ",") {
			choice, err := choose(strings.TrimSpace(word), choices)
			if err != nil {
				return err
			}
			*target = append(*target, choice)
		}
		return nil
	}}, name, usage+": "+strings.Join(toStrings(choices), ", "))
	completeFlag(command, name, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		lists := toStrings(choices)
		for i := range lists {
			lists[i] = typed[:strings.LastIndex(typed, ",")+1] + lists[i]
		}
		return startingWith(typed, lists), cobra.ShellCompDirectiveNoFileComp
	})
}

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	_ = command.RegisterFlagCompletionFunc(name, complete) // It fails only for a flag that does not exist.
}

func sizeFlag(flags *pflag.FlagSet, target *int64, name, usage string) *parsedValue {
	value := &parsedValue{name: name, kind: "size", parse: func(text string) (err error) {
		*target, err = units.ParseSize(text)
		if err == nil && *target == 0 {
			return errors.New("it must be above zero, such as 1Gi")
		}
		return err
	}}
	flags.Var(value, name, usage)
	return value
}

// levelFlag adds a flag that takes a size or a percentage. The target stays nil if the flag is not given.
func levelFlag(flags *pflag.FlagSet, target **units.Level, name, usage string) *parsedValue {
	value := &parsedValue{name: name, kind: "size|%", parse: func(text string) error {
		level, err := units.ParseLevel(text)
		*target = &level
		return err
	}}
	flags.Var(value, name, usage)
	return value
}

// acceptAllNamespaces accepts and ignores -A, as kubectl get nodes does.
func acceptAllNamespaces(command *cobra.Command) {
	command.Flags().BoolP("all-namespaces", "A", false, "")
	command.Flags().Lookup("all-namespaces").Hidden = true
}

func countFlag(flags *pflag.FlagSet, target *int, name, usage string) {
	flags.Var(&parsedValue{kind: "N", parse: func(text string) (err error) {
		*target, err = strconv.Atoi(text)
		if err != nil || *target < 1 || *target > 1_000_000 {
			return errors.New("it must be a whole number from 1 to 1000000")
		}
		return nil
	}}, name, usage)
}

func selectorFlag(flags *pflag.FlagSet, target *labels.Selector, what string) {
	flags.VarP(&parsedValue{kind: "selector", parse: func(text string) (err error) {
		*target, err = labels.Parse(text)
		if err != nil {
			return fmt.Errorf("%w; write it as key=value or 'key in (a,b)'", err)
		}
		return nil
	}}, "selector", "l", "Select the "+what+" by their labels")
}

// refuseFlags returns an error if one of the named flags was given, so that no flag is silently ignored.
func refuseFlags(command *cobra.Command, reason string, names ...string) error {
	for _, name := range names {
		if command.Flags().Changed(name) {
			return fmt.Errorf("--%s %s", name, reason)
		}
	}
	return nil
}

func anyChanged(flags *pflag.FlagSet) (isChanged bool) {
	flags.VisitAll(func(flag *pflag.Flag) { isChanged = isChanged || flag.Changed })
	return isChanged
}
