package admission

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	securityapi "k8s.io/pod-security-admission/api"
	securitypolicy "k8s.io/pod-security-admission/policy"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// checkServiceAccount mirrors the ServiceAccount admission plugin. Every namespace gets the default one.
func checkServiceAccount(namespace, name string, snap *snapshot.Snapshot) (refusal string) {
	if name == "" || !snap.Has(snapshot.ReadServiceAccounts) {
		return ""
	}
	accounts := snap.Policies.ServiceAccounts
	// A list without any default account is not that of a whole cluster.
	whole := slices.ContainsFunc(accounts, func(account snapshot.ServiceAccount) bool { return account.Name == "default" })
	if !whole || slices.Contains(accounts, snapshot.ServiceAccount{Namespace: namespace, Name: name}) {
		return ""
	}
	return fmt.Sprintf("ServiceAccount %s does not exist", name)
}

// checkPodSecurity mirrors the PodSecurity admission plugin. Its cluster-wide defaults and exemptions cannot be read.
func checkPodSecurity(namespace string, template *snapshot.Template, snap *snapshot.Snapshot) (refusal string) {
	if template.Whole == nil {
		return ""
	}
	enforced := enforcedIn(namespace, snap.Policies.Namespaces)
	if enforced.Level == securityapi.LevelPrivileged {
		return ""
	}
	if server, err := version.ParseGeneric(snap.ServerVersion); err == nil {
		if newest := securityapi.MajorMinorVersion(int(server.Major()), int(server.Minor())); newest.Older(enforced.Version) {
			enforced.Version = newest
		}
	}
	evaluator, _ := securitypolicy.NewEvaluator(securitypolicy.DefaultChecks(), nil) // The default checks are valid.
	result := securitypolicy.AggregateCheckResults(evaluator.EvaluatePod(enforced, &template.Whole.ObjectMeta, &template.Whole.Spec))
	if result.Allowed {
		return ""
	}
	return fmt.Sprintf("the namespace's Pod Security level %s forbids %s", enforced.Level, result.ForbiddenDetail())
}

// enforcedIn goes by the last of the namespaces of that name, as a release's own comes after the cluster's.
func enforcedIn(name string, namespaces []snapshot.Namespace) securityapi.LevelVersion {
	unlabelled := securityapi.LevelVersion{Level: securityapi.LevelPrivileged, Version: securityapi.LatestVersion()}
	for _, namespace := range slices.Backward(namespaces) {
		if namespace.Name == name {
			// A label that cannot be read counts as the strictest, here as upstream.
			policy, _ := securityapi.PolicyToEvaluate(namespace.Labels, securityapi.Policy{Enforce: unlabelled})
			return policy.Enforce
		}
	}
	return unlabelled
}
