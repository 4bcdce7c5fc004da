package cluster

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

func decodeConfigz(body []byte) (*snapshot.KubeletConfig, error) {
	var wire struct {
		Config jsontext.Value `json:"kubeletconfig"`
	}
	if err := kubeapi.DecodeJSON(body, &wire); err != nil {
		return nil, err
	}
	// A kubelet returns all of its settings. An empty object would be misread as "no eviction thresholds".
	if !bytes.ContainsRune(wire.Config, ':') {
		return nil, errors.New("it has no kubeletconfig")
	}
	config := &snapshot.KubeletConfig{}
	if err := kubeapi.DecodeJSON(wire.Config, config); err != nil {
		return nil, err
	}
	return config, nil
}
