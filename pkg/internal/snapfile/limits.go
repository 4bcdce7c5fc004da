package snapfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Limits on a file. Kubernetes supports 5,000 nodes, 150,000 pods and 300,000 containers.
const (
	maxFileBytes   = units.Gi
	maxRecordBytes = 8 * units.Mi
	maxInflation   = 200
	maxContainers  = 2_000_000
)

// guard stops a file that is past a limit while it is being read, before it has cost much memory.
type guard struct {
	r             io.Reader
	stored        *countingReader
	total, record int64
}

func (g *guard) Read(p []byte) (int, error) {
	n, err := g.r.Read(p)
	g.total += int64(n)
	g.record += int64(n)
	switch {
	case g.total > maxRecordBytes/2 && g.total > maxInflation*g.stored.n:
		return 0, tooLarge(fmt.Sprintf("it inflates to more than %d times its size", maxInflation))
	case g.total > maxFileBytes:
		return 0, tooLarge("it is larger than " + units.Exact(maxFileBytes))
	case g.record > maxRecordBytes:
		return 0, tooLarge("one record in it is larger than " + units.Exact(maxRecordBytes))
	}
	return n, err
}

func (g *guard) counters() *json.Unmarshalers {
	return json.JoinUnmarshalers(
		counter[snapshot.Node](g, snapshot.MaxNodes, "nodes"),
		counter[snapshot.Pod](g, snapshot.MaxPods, "pods"),
		counter[snapshot.Event](g, snapshot.MaxPods, "events"),
		counter[snapshot.Container](g, maxContainers, "containers"),
	)
}

type counted interface {
	snapshot.Node | snapshot.Pod | snapshot.Event | snapshot.Container
}

// counter counts the records of one type, and leaves decoding them to the default rules.
func counter[Record counted](g *guard, most int, noun string) *json.Unmarshalers {
	seen := 0
	return json.UnmarshalFromFunc(func(*jsontext.Decoder, *Record) error {
		g.record = 0
		seen++
		if seen > most {
			return tooLarge(fmt.Sprintf("it holds more than %d %s", most, noun))
		}
		return errors.ErrUnsupported
	})
}

func tooLarge(reason string) refusal {
	return refusal(reason + ", which is past what any cluster needs; check that it is the right file")
}

type countingReader struct {
	r io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}
