package cmd

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/message"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// contextName returns the kubeconfig context, or "" if --server or --cluster overrides the cluster of that context.
func contextName(flags *genericclioptions.ConfigFlags) string {
	if *flags.APIServer != "" || *flags.ClusterName != "" {
		return ""
	}
	return contextInUse(flags)
}

func contextInUse(flags *genericclioptions.ConfigFlags) string {
	config, _ := flags.ToRawKubeConfigLoader().RawConfig() // A kubeconfig error is reported later, on connecting.
	return cmp.Or(*flags.Context, config.CurrentContext)
}

// getContextsCommand returns the kubectl command that lists the contexts. It omits the other connection flags, because one of them
// probably caused the error.
func getContextsCommand(flags *genericclioptions.ConfigFlags) string {
	args := []string{"config", "get-contexts"}
	if *flags.KubeConfig != "" {
		args = append(args, "--kubeconfig", absolute(*flags.KubeConfig))
	}
	return message.Target{}.ReadCommand(args...)
}

// accessOf returns the flags that a printed command needs to reach the same cluster as the same user. It omits secrets.
func accessOf(flags *genericclioptions.ConfigFlags) (access snapshot.Access) {
	keep := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				access.Flags = append(access.Flags, name, value)
			}
		}
	}
	keep("--context", *flags.Context)
	keep("--kubeconfig", absolute(*flags.KubeConfig))
	keep("--cluster", *flags.ClusterName)
	keep("--server", withoutPassword(*flags.APIServer))
	keep("--tls-server-name", *flags.TLSServerName)
	keep("--certificate-authority", absolute(*flags.CAFile))
	keep("--user", *flags.AuthInfoName)
	keep("--client-certificate", absolute(*flags.CertFile))
	keep("--client-key", absolute(*flags.KeyFile))
	keep("--as", *flags.Impersonate)
	keep("--as-uid", *flags.ImpersonateUID)
	keep("--as-group", *flags.ImpersonateGroup...)
	keep("--as-user-extra", *flags.ImpersonateUserExtra...)
	if *flags.Insecure {
		access.Flags = append(access.Flags, "--insecure-skip-tls-verify")
	}

	if name := contextInUse(flags); *flags.Context == "" && name != "" {
		access.Defaults = []string{"--context", name}
	}
	files := filepath.SplitList(os.Getenv(clientcmd.RecommendedConfigPathEnvVar))
	for i := range files {
		files[i] = absolute(files[i])
	}
	switch {
	case *flags.KubeConfig != "" || len(files) == 0:
	case len(files) == 1:
		access.Defaults = append(access.Defaults, "--kubeconfig", files[0])
	default:
		access.Kubeconfigs = strings.Join(files, string(filepath.ListSeparator))
	}
	return access
}

// absolute makes a path absolute, so that a printed command uses the same file when it is run in another directory.
func absolute(path string) string {
	full, err := filepath.Abs(path)
	if path == "" || err != nil {
		return path
	}
	return full
}

// withoutPassword removes the user and password from a server's address, which need not have a scheme.
func withoutPassword(server string) string { return urlLogin.ReplaceAllString(server, "$1") }

var urlLogin = regexp.MustCompile(`^(\w+://)?[^/]*@`)
