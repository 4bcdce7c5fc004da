// Package nodelifecycle holds what kube-controller-manager does about a lost node.
// Upstream names in comments are in k8s.io/kubernetes/pkg/controller.
package nodelifecycle

import (
	"time"

	"k8s.io/apimachinery/pkg/util/version"
)

// Timings are kube-controller-manager's flags, which no API shows.
type Timings struct {
	Grace         time.Duration // --node-monitor-grace-period
	Rate          float64       // --node-eviction-rate
	SecondaryRate float64       // --secondary-node-eviction-rate
	UnhealthyZone float64       // --unhealthy-zone-threshold
	LargeZone     int           // --large-cluster-size-threshold
}

// DefaultTimings returns the flags' defaults, except for Grace, which depends on the version: see GraceFor.
func DefaultTimings() Timings {
	return Timings{Rate: 0.1, SecondaryRate: 0.01, UnhealthyZone: 0.55, LargeZone: 50}
}

// GraceFor returns the default --node-monitor-grace-period of a control plane.
func GraceFor(serverVersion string) time.Duration {
	v, err := version.ParseGeneric(serverVersion)
	if err == nil && v.Minor() < 32 {
		return 40 * time.Second
	}
	return 50 * time.Second
}

// PodGCDelay is how long pods exist after their Node is deleted: podgc waits 40s, and runs every 20s.
const PodGCDelay = 50 * time.Second
