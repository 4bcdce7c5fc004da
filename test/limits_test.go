package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func TestOOMKillsCameWithinTheRange(t *testing.T) {
	const mi = 1 << 20
	live := recorded(t, "limits/before")
	for line := range strings.Lines(readFile(t, "recordings/limits/growth.txt")) {
		var name string
		var lived, died int64
		if _, err := fmt.Sscanf(line, "%s lived through %dMi, and at %dMi was OOMKilled", &name, &lived, &died); err != nil {
			t.Fatal(line, err)
		}
		limit := answer[report.Pod](t, "pod", name, live).Limit
		// The kernel charges in batches, and can free a little of its own.
		if died*mi < *limit.OOMRoomBytes || (lived-1)*mi > *limit.OOMRoomHighBytes {
			t.Errorf("said %d to %d bytes, and %s", *limit.OOMRoomBytes, *limit.OOMRoomHighBytes, line)
		}
		growth := answer[report.Pod](t, "pod", name, live, "--grow", fmt.Sprint(died, "Mi")).Growth
		if growth.Outcome == report.Survives {
			t.Errorf("said that it survives, and %s", line)
		}
	}
}
