package cmd

import (
	"github.com/spf13/cobra"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/render"
)

// outputFlags say how an answer is printed.
type outputFlags struct {
	format    string
	noHeaders bool
	labels    []string
}

func (f *outputFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.format, "output", "o", "", "The `format`: wide, json, yaml, name, csv, prometheus, jsonpath=, go-template= or custom-columns=")
	flags.BoolVar(&f.noHeaders, "no-headers", false, "Print rows only")
	completeFlag(command, "output", words(render.Formats()...))
}

func (f *outputFlags) registerLabelColumns(command *cobra.Command) {
	command.Flags().StringSliceVarP(&f.labels, "label-columns", "L", nil, "Add a column for each of these `labels`")
}

func (f *outputFlags) toPrinter(g *globalFlags) (*render.Printer, error) {
	format, err := render.ParseFormat(f.format)
	g.printer = &render.Printer{
		Out: g.streams.Out, OutScreen: g.env.screenOf(g.streams.Out),
		Err: g.streams.ErrOut, ErrScreen: g.env.screenOf(g.streams.ErrOut),
		Format: format, NoHeaders: f.noHeaders, Labels: f.labels,
	}
	return g.printer, err
}

// prepare gets ready to answer. It checks the format first, as that needs no cluster.
func (f *outputFlags) prepare(g *globalFlags) (*origin, *render.Printer, error) {
	printer, err := f.toPrinter(g)
	if err != nil {
		return nil, nil, err
	}
	from, err := g.open()
	if err != nil {
		return nil, nil, err
	}
	printer.Origin = from.label()
	return from, printer, nil
}
