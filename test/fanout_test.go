package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

// hungCluster has Ready nodes whose kubelets never answer. It counts the calls that hang at once.
func hungCluster(t *testing.T, nodes int) (flags []string, mostAtOnce func() int) {
	t.Helper()
	var mu sync.Mutex
	var open, most int
	count := func(change int) {
		mu.Lock()
		defer mu.Unlock()
		open += change
		most = max(most, open)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var items []string
		if strings.Contains(r.URL.Path, "/proxy/") {
			count(1)
			<-r.Context().Done()
			count(-1)
		} else if r.URL.Path == "/api/v1/nodes" {
			for i := range nodes {
				items = append(items, fmt.Sprintf(`{"metadata":{"name":"n%d"},"status":{"conditions":[{"type":"Ready","status":"True"}]}}`, i))
			}
		}
		fmt.Fprintf(w, `{"items":[%s]}`, strings.Join(items, ","))
	}))
	t.Cleanup(server.Close)
	return []string{"--kubeconfig", os.DevNull, "--server", server.URL}, func() int { count(0); return most }
}

func TestFrozenKubeletsShareOneTimeout(t *testing.T) {
	t.Parallel()
	flags, mostAtOnce := hungCluster(t, 2)
	if list := answer[report.NodeList](t, append(flags, "--kubelet-timeout", "3s")...); list.Tally.Silent != 2 || mostAtOnce() != 4 {
		t.Errorf("%d silent, with %d of the 4 calls waiting together", list.Tally.Silent, mostAtOnce())
	}
}

func TestADeadZoneDoesNotStallTheAnswer(t *testing.T) {
	t.Parallel()
	flags, _ := hungCluster(t, 300)
	list := answer[report.NodeList](t, append(flags, "--kubelet-timeout", "1s")...)
	if tally := list.Tally; tally.Unknown != 300 || tally.Silent == 0 || tally.Silent == 300 {
		t.Errorf("got %+v; the deadline should have left some kubelets unread, and not called them silent", tally)
	}
}
