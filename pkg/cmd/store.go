package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/analysis/nodeview"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kube/eviction"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/prometheus"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// The environment's part in choosing a store.
const (
	storeVariable = "HEADROOM_PROMETHEUS"
	tokenVariable = "HEADROOM_PROMETHEUS_TOKEN"
)

// storeFlags say which store to ask, and about when. They are plain strings, as pflag would quote a bad value, secret and all.
type storeFlags struct {
	settings prometheus.Settings
	// at and since are zero unless given.
	at    units.Moment
	since time.Duration
}

func (f *storeFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&f.settings.Where, "prometheus", "",
		"Ask this `store` too: a URL, NAMESPACE/SERVICE[:PORT], or auto to find one; or set "+storeVariable)
	details := storeDetails(&f.settings)
	details.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	flags.AddFlagSet(details)
	completeFlag(root, "prometheus", words(prometheus.Auto))
	_ = root.MarkPersistentFlagFilename("prometheus-ca") // Both flags exist.
	_ = root.MarkPersistentFlagFilename("prometheus-token-file")
}

// storeDetails are listed by the options command.
func storeDetails(settings *prometheus.Settings) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringVar(&settings.CAFile, "prometheus-ca", "", "Trust the certificates in this `file` for the URL of --prometheus")
	flags.StringArrayVar(&settings.Headers, "prometheus-header", nil, "Send this `header` to the store, as 'NAME: VALUE'")
	flags.StringVar(&settings.TokenFile, "prometheus-token-file", "",
		"Send the bearer token in this `file` to the URL of --prometheus; or set "+tokenVariable)
	flags.StringArrayVar(&settings.Labels, "prometheus-label", nil, "In a store of several clusters, this one's `label`, as NAME=VALUE")
	return flags
}

func (f *storeFlags) registerAt(command *cobra.Command) {
	command.Flags().Var(&parsedValue{kind: "time", parse: func(text string) (err error) {
		f.at, err = units.ParseMoment(text, time.Local)
		return err
	}}, "at", "Answer for this past moment, from Prometheus: 03:12, '2026-12-24 03:12', RFC 3339, or 2h for that long ago")
}

func (f *storeFlags) registerSince(command *cobra.Command, usage string) {
	command.Flags().Var(&parsedValue{kind: "duration", parse: func(text string) (err error) {
		f.since, err = units.ParseDuration(text)
		if err == nil && f.since < time.Minute {
			return errors.New("it must be a minute or more, such as 12h or 7d")
		}
		return err
	}}, "since", usage)
}

// checkSince refuses the flags that --since leaves nothing to do.
func (f *storeFlags) checkSince(command *cobra.Command, viewing nodeview.Options, idle ...string) error {
	switch {
	case f.since == 0:
		return nil
	case viewing.Resource != eviction.Memory:
		return errors.New("--since is about memory; leave out --resource")
	}
	return refuseFlags(command, "does not go with --since; give only one", idle...)
}

// implying names the flag that needs a store, or returns "".
func (f *storeFlags) implying(usage snapshot.Source) string {
	switch {
	case f.at != nil:
		return "--at"
	case f.since != 0:
		return "--since"
	case usage == snapshot.Prometheus:
		return "--source prometheus"
	}
	return ""
}

// toAddress returns nil when no store is to be asked.
func (f *storeFlags) toAddress(usage snapshot.Source) (*prometheus.Address, error) {
	if f.at != nil && !usage.Allows(snapshot.Prometheus) {
		return nil, errors.New("--at answers from Prometheus; leave out --source")
	}
	settings := f.settings
	settings.Where = cmp.Or(settings.Where, os.Getenv(storeVariable))
	settings.Token = os.Getenv(tokenVariable)
	if settings.Where == "" && f.implying(usage) != "" {
		settings.Where = prometheus.Auto
	}
	detailed := settings.CAFile != "" || settings.TokenFile != "" || settings.Headers != nil || settings.Labels != nil
	switch {
	case settings.Where == "" && detailed:
		return nil, errors.New("the --prometheus-* flags need a store; add --prometheus")
	case settings.Where == "":
		return nil, nil
	}
	address, err := prometheus.ParseAddress(settings)
	if err != nil && f.settings.Where == "" && settings.Where != prometheus.Auto {
		return nil, fmt.Errorf("%w (it is from %s)", err, storeVariable)
	}
	return &address, err
}

// checkReplay lets --source prometheus pass, as a snapshot may hold a store's samples.
func (f *storeFlags) checkReplay() error {
	if flag := f.implying(snapshot.Auto); flag != "" {
		return errors.New("a snapshot holds one moment, and " + flag + " needs a cluster with a Prometheus; leave out one of them")
	}
	if f.settings.Where != "" {
		return errors.New("a snapshot is answered from itself alone; leave out --prometheus")
	}
	return nil
}

// repeated returns what another command needs to ask the same store, less the headers, which may be secret.
func (f *storeFlags) repeated(address *prometheus.Address) (flags []string) {
	if f.settings.Where != "" {
		flags = []string{"--prometheus", address.String()}
	}
	if f.settings.CAFile != "" {
		flags = append(flags, "--prometheus-ca", absolute(f.settings.CAFile))
	}
	if f.settings.TokenFile != "" {
		flags = append(flags, "--prometheus-token-file", absolute(f.settings.TokenFile))
	}
	for _, label := range f.settings.Labels {
		flags = append(flags, "--prometheus-label", label)
	}
	return flags
}
