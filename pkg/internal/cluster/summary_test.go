package cluster

import (
	"encoding/json"
	"math"
	"strings"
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
		items := 0
		if got, err := decodeList(body, func(*corev1.Pod) { items++ }); err != nil || got.Continue != "more" || items != 2 {
			t.Errorf("%s: got %+v, %v", mediaType, got, err)
		}
	}
}

func TestHostileAnswersAreRefused(t *testing.T) {
	for name, body := range map[string]string{
		"deep":  `{"x":` + strings.Repeat("[", 1<<20),
		"dense": `{"node":{},"pods":[` + strings.Repeat("{},", 1<<20) + `{}],"items":[` + strings.Repeat("{},", 1<<20) + `{}]}`,
	} {
		_, listErr := decodeList([]byte(body), func(*metav1.PartialObjectMetadata) {})
		if _, summaryErr := decodeSummary([]byte(body)); listErr == nil || summaryErr == nil {
			t.Errorf("%s: got %v and %v", name, listErr, summaryErr)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"node":{"memory":{"availableBytes":1},"systemContainers":[{"name":"pods"}]},"pods":[{"containers":[{}]}]}`))
	f.Add([]byte(`{"kubeletconfig":{"evictionHard":{"memory.available":"1"}},"items":[{"metadata":{"name":"a"}}]}`))
	f.Add([]byte("k8s\x00\x12\x06\x0a\x00\x12\x02\x0a\x00"))
	f.Fuzz(func(t *testing.T, body []byte) {
		summary, summaryErr := decodeSummary(body)
		config, configErr := decodeConfigz(body)
		items := 0
		_, _ = decodeList(body, func(*metav1.PartialObjectMetadata) { items++ })
		if (summary == nil) == (summaryErr == nil) || (config == nil) == (configErr == nil) || items > len(body) {
			t.Errorf("got %v, %v, %v, %v and %d items", summary, summaryErr, config, configErr, items)
		}
	})
}
