package cluster

import (
	"context"
	"errors"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

const verticalGroup = "/apis/autoscaling.k8s.io/v1"

type verticalList struct {
	Kind  string                              `json:"kind"`
	Items []snapshot.VerticalAutoscalerObject `json:"items"`
}

// readVerticalAutoscalers does not record a failure if the API is not installed, which is the case in most clusters.
func (r *reading) readVerticalAutoscalers(ctx context.Context) (all []snapshot.VerticalAutoscaler) {
	list, err := r.listVertical(ctx, r.policyNamespace())
	if isForbidden(err) {
		list, _ = r.listVertical(ctx, r.request.Namespace)
	}
	if !isNotFound(err) {
		r.record(snapshot.ReadVerticalAutoscalers, err)
	}
	if list == nil {
		return nil
	}
	for i := range list.Items {
		all = append(all, snapshot.NewVerticalAutoscaler(&list.Items[i]))
	}
	return all
}

func (r *reading) listVertical(ctx context.Context, namespace string) (*verticalList, error) {
	call := kubeapi.Resource(verticalGroup, namespace, string(snapshot.ReadVerticalAutoscalers))
	return kubeapi.GetJSON(ctx, r.api, call, func(body []byte) (*verticalList, error) {
		list := &verticalList{}
		if err := kubeapi.DecodeJSON(body, list); err != nil {
			return nil, err
		}
		if list.Kind != "VerticalPodAutoscalerList" {
			return nil, errors.New("it is not a list of VerticalPodAutoscalers")
		}
		return list, nil
	})
}
