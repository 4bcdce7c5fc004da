package cmd

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

// outputFlags say how an answer is printed.
type outputFlags struct {
	format    string
	noHeaders bool
	labels    []string
	// allowsPatch is true for plan, the only command that supports -o patch.
	allowsPatch bool
}

func (f *outputFlags) register(command *cobra.Command) {
	flags := command.Flags()
	usage := "The `format`: wide, json, yaml, name, csv, prometheus, jsonpath=, go-template= or custom-columns="
	formats := render.Formats()
	if f.allowsPatch {
		usage = strings.Replace(usage, "prometheus", render.PatchFormat, 1)
		formats[slices.Index(formats, "prometheus")] = render.PatchFormat
	}
	flags.StringVarP(&f.format, "output", "o", "", usage)
	flags.BoolVar(&f.noHeaders, "no-headers", false, "Print rows only")
	completeFlag(command, "output", completeWords(formats...))
}

func (f *outputFlags) registerLabelColumns(command *cobra.Command) {
	command.Flags().StringSliceVarP(&f.labels, "label-columns", "L", nil, "Add a column for each of these `labels`")
}

func (f *outputFlags) toPrinter(g *globalFlags) (*render.Printer, error) {
	if f.format == render.PatchFormat && !f.allowsPatch {
		return nil, errors.New("-o patch is for 'kubectl headroom plan'; use -o json here")
	}
	format, err := render.ParseFormat(f.format)
	if err != nil {
		return nil, err
	}
	streams := g.env.streams
	return &render.Printer{
		Out:       streams.Out,
		OutScreen: g.env.screenOf(streams.Out),
		Err:       streams.ErrOut,
		ErrScreen: g.env.screenOf(streams.ErrOut),
		Format:    format,
		NoHeaders: f.noHeaders,
		Labels:    f.labels,
	}, nil
}
