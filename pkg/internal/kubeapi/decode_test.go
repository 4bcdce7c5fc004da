package kubeapi

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestBothEncodingsDecode(t *testing.T) {
	list := &corev1.PodList{ListMeta: metav1.ListMeta{Continue: "more"}, Items: make([]corev1.Pod, 2)}
	list.Items[0].Name = "first"
	for _, mediaType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
		body, _ := runtime.Encode(info.Serializer, list)
		var names []string
		metadata, err := decodeList(body, func(pod *corev1.Pod) { names = append(names, pod.Name) })
		if err != nil || metadata.Continue != "more" || !slices.Equal(names, []string{"first", ""}) {
			t.Errorf("%s: got %q, %+v, %v", mediaType, names, metadata, err)
		}

		body, _ = runtime.Encode(info.Serializer, &list.Items[0])
		if pod, err := decodeObject[corev1.Pod](body); err != nil || pod.Name != "first" {
			t.Errorf("%s: got %+v, %v", mediaType, pod, err)
		}
	}
}

func TestHostileListsAreRefused(t *testing.T) {
	for name, body := range map[string]string{
		"deep":  `{"x":` + strings.Repeat("[", 1<<20),
		"dense": `{"items":[` + strings.Repeat("{},", 1<<20) + `{}]}`,
		"large": `{"items":[{"x":"` + strings.Repeat(" ", 3<<20) + `"}]}`,
	} {
		if _, err := decodeList([]byte(body), func(*metav1.PartialObjectMetadata) {}); err == nil {
			t.Errorf("%s: it was accepted", name)
		}
	}
}

func FuzzDecodeList(f *testing.F) {
	f.Add([]byte(`{"items":[{"metadata":{"name":"a"}}]}`))
	f.Add([]byte("k8s\x00\x12\x06\x0a\x00\x12\x02\x0a\x00"))
	f.Fuzz(func(t *testing.T, body []byte) {
		items := 0
		_, _ = decodeList(body, func(*metav1.PartialObjectMetadata) { items++ })
		if items > len(body) {
			t.Errorf("%d items from %d bytes", items, len(body))
		}
	})
}
