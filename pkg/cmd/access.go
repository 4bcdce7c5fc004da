package cmd

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"

	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// contextName names the cluster that is read. A context whose server is overridden does not.
func contextName(flags *genericclioptions.ConfigFlags) string {
	if *flags.APIServer != "" || *flags.ClusterName != "" {
		return ""
	}
	return contextInUse(flags)
}

func contextInUse(flags *genericclioptions.ConfigFlags) string {
	config, _ := flags.ToRawKubeConfigLoader().RawConfig() // An unreadable one is reported on connecting.
	return cmp.Or(*flags.Context, config.CurrentContext)
}

// accessOf returns what another command needs to reach the same cluster as the same user, less any secret.
func accessOf(flags *genericclioptions.ConfigFlags) (access snapshot.Access) {
	keep := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				access.Flags = append(access.Flags, name, value)
			}
		}
	}
	keep("--context", *flags.Context)
	keep("--kubeconfig", *flags.KubeConfig)
	keep("--cluster", *flags.ClusterName)
	keep("--server", withoutPassword(*flags.APIServer))
	keep("--tls-server-name", *flags.TLSServerName)
	keep("--certificate-authority", *flags.CAFile)
	keep("--user", *flags.AuthInfoName)
	keep("--client-certificate", *flags.CertFile)
	keep("--client-key", *flags.KeyFile)
	keep("--as", *flags.Impersonate)
	keep("--as-group", *flags.ImpersonateGroup...)
	if *flags.Insecure {
		access.Flags = append(access.Flags, "--insecure-skip-tls-verify")
	}

	if name := contextInUse(flags); *flags.Context == "" && name != "" {
		access.Defaults = []string{"--context", name}
	}
	files := os.Getenv(clientcmd.RecommendedConfigPathEnvVar)
	switch {
	case *flags.KubeConfig != "" || files == "":
	case len(filepath.SplitList(files)) == 1:
		access.Defaults = append(access.Defaults, "--kubeconfig", files)
	default:
		access.Kubeconfigs = files
	}
	return access
}

func withoutPassword(server string) string {
	address, err := url.Parse(server)
	if err != nil || address.User == nil {
		return server
	}
	address.User = nil
	return address.String()
}
