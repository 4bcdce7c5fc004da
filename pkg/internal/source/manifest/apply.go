package manifest

import (
	"encoding/json"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// restartedAt is the annotation that kubectl rollout restart adds to a template. No manifest has it, and none removes it.
const restartedAt = "kubectl.kubernetes.io/restartedAt"

// AppliedOver returns the workload as it would be once applied over a live object. One that kubectl apply made is
// merged as kubectl would. Any other is taken to be replaced, as by Helm or a server-side apply.
func (w Workload) AppliedOver(live runtime.Object) (Workload, error) {
	metadata, err := meta.Accessor(live)
	if err != nil {
		return w, err
	}
	lastApplied := metadata.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	if lastApplied == "" {
		w.Spec.Object = w.Spec.Object.DeepCopyObject()
		if at, restarted := snapshot.TemplateOf(live).Annotations[restartedAt]; restarted {
			template := snapshot.TemplateOf(w.Spec.Object)
			template.Annotations = labels.Merge(labels.Set{restartedAt: at}, template.Annotations)
		}
		return w, nil
	}

	merged, err := merge([]byte(lastApplied), w.text, live)
	if err != nil {
		return w, fmt.Errorf("it cannot be merged with the live object, so kubectl apply would fail: %w", err)
	}
	spec, err := workloadReaders()[w.Spec.Kind](&object{header: header{Kind: w.Spec.Kind}, text: merged})
	spec.Namespace = w.Spec.Namespace
	w.Spec = spec
	w.OmitsReplicas = false
	return w, err
}

// merge mirrors kubectl's apply.Patcher.
func merge(original, modified []byte, live runtime.Object) ([]byte, error) {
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

// HasTemplateOf reports whether the workload's pod template is that of a live object (deployment/util.EqualIgnoreHash).
func (w *Workload) HasTemplateOf(live runtime.Object) bool {
	return equality.Semantic.DeepEqual(asStored(snapshot.TemplateOf(w.Spec.Object)), asStored(snapshot.TemplateOf(live)))
}

// LooksLike reports whether the workload's template differs from another in nothing that a snapshot holds.
func (w *Workload) LooksLike(other *snapshot.Template) bool {
	a, b := *w.Spec.Template, *other
	a.Whole, b.Whole = nil, nil
	// Only the stored one has its defaults.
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
