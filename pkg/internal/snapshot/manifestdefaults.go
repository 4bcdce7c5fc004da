package snapshot

import (
	"cmp"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// withServerDefaults returns a copy of a template with the defaults that the API server fills in.
// It mirrors core/v1.SetObjectDefaults_PodTemplate, except for the in-tree volumes that CSI has replaced.
func withServerDefaults(from *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template := from.DeepCopy()
	template.Labels = withoutControllerLabels(template.Labels)
	spec := &template.Spec
	setDefault(&spec.DNSPolicy, corev1.DNSClusterFirst)
	setDefault(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	setDefault(&spec.SchedulerName, corev1.DefaultSchedulerName)
	setDefault(&spec.SecurityContext, &corev1.PodSecurityContext{})
	setDefault(&spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	setDefault(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = ""
	if spec.Resources != nil {
		roundUpToMillis(spec.Resources.Requests, spec.Resources.Limits)
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			setContainerDefaults(&containers[i], spec.HostNetwork)
		}
	}
	for i := range spec.Volumes {
		setVolumeDefaults(&spec.Volumes[i].VolumeSource)
	}
	return template
}

// setDefault sets a field that is unset.
func setDefault[Value comparable](field *Value, value Value) { *field = cmp.Or(*field, value) }

// roundUpToMillis mirrors SetDefaults_ResourceList, which keeps nothing finer than a thousandth.
func roundUpToMillis(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, quantity := range list {
			quantity.RoundUp(resource.Milli)
			list[name] = quantity
		}
	}
}

func setContainerDefaults(c *corev1.Container, hostNetwork bool) {
	roundUpToMillis(c.Resources.Requests, c.Resources.Limits)
	setDefault(&c.ImagePullPolicy, pullPolicyOf(c.Image))
	setDefault(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	setDefault(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		port := &c.Ports[i]
		setDefault(&port.Protocol, corev1.ProtocolTCP)
		if hostNetwork { // Up to 1.27 this was filled in templates too.
			setDefault(&port.HostPort, port.ContainerPort)
		}
	}
	for _, variable := range c.Env {
		source := cmp.Or(variable.ValueFrom, &corev1.EnvVarSource{})
		setFieldRefDefaults(source.FieldRef)
		if source.FileKeyRef != nil {
			setDefault(&source.FileKeyRef.Optional, new(false))
		}
	}
	for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		setProbeDefaults(probe)
	}
	lifecycle := cmp.Or(c.Lifecycle, &corev1.Lifecycle{})
	for _, handler := range []*corev1.LifecycleHandler{lifecycle.PostStart, lifecycle.PreStop} {
		if handler != nil {
			setHTTPGetDefaults(handler.HTTPGet)
		}
	}
}

// pullPolicyOf returns the default imagePullPolicy. An image with neither a tag nor a digest counts as :latest.
func pullPolicyOf(image string) corev1.PullPolicy {
	name, _, pinned := strings.Cut(path.Base(image), "@")
	_, tag, tagged := strings.Cut(name, ":")
	if tag == "latest" || !tagged && !pinned {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func setProbeDefaults(probe *corev1.Probe) {
	if probe == nil {
		return
	}
	setDefault(&probe.TimeoutSeconds, 1)
	setDefault(&probe.PeriodSeconds, 10)
	setDefault(&probe.SuccessThreshold, 1)
	setDefault(&probe.FailureThreshold, 3)
	setHTTPGetDefaults(probe.HTTPGet)
	if probe.GRPC != nil {
		setDefault(&probe.GRPC.Service, new(""))
	}
}

func setHTTPGetDefaults(get *corev1.HTTPGetAction) {
	if get != nil {
		setDefault(&get.Path, "/")
		setDefault(&get.Scheme, corev1.URISchemeHTTP)
	}
}

func setFieldRefDefaults(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		setDefault(&ref.APIVersion, "v1")
	}
}

func setVolumeDefaults(v *corev1.VolumeSource) {
	mode := new(corev1.ConfigMapVolumeSourceDefaultMode) // All volume types have the same default mode.
	switch {
	case *v == corev1.VolumeSource{}:
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	case v.ConfigMap != nil:
		setDefault(&v.ConfigMap.DefaultMode, mode)
	case v.Secret != nil:
		setDefault(&v.Secret.DefaultMode, mode)
	case v.DownwardAPI != nil:
		setDefault(&v.DownwardAPI.DefaultMode, mode)
		setDownwardFilesDefaults(v.DownwardAPI.Items)
	case v.Projected != nil:
		setDefault(&v.Projected.DefaultMode, mode)
		for _, source := range v.Projected.Sources {
			setProjectionDefaults(source)
		}
	case v.HostPath != nil:
		setDefault(&v.HostPath.Type, new(corev1.HostPathUnset))
	case v.Image != nil:
		setDefault(&v.Image.PullPolicy, pullPolicyOf(v.Image.Reference))
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		setDefault(&v.Ephemeral.VolumeClaimTemplate.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
	}
}

func setProjectionDefaults(source corev1.VolumeProjection) {
	const hour int64 = 3600
	if source.DownwardAPI != nil {
		setDownwardFilesDefaults(source.DownwardAPI.Items)
	}
	if source.ServiceAccountToken != nil {
		setDefault(&source.ServiceAccountToken.ExpirationSeconds, new(hour))
	}
}

func setDownwardFilesDefaults(files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		setFieldRefDefaults(file.FieldRef)
	}
}
