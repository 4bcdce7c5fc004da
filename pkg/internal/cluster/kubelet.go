package cluster

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	// maxCalls is how many calls are under way at once.
	maxCalls = 64
	// The first call goes alone for this part of a timeout, in case it is refused and the rest need not be made.
	probeShare = 10

	maxConfigzBytes = units.Mi
	maxSummaryBytes = 15 * units.Mi
)

// kubeletDeadline bounds all kubelet calls together, so that many hung kubelets cannot stall the answer.
func kubeletDeadline(timeout time.Duration, nodes int) time.Duration {
	return 3*timeout + time.Duration(nodes)*10*time.Millisecond
}

// kubeletReader makes one round of calls through the API server's node proxy.
type kubeletReader struct {
	*Client
	Request
	// refusal is the API server's 403. It holds for every node, so it is learnt once.
	refusal atomic.Pointer[error]

	mu       sync.Mutex
	vanished []*snapshot.Node
}

// readKubelets fills in each node's Config and Summary, or the reason for their absence.
// It returns the nodes that were deleted meanwhile.
func (c *Client) readKubelets(ctx context.Context, request Request, nodes []*snapshot.Node) (vanished []*snapshot.Node) {
	ctx, cancel := context.WithTimeoutCause(ctx, kubeletDeadline(request.KubeletTimeout, len(nodes)), errOutOfTime)
	defer cancel()
	r := &kubeletReader{Client: c, Request: request}
	reads := []snapshot.Read{snapshot.ReadConfigz, snapshot.ReadSummary}
	if request.Source == snapshot.MetricsServer {
		reads = reads[:1]
	}

	var calls errgroup.Group
	calls.SetLimit(maxCalls)
	probed := false
	for _, node := range nodes {
		// A watch hands in what it already knows.
		settled := map[snapshot.Read]bool{
			snapshot.ReadConfigz: node.Config != nil || node.Failure(snapshot.ReadConfigz) != nil,
			snapshot.ReadSummary: node.Summary != nil,
		}
		for _, read := range reads {
			switch {
			case node.Serverless() != "", settled[read]:
				continue
			case node.Unreachable():
				r.record(node, snapshot.Failure{Read: read, Cause: snapshot.Unreachable})
				continue
			}
			done := make(chan struct{})
			calls.Go(func() error {
				defer close(done)
				r.read(ctx, node, read)
				return nil
			})
			if !probed {
				probed = true
				select {
				case <-done:
				case <-time.After(request.KubeletTimeout / probeShare):
				}
			}
		}
	}
	_ = calls.Wait() // Failures are recorded on the nodes.
	return r.vanished
}

func (r *kubeletReader) read(ctx context.Context, node *snapshot.Node, read snapshot.Read) {
	var err error
	switch refusal := r.refusal.Load(); {
	case refusal != nil:
		err = *refusal
	case read == snapshot.ReadConfigz:
		err = r.get(ctx, r.proxy(node, "configz", maxConfigzBytes), func(body []byte) (err error) {
			node.Config, err = decodeConfigz(body)
			return err
		})
	default:
		err = r.readSummary(ctx, node, !r.FullSummary)
		// The short form survives the filesystem errors that make the full one fail.
		if r.FullSummary && hasCode(err, http.StatusInternalServerError) {
			err = r.readSummary(ctx, node, true)
		}
	}

	status, _ := errors.AsType[*statusError](err)
	switch {
	case err == nil:
	case refusedByAPIServer(err, http.StatusNotFound) && status.message == `nodes "`+node.Name+`" not found`:
		r.mu.Lock()
		defer r.mu.Unlock()
		r.vanished = append(r.vanished, node)
	case refusedByAPIServer(err, http.StatusForbidden):
		r.refusal.CompareAndSwap(nil, &err)
		fallthrough
	default:
		r.record(node, failure(read, err))
	}
}

func (r *kubeletReader) readSummary(ctx context.Context, node *snapshot.Node, short bool) error {
	call := r.proxy(node, "stats/summary", maxSummaryBytes)
	if short {
		call.query = url.Values{"only_cpu_and_memory": {"true"}}
	}
	return r.get(ctx, call, func(body []byte) (err error) {
		if node.Summary, err = decodeSummary(body); err == nil {
			node.Summary.Short, node.Summary.FullFailed = short, short && r.FullSummary
		}
		return err
	})
}

func (r *kubeletReader) proxy(node *snapshot.Node, endpoint string, maxBytes int64) call {
	return call{
		path:     "/api/v1/nodes/" + url.PathEscape(node.Name) + "/proxy/" + endpoint,
		accept:   acceptJSON,
		timeout:  r.KubeletTimeout,
		maxBytes: maxBytes,
		once:     true,
	}
}

func (r *kubeletReader) record(node *snapshot.Node, f snapshot.Failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := len(node.Failures)
	if f.Read == snapshot.ReadConfigz {
		at = 0
	}
	node.Failures = slices.Insert(node.Failures, at, f)
}
