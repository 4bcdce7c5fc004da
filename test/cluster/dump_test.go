//go:build cluster

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/cluster/harness"
)

// TestDump kills a few pods, and asks kubectl's own dumps what killed them.
func TestDump(t *testing.T) {
	if testing.Short() {
		t.Skip("boots a node")
	}
	lab := harness.StartLab(t, harness.Current)
	node := lab.BootNode(t, harness.NodeSpec{Name: "dumped", MemoryMiB: 1024})
	overLimit := mortal("over-memory-limit", harness.Hog("app", 64, 24))
	overLimit.Spec.Containers[0].Resources.Limits = harness.Memory(24)
	node.Run(t, overLimit, mortal("too-big", idle("app", 4096)), mortal("drained", idle("app", 0)))
	awaitPod(t, lab, overLimit.Name, "to be OOM-killed", wasOOMKilled)
	awaitFailure(t, lab, "too-big", "OutOfmemory", "")
	awaitPod(t, lab, "drained", "to run", isRunning)
	lab.Kubectl(t, "drain", node.Name, "--force")
	awaitEvent(t, lab, node.Name, "NodeNotSchedulable")

	sameWhyFromDump(t, lab)
}

var pastedCommand = regexp.MustCompile(`'kubectl [^']*'`)

// sameWhyFromDump holds `cluster-info dump -A`, as a folder and as a stream, to the deaths of the live cluster.
func sameWhyFromDump(t *testing.T, lab *harness.Lab) {
	t.Helper()
	why := func(from ...string) report.DeathList {
		answer := harness.HeadroomJSON[report.DeathList](t, lab, append([]string{"why", "-A"}, from...)...)
		for i := range answer.Items {
			death := &answer.Items[i]
			if len(from) > 0 {
				checkLimitsAreUnproved(t, death.Changes)
			}
			// Changes are sized on usage, which a dump lacks, and commands are aimed at what was read.
			if death.Changes != nil {
				death.Remedy, death.Changes = "", nil
			}
			death.Remedies = nil
			death.Remedy = pastedCommand.ReplaceAllString(death.Remedy, "")
		}
		answer.Notes = slices.DeleteFunc(answer.Notes, func(note report.Note) bool { return note.ID == "store-would-help" })
		return answer
	}
	var live report.DeathList
	var folder, stream string
	harness.Await(t, "a dump during which no death changes", func() error {
		before := why()
		folder = t.TempDir()
		stream = filepath.Join(t.TempDir(), "dump.txt")
		lab.Kubectl(t, "cluster-info", "dump", "-A", "--output-directory", folder)
		if err := os.WriteFile(stream, []byte(lab.Kubectl(t, "cluster-info", "dump", "-A", "-o", "yaml")), 0o600); err != nil {
			return err
		}
		live = why()
		if !reflect.DeepEqual(before.Items, live.Items) {
			return fmt.Errorf("the deaths went from %+v to %+v", before.Items, live.Items)
		}
		return nil
	})
	if len(live.Items) == 0 {
		t.Fatal("the live cluster lists no death")
	}
	for _, path := range []string{folder, stream} {
		dumped := why("--from", path)
		if !reflect.DeepEqual(dumped.Items, live.Items) {
			t.Errorf("%s gives\n%+v\nand the live cluster\n%+v", path, dumped.Items, live.Items)
		}
		if len(dumped.Notes)+len(live.Notes) > 0 && !reflect.DeepEqual(dumped.Notes, live.Notes) {
			t.Errorf("%s has the notes %+v, and the live cluster %+v", path, dumped.Notes, live.Notes)
		}
	}
}

func checkLimitsAreUnproved(t *testing.T, changes []report.Change) {
	for _, change := range changes {
		if change.Culprit && change.Change == report.ChangeLimit && !strings.Contains(strings.Join(change.Unproved, ""), "headroom is unknown") {
			t.Errorf("with no headroom to go by, the limit of %s passes for proved", change.Metadata.Name)
		}
	}
}
