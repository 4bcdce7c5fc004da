package snapshot

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// MaxManifestPods limits the pods of all workloads in the manifests together. It is the most that Kubernetes supports in a cluster.
const MaxManifestPods = 150_000

// Manifests holds the objects from the user's files that create pods, or that affect their admission or scheduling.
type Manifests struct {
	Workloads []ManifestWorkload
	Policies  Policies
	Custom    []CustomResource
	Retired   []RetiredObject
	// Unknown describes each field that is not in its object's schema. Such a field is probably misspelt.
	Unknown []string
}

// ManifestWorkload is a pod, or an object that creates pods, as a manifest declares it.
type ManifestWorkload struct {
	File string
	// Spec also holds the complete object, unless the workload comes from --requests.
	Spec Workload
	// OmitsReplicas is true if the manifest leaves the number of replicas to an autoscaler or to the default.
	OmitsReplicas bool
	// Sketch is true if the manifest has no image and no selector. Its pods can be simulated, but kubectl apply would refuse it.
	Sketch bool

	// JSON is the manifest, and Decode parses another object of the same kind. AppliedOver needs both to merge with a live object.
	JSON   []byte
	Decode func(object []byte) (Workload, error)
}

// CustomResource is a custom resource that may create pods. Its controller is not simulated.
type CustomResource struct {
	Kind, Namespace, Name string
	// Replicas and Memory are set if the spec has them in the usual fields. Memory is the request of one replica.
	Replicas *int32
	Memory   int64
}

// RetiredObject is an object whose API version is removed in some Kubernetes release.
type RetiredObject struct {
	File, Kind, Name, APIVersion string
	// Minor is the first minor release that does not serve the API version.
	Minor int
	// Successor is the API version to use instead, or "" if there is none.
	Successor string
}

// MakesPods reports whether any object in the manifests could change the number of pods.
func (m *Manifests) MakesPods() bool {
	return len(m.Workloads)+len(m.Custom)+len(m.Policies.Autoscalers) > 0
}

// NeedsExistingServiceAccounts reports whether a workload names a ServiceAccount that is not in the manifests.
func (m *Manifests) NeedsExistingServiceAccounts() bool {
	return slices.ContainsFunc(m.Workloads, func(w ManifestWorkload) bool {
		account := ServiceAccount{Namespace: w.Spec.Namespace, Name: w.Spec.Template.ServiceAccount}
		return account.Name != "" && !slices.Contains(m.Policies.ServiceAccounts, account)
	})
}

// SetDefaultNamespace sets the namespace of every namespaced object that has none.
func (m *Manifests) SetDefaultNamespace(namespace string) {
	p := &m.Policies
	fillEach(m.Workloads, namespace, func(w *ManifestWorkload) *string { return &w.Spec.Namespace })
	fillEach(m.Custom, namespace, func(c *CustomResource) *string { return &c.Namespace })
	fillEach(p.ServiceAccounts, namespace, func(a *ServiceAccount) *string { return &a.Namespace })
	fillEach(p.LimitRanges, namespace, func(l *LimitRange) *string { return &l.Namespace })
	fillEach(p.Quotas, namespace, func(q *Quota) *string { return &q.Namespace })
	fillEach(p.Budgets, namespace, func(b *DisruptionBudget) *string { return &b.Namespace })
	fillEach(p.Claims, namespace, func(c *Claim) *string { return &c.Namespace })
	fillEach(p.Autoscalers, namespace, func(a *Autoscaler) *string { return &a.Namespace })
}

func fillEach[Object any](objects []Object, value string, field func(*Object) *string) {
	for i := range objects {
		setDefault(field(&objects[i]), value)
	}
}

// Subjects returns the kind, namespace and name of each workload.
func (m *Manifests) Subjects() sets.Set[Subject] {
	subjects := sets.New[Subject]()
	for i := range m.Workloads {
		subjects.Insert(m.Workloads[i].Spec.Subject())
	}
	return subjects
}

// restartedAt is the annotation that kubectl rollout restart adds to a pod template. Manifests do not have it, and do not remove it.
const restartedAt = "kubectl.kubernetes.io/restartedAt"

// AppliedOver returns the workload as it would be after it is applied to a live object. If kubectl apply manages the live object, the
// two are merged as kubectl does. Otherwise the manifest is assumed to replace the object, as with Helm or server-side apply.
func (w ManifestWorkload) AppliedOver(live runtime.Object) (ManifestWorkload, error) {
	metadata, err := meta.Accessor(live)
	if err != nil {
		return w, err
	}
	lastApplied := metadata.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	if lastApplied == "" {
		w.Spec.Object = w.Spec.Object.DeepCopyObject()
		if at, restarted := TemplateOf(live).Annotations[restartedAt]; restarted {
			template := TemplateOf(w.Spec.Object)
			template.Annotations = labels.Merge(labels.Set{restartedAt: at}, template.Annotations)
		}
		return w, nil
	}

	merged, err := threeWayMerge([]byte(lastApplied), w.JSON, live)
	if err != nil {
		return w, fmt.Errorf("it cannot be merged with the live object, so kubectl apply would fail: %w", err)
	}
	spec, err := w.Decode(merged)
	spec.Namespace = w.Spec.Namespace
	w.Spec = spec
	w.OmitsReplicas = false
	return w, err
}

// threeWayMerge mirrors kubectl's apply.Patcher.
func threeWayMerge(original, modified []byte, live runtime.Object) ([]byte, error) {
	current, err := json.Marshal(live)
	if err != nil {
		return nil, err
	}
	strategy, err := strategicpatch.NewPatchMetaFromStruct(live)
	if err != nil {
		return nil, err
	}
	const overwrite = true
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, modified, current, strategy, overwrite)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, strategy)
}

// HasTemplateOf reports whether the workload has the same pod template as a live object (deployment/util.EqualIgnoreHash).
func (w *ManifestWorkload) HasTemplateOf(live runtime.Object) bool {
	return equality.Semantic.DeepEqual(withServerDefaults(TemplateOf(w.Spec.Object)), withServerDefaults(TemplateOf(live)))
}

// LooksLike reports whether the workload's template equals another template in all the fields that a snapshot keeps.
func (w *ManifestWorkload) LooksLike(other *Template) bool {
	a, b := *w.Spec.Template, *other
	a.Untrimmed, b.Untrimmed = nil, nil
	// Security is not compared, because only the live template has the API server's defaults.
	a.Security = b.Security
	a.Labels = withoutControllerLabels(a.Labels)
	b.Labels = withoutControllerLabels(b.Labels)
	return equality.Semantic.DeepEqual(a, b)
}

func withoutControllerLabels(all labels.Set) labels.Set {
	own := maps.Clone(all)
	for _, key := range []string{
		appsv1.DefaultDeploymentUniqueLabelKey, batchv1.ControllerUidLabel, batchv1.JobNameLabel, "controller-uid", "job-name",
	} {
		delete(own, key)
	}
	return own
}
