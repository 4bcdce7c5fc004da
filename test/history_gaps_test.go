package test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/stores"
)

const evictionCount = "kubelet_evictions"

func seconds(moment time.Time) float64 { return float64(moment.Unix()) }

// counting replaces the kubelet's count with one that is there whenever it is above zero. count is given the recorded one.
func counting(count func(recorded int, at float64) int) stores.Relabel {
	var recorded []stores.Sample
	return func(s stores.Sample) []stores.Sample {
		if recorded == nil {
			all, _ := incidentSeries() // The samples come from it.
			recorded = slices.DeleteFunc(slices.Clone(all), func(s stores.Sample) bool { return s.Name != evictionCount })
		}
		if s.Name == evictionCount {
			return nil
		}
		if s.Name != "kubelet_node_name" {
			return []stores.Sample{s}
		}
		was := 0
		if place := slices.IndexFunc(recorded, func(c stores.Sample) bool { return c.Time == s.Time }); place >= 0 {
			was, _ = strconv.Atoi(recorded[place].Value)
		}
		value := count(was, s.Time)
		if value <= 0 {
			return []stores.Sample{s}
		}
		counter := recorded[0]
		counter.Time = s.Time
		counter.Value = strconv.Itoa(value)
		return []stores.Sample{s, counter}
	}
}

func TestHistoryOfAKubeletsCount(t *testing.T) {
	known := incidentTruth(t)
	cluster := recorded(t, "incident/after")
	first, last := seconds(known.RankedAt), seconds(known.Evicted["default/cache"])
	noReasons := stores.Drop(func(s stores.Sample) bool {
		return strings.HasPrefix(s.Name, "kube_pod_status_") && s.Labels["reason"] != ""
	})

	t.Run("born again at 1 after a restart", func(t *testing.T) {
		restarted := counting(func(recorded int, at float64) int {
			if at < first-320 {
				return 1
			}
			return recorded
		})
		store := storeFlag(t, storeOf(t, "count-restarted", stores.Prometheus, restarted, noReasons))
		if node := answer[report.Node](t, cluster, store, "nodes", "node-1", "--since=1h"); *node.Evictions != 3 {
			t.Errorf("%d evictions", *node.Evictions)
		}
	})

	t.Run("old when its kubelet is first scraped", func(t *testing.T) {
		late := stores.Drop(func(s stores.Sample) bool { return s.Labels["job"] == "kubelet" && s.Time < last+60 })
		store := storeFlag(t, storeOf(t, "count-late", stores.Prometheus, counting(func(int, float64) int { return 40 }), late))
		list := answer[report.DeathList](t, cluster, store, "why", "-A")
		if len(list.Items) != len(known.Evicted) {
			t.Errorf("%d deaths", len(list.Items))
		}
		for _, note := range list.Notes {
			if strings.Contains(note.Message, "show no growth") {
				t.Errorf("with no samples, it says: %s", note.Message)
			}
		}
	})

	for name, lost := range map[string]string{"store": "", "state-metrics": "kube_"} {
		t.Run("risen in a gap of the "+name, func(t *testing.T) {
			gap := stores.Drop(func(s stores.Sample) bool {
				return strings.HasPrefix(s.Name, lost) && s.Time > first-200 && s.Time < last+35
			})
			older := counting(func(recorded int, _ float64) int { return recorded + 4 })
			store := storeFlag(t, storeOf(t, "count-gap-"+name, stores.Prometheus, older, gap))
			list := answer[report.DeathList](t, cluster, store, "why", "-A")
			if len(list.Items) != len(known.Evicted) {
				t.Errorf("%d deaths", len(list.Items))
			}
			for _, death := range list.Items {
				if death.Metadata.Name == "" || death.Signal == "" || !death.Time.IsZero() {
					t.Errorf("%q died at %s, of %q", death.Metadata.Name, death.Time, death.Signal)
				}
			}
		})
	}
}

// The store may itself have been down with the node.
func TestHistoryThatStartsAfterTheFirstDeath(t *testing.T) {
	start := seconds(incidentTruth(t).RankedAt) + 40
	store := storeFlag(t, storeOf(t, "started-late", stores.Prometheus, stores.Drop(func(s stores.Sample) bool { return s.Time < start })))
	list := answer[report.DeathList](t, recorded(t, "incident/just-after"), store, "why", "-A")
	if slices.Contains(noteIDs(list.Notes), "store-failed") || len(list.Items[0].Culprits) == 0 {
		t.Errorf("the last death has the culprits %v, and the notes are %v", list.Items[0].Culprits, list.Notes)
	}
}

func TestHistoryFarBeyondTheRetention(t *testing.T) {
	cluster, store := recorded(t, "incident/after"), storeFlag(t, storeOf(t, "beyond", stores.Prometheus))
	if node := answer[report.Node](t, cluster, store, "nodes", "node-1", "--since=70d"); *node.Evictions != 3 {
		t.Errorf("%d evictions", *node.Evictions)
	}
	if _, stderr, _ := run(t, cluster, store, "why", "nobody"); !strings.Contains(stderr, "in the last 10m") {
		t.Errorf("it speaks for a time that the store does not have: %s", stderr)
	}
	if list := answer[report.DeathList](t, cluster, store, "why", "-A", "-l", "app=api"); !slices.Contains(noteIDs(list.Notes), "labels-borrowed") {
		t.Errorf("nothing says that -l misses the pods that are gone: %v", list.Notes)
	}
}
