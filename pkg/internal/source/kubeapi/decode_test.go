package kubeapi

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

func encode(t *testing.T, mediaType string, object runtime.Object) []byte {
	t.Helper()
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	body, err := runtime.Encode(scheme.Codecs.EncoderForVersion(info.Serializer, corev1.SchemeGroupVersion), object)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func mediaTypes() []string { return []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} }

func twoPods() *corev1.PodList {
	list := &corev1.PodList{ListMeta: metav1.ListMeta{Continue: "more"}, Items: make([]corev1.Pod, 2)}
	list.Items[0].Name = "first"
	return list
}

func TestBothEncodingsDecode(t *testing.T) {
	list := twoPods()
	for _, mediaType := range mediaTypes() {
		var names []string
		metadata, err := decodeList(bytes.NewReader(encode(t, mediaType, list)), nil, func(pod *corev1.Pod) { names = append(names, pod.Name) })
		if err != nil || metadata.Continue != "more" || !slices.Equal(names, []string{"first", ""}) {
			t.Errorf("%s: got %q, %+v, %v", mediaType, names, metadata, err)
		}
		if pod, err := decodeObject[corev1.Pod](encode(t, mediaType, &list.Items[0])); err != nil || pod.Name != "first" {
			t.Errorf("%s: got %+v, %v", mediaType, pod, err)
		}
	}
}

func TestEmptyListsDecode(t *testing.T) {
	for _, body := range [][]byte{
		encode(t, runtime.ContentTypeJSON, &corev1.PodList{}),
		encode(t, runtime.ContentTypeProtobuf, &corev1.PodList{}),
		[]byte(`{"items":[],"kind":"PodList"}`),
		[]byte(`{"kind":"List","items":[]}`),
		[]byte(`{"items":[]}`),
	} {
		if _, err := decodeList(bytes.NewReader(body), nil, func(*corev1.Pod) {}); err != nil {
			t.Errorf("%q: %v", body, err)
		}
	}
}

// Only what follows the content, such as JSON's newline, can be lost without harm.
func TestATruncatedListIsCompleteOrRejected(t *testing.T) {
	list := twoPods()
	for _, mediaType := range mediaTypes() {
		body := encode(t, mediaType, list)
		for end := range body {
			items := 0
			metadata, err := decodeList(bytes.NewReader(body[:end]), nil, func(*corev1.Pod) { items++ })
			if err == nil && (items != 2 || metadata.Continue != "more") {
				t.Errorf("%s: a list cut at byte %d gave %d items", mediaType, end, items)
			}
		}
		body = encode(t, mediaType, &list.Items[0])
		for end := range body {
			if pod, err := decodeObject[corev1.Pod](body[:end]); err == nil && pod.Name != "first" {
				t.Errorf("%s: a pod cut at byte %d was accepted", mediaType, end)
			}
		}
	}
}

func TestWhatWasNotAskedForIsRefused(t *testing.T) {
	bodies := [][]byte{
		[]byte(`{"error":"session expired"}`), []byte(`{}`), []byte(`null`), []byte(`[]`), []byte(`{"items":{}}`),
		[]byte(`{"kind":"PodList"}`), []byte(`{"kind":7}`), []byte(`{"kind":"List","items":[{"kind":"Node"}]}`),
	}
	for _, mediaType := range mediaTypes() {
		bodies = append(bodies,
			encode(t, mediaType, &metav1.Status{Status: metav1.StatusFailure}),
			encode(t, mediaType, &corev1.NodeList{Items: make([]corev1.Node, 1)}),
			encode(t, mediaType, &corev1.Node{}))
	}
	for _, body := range bodies {
		if _, err := decodeList(bytes.NewReader(body), nil, func(*corev1.Pod) { t.Errorf("%q gave a pod", body) }); err == nil {
			t.Errorf("%q was taken for a list of pods", body)
		}
		if _, err := decodeObject[corev1.Pod](body); err == nil {
			t.Errorf("%q was taken for a pod", body)
		}
	}
}

func TestHostileListsAreRefused(t *testing.T) {
	for name, body := range map[string]string{
		"deep":           `{"x":` + strings.Repeat("[", 1<<20),
		"dense":          `{"kind":"PodList","items":[` + strings.Repeat("{},", 1<<20) + `{}]}`,
		"large protobuf": "k8s\x00\x0a\x09\x12\x07PodList\x12\xff\xff\xff\xff\x7f\x12\xf0\xff\xff\xff\x7f",
		"large":          `{"kind":"PodList","items":[{"x":"` + strings.Repeat(" ", 3<<20) + `"}]}`,
	} {
		if _, err := decodeList(strings.NewReader(body), nil, func(*metav1.PartialObjectMetadata) {}); err == nil {
			t.Errorf("%s: it was accepted", name)
		}
	}
}

func FuzzDecodeList(f *testing.F) {
	f.Add([]byte(`{"kind":"PodList","items":[{"metadata":{"name":"a"}}]}`))
	f.Add([]byte("k8s\x00\x0a\x09\x12\x07PodList\x12\x06\x0a\x00\x12\x02\x0a\x00"))
	f.Fuzz(func(t *testing.T, body []byte) {
		items := 0
		_, _ = decodeList(bytes.NewReader(body), nil, func(*metav1.PartialObjectMetadata) { items++ })
		if items > len(body) {
			t.Errorf("%d items from %d bytes", items, len(body))
		}
	})
}
