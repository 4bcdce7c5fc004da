package test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/cmd"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
	"github.com/kubectl-headroom/kubectl-headroom/test/apiserver"
)

func TestWatchForetellsALeakAndRidesOutTheAPIServer(t *testing.T) {
	t.Parallel()
	server, err := apiserver.Start("recordings/memory/before")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	server.Fail(apiserver.Fault{Match: regexp.MustCompile("watch=true"), Action: "hang"})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() {
		args := []string{"nodes", "reserved", "-w", "--interval", "1s", "-o", "json", "--kubeconfig", os.DevNull, "--server", server.URL}
		cmd.Run(ctx, args, genericiooptions.IOStreams{Out: writer, ErrOut: io.Discard}, cmd.Build{})
		writer.Close()
	}()
	rounds := json.NewDecoder(reader)
	until := func(holds func(*report.Node) bool) (node report.Node) {
		for range 30 {
			if node = (report.Node{}); rounds.Decode(&node) != nil || holds(&node) {
				return node
			}
		}
		t.Fatalf("still %+v", node)
		return node
	}
	start := until(func(*report.Node) bool { return true }).ObservedAt
	server.Requests()

	// The pods' cgroup loses 10Mi every 10s, from 500Mi above the 100Mi threshold.
	var node report.Node
	for step := range int64(6) {
		server.Advance(10 * time.Second)
		at, available := start.Add(time.Duration(step+1)*10*time.Second), (600-10*step)<<20
		sample := `${1}"memory":{"time":"` + at.Format(time.RFC3339) + `","availableBytes":` + strconv.FormatInt(available, 10)
		if err := server.Edit("kubelets/reserved/summary.json", `(?s)("name": ?"pods".*?)"memory": ?\{\s*"time": ?"[^"]*",\s*"availableBytes": ?\d+`, sample); err != nil {
			t.Fatal(err)
		}
		if node = until(func(n *report.Node) bool { return *n.HeadroomBytes == available-100<<20 }); step < 2 && node.Trend.SecondsLeft != nil {
			t.Errorf("a time was given after %d samples", len(node.Trend.Headroom))
		}
	}
	if left := node.Trend.SecondsLeft; left == nil || *left < 360 || *left > 540 {
		t.Errorf("450Mi at 1Mi/s gave %+v", node.Trend)
	}
	if slices.ContainsFunc(server.Requests(), func(r string) bool { return strings.Contains(r, "configz") || strings.Contains(r, "limit=") }) {
		t.Error("objects were listed again, or configz was read again")
	}

	// Wherever in a round the server goes, the last figures stay and no kubelet is blamed.
	server.Fail(apiserver.Fault{Match: regexp.MustCompile("."), Action: "503"})
	if stale := until(func(n *report.Node) bool { return n.Stale || n.KubeletError != "" }); stale.HeadroomBytes == nil || stale.KubeletError != "" {
		t.Errorf("got %+v", stale)
	}
	server.Mend()
	until(func(n *report.Node) bool { return !n.Stale && n.KubeletError == "" })
}
