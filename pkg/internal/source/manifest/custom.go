package manifest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// addCustom records a custom resource that may create pods: any that has a spec, unless makesNoPods knows its kind.
func (in *Reader) addCustom(o *object) {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	if o.Spec == nil || makesNoPods(group, o.Kind) {
		return
	}
	type requesting struct {
		Resources struct{ Requests struct{ Memory string } }
	}
	var spec struct {
		requesting
		Replicas, Instances *int32
		Template            struct {
			Spec struct{ Containers []requesting }
		}
	}
	_ = json.Unmarshal(o.Spec, &spec) // A field of another type is skipped, and the rest are read.
	custom := snapshot.CustomResource{Kind: o.Kind, Namespace: o.Metadata.Namespace, Name: o.name}
	custom.Replicas = cmp.Or(spec.Replicas, spec.Instances)
	for _, part := range append(spec.Template.Spec.Containers, spec.requesting) {
		if quantity, err := units.ParseQuantity(part.Resources.Requests.Memory); err == nil {
			custom.Memory += units.Value(quantity)
		}
	}
	in.Custom = append(in.Custom, custom)
}

// makesNoPods is true for the custom resources that are common in Helm charts, and are known to create no pods.
func makesNoPods(group, kind string) bool {
	switch group {
	case "monitoring.coreos.com":
		return !slices.Contains([]string{"Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler"}, kind)
	case "keda.sh":
		return strings.HasSuffix(kind, "TriggerAuthentication")
	case "cert-manager.io", "external-secrets.io", "bitnami.com", "secrets.hashicorp.com", "secrets-store.csi.x-k8s.io",
		"networking.istio.io", "security.istio.io", "telemetry.istio.io", "linkerd.io", "policy.linkerd.io",
		"traefik.io", "traefik.containo.us", "projectcontour.io", "getambassador.io", "configuration.konghq.com",
		"cilium.io", "projectcalico.org", "crd.projectcalico.org", "kyverno.io",
		"route.openshift.io", "security.openshift.io",
		"cloud.google.com", "networking.gke.io", "monitoring.googleapis.com", "elbv2.k8s.aws", "vpcresources.k8s.aws":
		return true
	}
	return strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".gatekeeper.sh")
}
