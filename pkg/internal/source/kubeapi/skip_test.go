package kubeapi

import (
	"bytes"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

func withoutEnv() Skips { return SkipsOf[corev1.Pod]("Spec.Containers.Env") }

func podWithEnv(size int) corev1.Pod {
	container := corev1.Container{Name: "app", Env: []corev1.EnvVar{{Value: strings.Repeat("x", size)}}, WorkingDir: "/"}
	return corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{container}, NodeName: "worker"}}
}

func TestOnlyTheSkippedFieldIsLeftEmpty(t *testing.T) {
	body := encode(t, runtime.ContentTypeProtobuf, &corev1.PodList{Items: []corev1.Pod{podWithEnv(1000)}})
	var got corev1.PodSpec
	_, err := decodeList(bytes.NewReader(body), withoutEnv(), func(pod *corev1.Pod) { got = pod.Spec })
	if err != nil || got.NodeName != "worker" || got.Containers[0].WorkingDir != "/" || got.Containers[0].Env != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSkippedFieldsCountTowardsTheSizeOfAnObject(t *testing.T) {
	body := encode(t, runtime.ContentTypeProtobuf, &corev1.PodList{Items: []corev1.Pod{podWithEnv(int(maxObjectBytes))}})
	if _, err := decodeList(bytes.NewReader(body), withoutEnv(), func(*corev1.Pod) {}); err == nil {
		t.Error("it was accepted")
	}
}

func TestSkippingFieldsDoesNotHideTruncation(t *testing.T) {
	pod := podWithEnv(200)
	message, err := pod.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	items := itemDecoder[corev1.Pod, *corev1.Pod]{skips: withoutEnv()}
	for end := range message {
		want := new(corev1.Pod).Unmarshal(message[:end])
		_, got := items.decode(message[:end], true)
		if (got == nil) != (want == nil) {
			t.Errorf("cut at %d: got %v, want %v", end, got, want)
		}
	}
}
