package growth

import (
	"testing"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// diskPattern observes a pod that has written some MiB at each second. The kubelet measures the pod's files only at the given seconds,
// and the node's disk at every sample.
func diskPattern(written func(second int) int64, observed int, measuredAt ...int) report.Pattern {
	return diskPatternBeside(func(int) int64 { return 0 }, written, 0, observed, measuredAt...)
}

// diskPatternBeside is diskPattern for a pod of some age, on a node where others write too.
func diskPatternBeside(others, written func(second int) int64, age time.Duration, observed int, measuredAt ...int) report.Pattern {
	owner := snapshot.Owner{Kind: snapshot.KindDeployment, Name: "exporter"}
	disk := snapshot.Curve{Consumer: snapshot.Consumer{Node: node, Resource: snapshot.DiskResource}}
	files := snapshot.Curve{Consumer: disk.Consumer, Owner: owner}
	files.Namespace, files.Pod = "batch", "exporter-7b6bd9446-pzxrp"
	files.Starts = []int64{epoch.Add(-age).Unix()}
	for second := 0; second <= observed; second += 10 {
		var measured int64
		for _, at := range measuredAt {
			if at <= second {
				measured = written(at)
			}
		}
		at := epoch.Add(time.Duration(second) * time.Second)
		disk.Spans = Add(disk.Spans, snapshot.DiskResource, snapshot.Measurement(at, (1400+others(second)+written(second))*mi))
		files.Spans = Add(files.Spans, snapshot.DiskResource, snapshot.Measurement(at, measured*mi+4096))
	}
	snap := &snapshot.Snapshot{TakenAt: epoch.Add(time.Duration(observed) * time.Second)}
	workload := snapshot.Subject{Kind: owner.Kind, Namespace: "batch", Name: owner.Name}
	return New(snap, []snapshot.Curve{disk, files}, nil).Of(workload, snapshot.DiskResource).Whole().Pattern
}

func steadily(second int) int64 { return int64(8 * second) }

// On the lab, a kubelet measured an emptyDir only once in the first two minutes in which its pod wrote 8Mi a second.
// In one run that was after 118 seconds, and in another after about 15.
func TestOneMeasurementOfAPodsFilesIsEnoughWhileTheDiskFillsSteadily(t *testing.T) {
	for first := 5; first <= 120; first += 5 {
		for next := first + 60; next <= first+120; next += 20 {
			for _, observed := range []int{120, 130, 180} {
				if got := diskPattern(steadily, observed, first, next); got != report.Growing {
					t.Errorf("measured at %ds and %ds, observed for %ds: %s", first, next, observed, got)
				}
			}
		}
	}
}

func TestOneDownloadIsNoGrowthOnDisk(t *testing.T) {
	for start := 0; start <= 100; start += 10 {
		download := func(second int) int64 { return int64(60 * min(max(second-start, 0), 15)) }
		for first := 60; first <= 120; first += 10 {
			if got := diskPattern(download, 180, first, first+60); got == report.Growing {
				t.Errorf("written from %ds, measured at %ds: %s", start, first, got)
			}
		}
	}
}

func TestAPodThatMayNotHaveBeenMeasuredIsNotCalledSteadyWhileTheDiskFills(t *testing.T) {
	written := func(second int) int64 { return 200 + steadily(max(second, 0)) }
	if got := diskPatternBeside(func(int) int64 { return 0 }, written, time.Hour, 110, -5, 115); got != report.UnknownPattern {
		t.Errorf("got %s", got)
	}
}

func TestANeighboursDownloadIsNoPartOfAFillingDisk(t *testing.T) {
	for measured := 10; measured <= 110; measured += 10 {
		download := func(second int) int64 { return 50 + int64(20*min(max(second-measured+15, 0), 10)) }
		for _, observed := range []int{120, 180, 300} {
			if got := diskPatternBeside(steadily, download, time.Hour, observed, measured-120, measured, measured+120); got == report.Growing {
				t.Errorf("measured at %ds, observed for %ds: %s", measured, observed, got)
			}
		}
	}
}

func TestASmallWriterAtTheStartOfAClimbIsNoPartOfIt(t *testing.T) {
	small := func(second int) int64 { return int64(min(max(second, 0)*2, 20)) }
	for _, measured := range []int{15, 20} {
		if got := diskPatternBeside(steadily, small, 0, 120, measured, measured+120); got == report.Growing {
			t.Errorf("measured at %ds: %s", measured, got)
		}
	}
}

// On the lab, a pod waited 45 seconds for its container. The only value for its files appeared after 50 seconds, and was 174Mi.
func TestAValueThatAppearsLateStillShowsAShareOfTheDisk(t *testing.T) {
	reported := func(int) int64 { return 174 }
	unreported := func(second int) int64 { return steadily(second) - reported(second) }
	if got := diskPatternBeside(unreported, reported, 45*time.Second, 130, 50); got != report.Growing {
		t.Errorf("got %s", got)
	}
}
