package cmd

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"
)

// Build identifies a binary. Fields that are left empty are taken from what the Go toolchain recorded.
type Build struct {
	Version, Commit string
}

func (b Build) resolved() Build {
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(b.Version, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.Commit = cmp.Or(b.Commit, setting.Value)
			}
		}
	}
	// `go install module@version` records no commit, but a pseudo-version ends in one.
	revision, _ := module.PseudoVersionRev(b.Version)
	return Build{Version: cmp.Or(b.Version, "unknown"), Commit: cmp.Or(b.Commit, revision, "unknown")}
}

func (b Build) String() string {
	b = b.resolved()
	return fmt.Sprintf("kubectl headroom %s (commit %.12s, %s, %s/%s)",
		b.Version, b.Commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func newVersionCommand(build Build) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and commit",
		Example: "  # Print the version\n  kubectl headroom version",
		Args:    atMost(0, "no arguments"),
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(command.OutOrStdout(), build)
			return err
		},
	}
}
