package cluster

import (
	"encoding/json"
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	statsapi "k8s.io/kubelet/pkg/apis/stats/v1alpha1"
)

func TestCgroupOverItsLimitIsNegative(t *testing.T) {
	body, _ := json.Marshal(statsapi.Summary{Node: statsapi.NodeStats{SystemContainers: []statsapi.ContainerStats{
		{Name: statsapi.SystemContainerPods, Memory: &statsapi.MemoryStats{AvailableBytes: new(uint64(math.MaxUint64 - 4095))}},
	}}})
	summary, err := decodeSummary(body)
	if err != nil || *summary.PodsCgroup.Available != -4096 || summary.PodsCgroup.WorkingSet != nil {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestBothEncodingsDecode(t *testing.T) {
	for _, mediaType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
		body, _ := runtime.Encode(info.Serializer, &corev1.PodList{ListMeta: metav1.ListMeta{Continue: "more"}, Items: make([]corev1.Pod, 2)})
		var got corev1.PodList
		if err := decodeObject(body, &got); err != nil || got.Continue != "more" || len(got.Items) != 2 {
			t.Errorf("%s: got %+v, %v", mediaType, got, err)
		}
	}
}
