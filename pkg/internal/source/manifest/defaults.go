package manifest

import (
	"cmp"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// asStored returns a copy of a template with the defaults that the API server fills in.
// It mirrors core/v1.SetObjectDefaults_PodTemplate, less the in-tree volumes that CSI has replaced.
func asStored(from *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template := from.DeepCopy()
	template.Labels = withoutControllerLabels(template.Labels)
	spec := &template.Spec
	fill(&spec.DNSPolicy, corev1.DNSClusterFirst)
	fill(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	fill(&spec.SchedulerName, corev1.DefaultSchedulerName)
	fill(&spec.SecurityContext, &corev1.PodSecurityContext{})
	fill(&spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	fill(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = ""
	if spec.Resources != nil {
		roundUp(spec.Resources.Requests, spec.Resources.Limits)
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			fillContainer(&containers[i], spec.HostNetwork)
		}
	}
	for i := range spec.Volumes {
		fillVolume(&spec.Volumes[i].VolumeSource)
	}
	return template
}

// fill sets a field that is unset.
func fill[Value comparable](field *Value, value Value) { *field = cmp.Or(*field, value) }

// roundUp mirrors SetDefaults_ResourceList, which keeps nothing finer than a thousandth.
func roundUp(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, quantity := range list {
			quantity.RoundUp(resource.Milli)
			list[name] = quantity
		}
	}
}

func fillContainer(c *corev1.Container, hostNetwork bool) {
	roundUp(c.Resources.Requests, c.Resources.Limits)
	fill(&c.ImagePullPolicy, pullPolicyOf(c.Image))
	fill(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	fill(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		port := &c.Ports[i]
		fill(&port.Protocol, corev1.ProtocolTCP)
		if hostNetwork { // Up to 1.27 this was filled in templates too.
			fill(&port.HostPort, port.ContainerPort)
		}
	}
	for _, variable := range c.Env {
		source := cmp.Or(variable.ValueFrom, &corev1.EnvVarSource{})
		fillFieldRef(source.FieldRef)
		if source.FileKeyRef != nil {
			fill(&source.FileKeyRef.Optional, new(false))
		}
	}
	for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		fillProbe(probe)
	}
	lifecycle := cmp.Or(c.Lifecycle, &corev1.Lifecycle{})
	for _, handler := range []*corev1.LifecycleHandler{lifecycle.PostStart, lifecycle.PreStop} {
		if handler != nil {
			fillHTTPGet(handler.HTTPGet)
		}
	}
}

// pullPolicyOf takes an image with neither a tag nor a digest to be the latest.
func pullPolicyOf(image string) corev1.PullPolicy {
	name, _, pinned := strings.Cut(path.Base(image), "@")
	_, tag, tagged := strings.Cut(name, ":")
	if tag == "latest" || !tagged && !pinned {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func fillProbe(probe *corev1.Probe) {
	if probe == nil {
		return
	}
	fill(&probe.TimeoutSeconds, 1)
	fill(&probe.PeriodSeconds, 10)
	fill(&probe.SuccessThreshold, 1)
	fill(&probe.FailureThreshold, 3)
	fillHTTPGet(probe.HTTPGet)
	if probe.GRPC != nil {
		fill(&probe.GRPC.Service, new(""))
	}
}

func fillHTTPGet(get *corev1.HTTPGetAction) {
	if get != nil {
		fill(&get.Path, "/")
		fill(&get.Scheme, corev1.URISchemeHTTP)
	}
}

func fillFieldRef(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		fill(&ref.APIVersion, "v1")
	}
}

func fillVolume(v *corev1.VolumeSource) {
	mode := new(corev1.ConfigMapVolumeSourceDefaultMode) // Every kind has the same.
	switch {
	case *v == corev1.VolumeSource{}:
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	case v.ConfigMap != nil:
		fill(&v.ConfigMap.DefaultMode, mode)
	case v.Secret != nil:
		fill(&v.Secret.DefaultMode, mode)
	case v.DownwardAPI != nil:
		fill(&v.DownwardAPI.DefaultMode, mode)
		fillDownwardFiles(v.DownwardAPI.Items)
	case v.Projected != nil:
		fill(&v.Projected.DefaultMode, mode)
		for _, source := range v.Projected.Sources {
			fillProjection(source)
		}
	case v.HostPath != nil:
		fill(&v.HostPath.Type, new(corev1.HostPathUnset))
	case v.Image != nil:
		fill(&v.Image.PullPolicy, pullPolicyOf(v.Image.Reference))
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		fill(&v.Ephemeral.VolumeClaimTemplate.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
	}
}

func fillProjection(source corev1.VolumeProjection) {
	const hour int64 = 3600
	if source.DownwardAPI != nil {
		fillDownwardFiles(source.DownwardAPI.Items)
	}
	if source.ServiceAccountToken != nil {
		fill(&source.ServiceAccountToken.ExpirationSeconds, new(hour))
	}
}

func fillDownwardFiles(files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		fillFieldRef(file.FieldRef)
	}
}
