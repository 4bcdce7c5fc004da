package admission

import (
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	securityapi "k8s.io/pod-security-admission/api"
	securitypolicy "k8s.io/pod-security-admission/policy"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// checkServiceAccount mirrors the ServiceAccount admission plugin. The default ServiceAccount is assumed to exist in every namespace.
func checkServiceAccount(namespace, name string, snap *snapshot.Snapshot) (refusal string) {
	if name == "" || !snap.Has(snapshot.ReadServiceAccounts) {
		return ""
	}
	accounts := snap.Policies.ServiceAccounts
	// A list without any default ServiceAccount must be incomplete, so it proves nothing.
	complete := slices.ContainsFunc(accounts, func(account snapshot.ServiceAccount) bool { return account.Name == "default" })
	if !complete || slices.Contains(accounts, snapshot.ServiceAccount{Namespace: namespace, Name: name}) {
		return ""
	}
	return fmt.Sprintf("ServiceAccount %s does not exist", name)
}

// checkPodSecurity mirrors the PodSecurity admission plugin. Its cluster-wide defaults and exemptions cannot be read.
func checkPodSecurity(namespace string, template *snapshot.Template, snap *snapshot.Snapshot) (refusal string) {
	enforced := enforcedIn(namespace, snap.Policies.Namespaces)
	fromFlags := template.Untrimmed == nil && template.Security.Containers == nil // The pod comes from --requests.
	if enforced.Level == securityapi.LevelPrivileged || fromFlags {
		return ""
	}
	if server, err := version.ParseGeneric(snap.ServerVersion); err == nil {
		if newest := securityapi.MajorMinorVersion(int(server.Major()), int(server.Minor())); newest.Older(enforced.Version) {
			enforced.Version = newest
		}
	}
	pod := podForSecurityCheck(template)
	result := securitypolicy.AggregateCheckResults(evaluator().EvaluatePod(enforced, &pod.ObjectMeta, &pod.Spec))
	if result.Allowed {
		return ""
	}
	return fmt.Sprintf("the namespace's Pod Security level %s forbids %s", enforced.Level, result.ForbiddenDetail())
}

var evaluator = sync.OnceValue(func() securitypolicy.Evaluator {
	checks, _ := securitypolicy.NewEvaluator(securitypolicy.DefaultChecks(), nil) // The default checks are valid.
	return checks
})

// podForSecurityCheck returns the pod that the PodSecurity plugin would see.
// If the complete template is not available, it rebuilds the pod from the security fields that a snapshot keeps.
func podForSecurityCheck(template *snapshot.Template) *corev1.PodTemplateSpec {
	if template.Untrimmed != nil {
		pod := *template.Untrimmed
		// Defaulting turns a volume without a source into an emptyDir, which every level allows.
		sourceless := func(volume corev1.Volume) bool { return volume.VolumeSource == corev1.VolumeSource{} }
		pod.Spec.Volumes = slices.DeleteFunc(slices.Clone(pod.Spec.Volumes), sourceless)
		return &pod
	}
	kept := &template.Security
	spec := corev1.PodSpec{
		HostNetwork: template.HostNetwork, HostPID: kept.HostPID, HostIPC: kept.HostIPC, HostUsers: kept.HostUsers,
		OS: kept.OS, SecurityContext: kept.Pod,
	}
	for _, from := range kept.Containers {
		container := corev1.Container{Name: from.Name, SecurityContext: from.Context}
		for _, port := range from.HostPorts {
			container.Ports = append(container.Ports, corev1.ContainerPort{HostPort: port})
		}
		spec.Containers = append(spec.Containers, container)
	}
	for _, name := range kept.HostPaths {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{}}})
	}
	for _, name := range kept.InTree {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name})
	}
	return &corev1.PodTemplateSpec{Spec: spec}
}

// checkNamespace mirrors the NamespaceLifecycle admission plugin.
func checkNamespace(name string, namespaces []snapshot.Namespace) (refusal string) {
	ending := func(namespace snapshot.Namespace) bool { return namespace.Name == name && namespace.Terminating }
	if slices.ContainsFunc(namespaces, ending) {
		return "namespace " + name + " is being deleted"
	}
	return ""
}

// enforcedIn returns a namespace's Pod Security level. The last entry with the name wins, so that a manifest overrides the cluster.
func enforcedIn(name string, namespaces []snapshot.Namespace) securityapi.LevelVersion {
	unlabelled := securityapi.LevelVersion{Level: securityapi.LevelPrivileged, Version: securityapi.LatestVersion()}
	for _, namespace := range slices.Backward(namespaces) {
		if namespace.Name == name {
			// As in upstream, an invalid label counts as the strictest level.
			policy, _ := securityapi.PolicyToEvaluate(namespace.Labels, securityapi.Policy{Enforce: unlabelled})
			return policy.Enforce
		}
	}
	return unlabelled
}
