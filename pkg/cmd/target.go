package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// kinds maps each kind that an argument may name to kubectl's short name for it.
func kinds() map[string]string {
	return map[string]string{
		"Pod": "po", "Node": "no", "Deployment": "deploy", "StatefulSet": "sts", "DaemonSet": "ds", "ReplicaSet": "rs", "Job": "job",
	}
}

// kindOf returns the kind that a word such as deploy, deployments or deployment.apps stands for, or "".
func kindOf(word string) string {
	word, _, _ = strings.Cut(strings.ToLower(word), ".")
	for kind, short := range kinds() {
		if lower := strings.ToLower(kind); slices.Contains([]string{short, lower, lower + "s"}, word) {
			return kind
		}
	}
	return ""
}

func isKind(word, kind string) bool { return strings.EqualFold(kindOf(word), kind) }

// target is what an argument names: a pod, a workload's pods or a node's.
type target struct {
	snapshot.PodQuery
	node string
}

// parseTarget reads NAME, KIND/NAME, or NAMESPACE/NAME as our own tables print it.
func parseTarget(arg string) (target, error) {
	prefix, name, found := strings.Cut(arg, "/")
	if !found {
		prefix, name = "pod", arg
	}
	var t target
	switch kind := kindOf(prefix); kind {
	case "Pod":
		t.Name = name
	case "Node":
		t.node = name
	case "":
		if slices.Contains([]string{"cronjob", "cronjobs", "cj", "svc", "service"}, prefix) {
			return t, fmt.Errorf("%q owns no pods itself; use deploy/, sts/, ds/, rs/ or job/, or select them with -l", arg)
		}
		t.Namespace, t.Name = prefix, name
		if err := validName("namespace", prefix); err != nil {
			return t, err
		}
	default:
		t.Workload = snapshot.Owner{Kind: kind, Name: name}
	}
	return t, validName("pod or workload", name)
}

// resolveTarget turns a command's optional argument into a query. A node's pods come from all
// namespaces unless -n is given.
func resolveTarget(command *cobra.Command, args []string, selector labels.Selector, allNamespaces *bool) (snapshot.PodQuery, string, error) {
	var named target
	if len(args) > 0 {
		var err error
		if named, err = parseTarget(args[0]); err != nil {
			return snapshot.PodQuery{}, "", err
		}
	}
	if named.Name != "" && named.Namespace == "" && *allNamespaces {
		return snapshot.PodQuery{}, "", errors.New("a pod's name is looked up in one namespace; use -n, or NAMESPACE/NAME, in place of -A")
	}
	named.Selector = selector
	*allNamespaces = *allNamespaces || named.node != "" && !command.Flags().Changed("namespace")
	return named.PodQuery, named.node, nil
}

// validName refuses what cannot be one segment of an API path.
func validName(what, name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/%") {
		return fmt.Errorf("%q is not the name of a %s; give a name as 'kubectl get' prints it", name, what)
	}
	return nil
}
