package snapshot

import (
	"slices"
	"strings"
	"testing"
)

func TestPossibleOwners(t *testing.T) {
	long := strings.Repeat("a", 49)
	for _, test := range []struct {
		pod  string
		want []Owner
	}{
		{"api-c4fcc5fbb-g6582", []Owner{{KindDeployment, "api"}, {KindDaemonSet, "api-c4fcc5fbb"}, {KindJob, "api-c4fcc5fbb"}}},
		{"backup-29301120-x7k2p", []Owner{{KindCronJob, "backup"}, {KindDaemonSet, "backup-29301120"}, {KindJob, "backup-29301120"}}},
		{"my-db-0", []Owner{{KindStatefulSet, "my-db"}}},
		{"agent-6pd5z", []Owner{{KindDaemonSet, "agent"}, {KindJob, "agent"}}},
		{"node-exporter-6pd5z", []Owner{{KindDaemonSet, "node-exporter"}, {KindJob, "node-exporter"}}}, // A hash has no vowels.
		{long + "-7779b9dckvzxw", []Owner{{KindDeployment, long}}},                                     // The prefix was cut to 58 characters.
		{"export", nil},
		{"", nil},
	} {
		if got := PossibleOwners(test.pod); !slices.Equal(got, test.want) {
			t.Errorf("PossibleOwners(%q) = %v, want %v", test.pod, got, test.want)
		}
	}
}

func TestDeploymentOf(t *testing.T) {
	for replicaSet, want := range map[string]Owner{
		"image-thumbs-7779b9dcd6": {KindDeployment, "image-thumbs"},
		"web-frontend":            {},
		"web":                     {},
	} {
		if got, found := DeploymentOf(replicaSet); got != want || found != (want != Owner{}) {
			t.Errorf("DeploymentOf(%q) = %v, %t, want %v", replicaSet, got, found, want)
		}
	}
}

func TestFamily(t *testing.T) {
	for workload, want := range map[Subject]Subject{
		{Kind: KindJob, Name: "report-29876543"}:      {Kind: KindCronJob, Name: "report"},
		{Kind: KindJob, Name: "migrate-2"}:            {Kind: KindJob, Name: "migrate-2"},
		{Kind: KindReplicaSet, Name: "api-5d4f8b7c9"}: {Kind: KindDeployment, Name: "api"},
		{Kind: KindStatefulSet, Name: "db-5d4f8b7c9"}: {Kind: KindStatefulSet, Name: "db-5d4f8b7c9"},
	} {
		if got := workload.Family(); got != want {
			t.Errorf("%v belongs to %v, not %v", workload, want, got)
		}
	}
}
