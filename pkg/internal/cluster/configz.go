package cluster

import (
	"errors"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kubeapi"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

func decodeConfigz(body []byte) (*snapshot.KubeletConfig, error) {
	var wire struct {
		Config *snapshot.KubeletConfig `json:"kubeletconfig"`
	}
	if err := kubeapi.DecodeJSON(body, &wire); err != nil {
		return nil, err
	}
	if wire.Config == nil {
		return nil, errors.New("it has no kubeletconfig")
	}
	return wire.Config, nil
}
