package cluster

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/randfill"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// These tests fail if snapshot.NewPod or NewNode starts to read a skipped field, or keeps a reference to reused memory.

func TestSkipsDoNotChangePods(t *testing.T) {
	list := &corev1.PodList{Items: randomObjects[corev1.Pod]()}
	expectSameWithSkips(t, list, podSkips(), snapshot.NewPod)
}

func TestSkipsDoNotChangeNodes(t *testing.T) {
	list := &corev1.NodeList{Items: randomObjects[corev1.Node]()}
	expectSameWithSkips(t, list, nodeSkips(), snapshot.NewNode)
}

func randomObjects[Item corev1.Pod | corev1.Node]() []Item {
	filler := randfill.NewWithSeed(1).NilChance(0.3).NumElements(1, 3).Funcs(
		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewQuantity(c.Int63n(1000), resource.DecimalSI)
		},
		func(port *intstr.IntOrString, c randfill.Continue) { *port = intstr.FromInt32(c.Int31()) },
		func(fields *metav1.FieldsV1, _ randfill.Continue) { *fields = metav1.FieldsV1{} },
		// A status is read only if it names a container, and a condition only if it is of a known type.
		func(container *corev1.Container, c randfill.Continue) {
			c.FillNoCustom(container)
			container.Name = "app"
		},
		func(status *corev1.ContainerStatus, c randfill.Continue) {
			c.FillNoCustom(status)
			status.Name = "app"
		},
		func(kind *corev1.PodConditionType, _ randfill.Continue) { *kind = corev1.DisruptionTarget },
		func(kind *corev1.NodeConditionType, _ randfill.Continue) { *kind = corev1.NodeReady },
	)
	items := make([]Item, 100)
	for i := range items {
		filler.Fill(&items[i])
	}
	return items
}

func expectSameWithSkips[Item corev1.Pod | corev1.Node, P kubeapi.Decodable[Item], Trimmed snapshot.Pod | snapshot.Node](
	t *testing.T, list runtime.Object, skips kubeapi.Skips, trim func(*Item) *Trimmed,
) {
	for _, mediaType := range []string{runtime.ContentTypeProtobuf, runtime.ContentTypeJSON} {
		api := serve(t, mediaType, list)
		want, err := kubeapi.List[Item, P](t.Context(), api, kubeapi.Call{}, trim)
		if err != nil || len(want) == 0 {
			t.Fatalf("%s: %d items, %v", mediaType, len(want), err)
		}
		got, err := kubeapi.List[Item, P](t.Context(), api, kubeapi.Call{Skips: skips}, trim)
		if err != nil || len(got) != len(want) {
			t.Fatalf("%s: %d items, %v", mediaType, len(got), err)
		}
		for i := range want {
			if !reflect.DeepEqual(got[i], want[i]) {
				t.Fatalf("%s: item %d is\n%+v, not\n%+v", mediaType, i, got[i], want[i])
			}
		}
	}
}

// serve answers every request with the list.
func serve(t *testing.T, mediaType string, list runtime.Object) *kubeapi.Client {
	t.Helper()
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	body, err := runtime.Encode(scheme.Codecs.EncoderForVersion(info.Serializer, corev1.SchemeGroupVersion), list)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }))
	t.Cleanup(server.Close)
	api, err := kubeapi.NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return api
}
