package cmd

import (
	"cmp"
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
		"Pod": "po", "Node": "no",
		"Deployment": "deploy", "StatefulSet": "sts", "DaemonSet": "ds", "ReplicaSet": "rs", "Job": "job", "CronJob": "cj",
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

// target is what an argument selects: one pod, the pods of a workload, or the pods on a node.
type target struct {
	pods          snapshot.PodQuery
	node          string
	allNamespaces bool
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
		t.pods.Name = name
	case "Node":
		t.node = name
	case "":
		if slices.Contains([]string{"svc", "service"}, prefix) {
			return t, fmt.Errorf("%q owns no pods; name a workload, such as deploy/NAME, or select the pods with -l", arg)
		}
		t.pods = snapshot.PodQuery{Namespace: prefix, Name: name}
		if err := validName("namespace", prefix); err != nil {
			return t, err
		}
	default:
		t.pods.Workload = snapshot.Owner{Kind: kind, Name: name}
	}
	return t, validName("pod or workload", name)
}

// parseNode reads NAME or node/NAME.
func parseNode(arg string) (string, error) {
	name := arg
	if kind, after, found := strings.Cut(arg, "/"); found && kindOf(kind) == "Node" {
		name = after
	}
	return name, validName("node", name)
}

// targetFlags are -l and -A, which select pods together with the command's optional argument.
type targetFlags struct {
	selector      labels.Selector
	allNamespaces bool
}

// toTarget combines the argument with the flags. For a node, it selects the pods of all namespaces unless -n is given.
func (f *targetFlags) toTarget(command *cobra.Command, args []string) (named target, err error) {
	if len(args) > 0 {
		named, err = parseTarget(args[0])
		if err != nil {
			return target{}, err
		}
	}
	if named.pods.Name != "" && named.pods.Namespace == "" && f.allNamespaces {
		return target{}, errors.New("a pod's name is looked up in one namespace; use -n, or NAMESPACE/NAME, in place of -A")
	}
	named.pods.Selector = f.selector
	named.allNamespaces = f.allNamespaces || named.node != "" && !command.Flags().Changed("namespace")
	return named, nil
}

// podsIn returns the query for the target's pods. The given namespace is the default, for a target that names none and is not for all
// namespaces.
func (t target) podsIn(namespace string) snapshot.PodQuery {
	pods := t.pods
	if !t.allNamespaces {
		pods.Namespace = cmp.Or(pods.Namespace, namespace)
	}
	return pods
}

// validName rejects a name that is not valid as one segment of an API path.
func validName(what, name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/%") {
		return fmt.Errorf("%q is not the name of a %s; give a name as 'kubectl get' prints it", name, what)
	}
	return nil
}
