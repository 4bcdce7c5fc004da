package snapfile

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// Format version 1 stored derived values where version 2 stores the original Kubernetes fields. This file converts each derived value to fields that
// give the same result. Kinds that version 1 did not store are recorded as not read.

// version1Readers returns the unmarshalers for version 1. They do nothing once the file has declared a later version.
func (f *file) version1Readers() *json.Unmarshalers {
	return json.JoinUnmarshalers(
		readOld(f, readVolume),
		readOld(f, readPlacement),
		readOld(f, readPolicies),
		readOld(f, readBudget),
		readOld(f, readPersistentVolume),
	)
}

func readOld[Record any](f *file, read func(*jsontext.Decoder, *Record) error) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(d *jsontext.Decoder, into *Record) error {
		if f.FormatVersion > 1 {
			return errors.ErrUnsupported
		}
		return read(d, into)
	})
}

// These types have the current fields but no custom unmarshaler, which avoids endless recursion.
type (
	volumeFields           snapshot.Volume
	placementFields        snapshot.Placement
	policiesFields         snapshot.Policies
	budgetFields           snapshot.DisruptionBudget
	persistentVolumeFields snapshot.PersistentVolume
)

func readVolume(d *jsontext.Decoder, into *snapshot.Volume) error {
	var old struct {
		volumeFields
		OnDisk    bool `json:"onDisk"`
		EmptyDir  bool `json:"emptyDir"`
		Hugepages bool `json:"hugepages"`
	}
	err := json.UnmarshalDecode(d, &old)
	*into = snapshot.Volume(old.volumeFields)
	switch {
	case old.EmptyDir:
		into.Source = snapshot.EmptyDir
	case old.OnDisk:
		into.Source = snapshot.SomeLocal
	case old.Claim != "":
		into.Source = cmp.Or(into.Source, snapshot.FromClaim)
	}
	switch {
	case old.Hugepages:
		into.Medium = corev1.StorageMediumHugePages
	case old.EmptyDir && !old.OnDisk:
		into.Medium = corev1.StorageMediumMemory
	}
	return err
}

func readPlacement(d *jsontext.Decoder, into *snapshot.Placement) error {
	var old struct {
		placementFields
		Other []string `json:"other"`
	}
	err := json.UnmarshalDecode(d, &old)
	*into = snapshot.Placement(old.placementFields)
	for _, sentence := range old.Other {
		switch sentence {
		case "scheduling gates":
			into.Gated = true
		case "resource claims":
			into.ResourceClaims = true
		case "its scheduling group":
			into.Grouped = true
		default:
			into.Scheduler = strings.TrimPrefix(sentence, "scheduler ")
		}
	}
	return err
}

type version1Job struct {
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	WaitsForFailure bool   `json:"waitsForFailure"`
}

func readPolicies(d *jsontext.Decoder, into *snapshot.Policies) error {
	var old struct {
		policiesFields
		Jobs []version1Job `json:"jobs"`
	}
	err := json.UnmarshalDecode(d, &old)
	*into = snapshot.Policies(old.policiesFields)
	for _, job := range old.Jobs {
		w := snapshot.Workload{Kind: snapshot.KindJob, Namespace: job.Namespace, Name: job.Name, Job: &snapshot.Job{}}
		if job.WaitsForFailure {
			w.Job.ReplacementPolicy = batchv1.Failed
		}
		into.Workloads = append(into.Workloads, w)
	}
	return err
}

func readBudget(d *jsontext.Decoder, into *snapshot.DisruptionBudget) error {
	var old struct {
		budgetFields
		SparesUnready bool `json:"sparesUnready"`
	}
	err := json.UnmarshalDecode(d, &old)
	*into = snapshot.DisruptionBudget(old.budgetFields)
	if old.SparesUnready {
		into.UnhealthyPolicy = policyv1.AlwaysAllow
	}
	return err
}

func readPersistentVolume(d *jsontext.Decoder, into *snapshot.PersistentVolume) error {
	var old struct {
		persistentVolumeFields
		Attached bool `json:"attached"`
	}
	err := json.UnmarshalDecode(d, &old)
	*into = snapshot.PersistentVolume(old.persistentVolumeFields)
	// Since version 2 every volume has a size.
	if !old.Attached && old.Bytes == 0 {
		into.Source = snapshot.SomeMounted
	}
	return err
}

// finishVersion1 does the conversions that need the whole snapshot.
func finishVersion1(s *snapshot.Snapshot) {
	for _, pod := range s.Pods {
		for i := range pod.Volumes {
			volume := &pod.Volumes[i]
			if volume.Claim == pod.Name+"-"+volume.Name {
				volume.Source = snapshot.Ephemeral
			}
		}
	}
	if s.Policies == nil {
		return
	}
	for _, read := range []snapshot.Read{
		snapshot.ReadDeployments, snapshot.ReadReplicaSets, snapshot.ReadReplicationControllers,
		snapshot.ReadStatefulSets, snapshot.ReadDaemonSets, snapshot.ReadCronJobs,
		snapshot.ReadAutoscalers, snapshot.ReadStorageClasses, snapshot.ReadCSINodes, snapshot.ReadServiceAccounts,
	} {
		failure := snapshot.Failure{Read: read, Cause: snapshot.NotSaved, Message: "format version 1 does not hold them"}
		s.Failures = append(s.Failures, failure)
	}
}
