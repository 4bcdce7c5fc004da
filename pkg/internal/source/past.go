package source

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// past is the Source for --at. It rebuilds snapshots from Prometheus, and uses the live cluster for everything else.
type past struct {
	*live
	moment units.Moment
	zone   *time.Location
	// last is the latest snapshot, and now the time at which it was rebuilt.
	last *snapshot.Snapshot
	now  time.Time
}

func (p *past) Read(ctx context.Context, request Request) (*snapshot.Snapshot, error) {
	// Connect makes the first request to the API server, whose response gives the cluster's current time.
	if _, err := p.prometheus.Connect(ctx); err != nil {
		return nil, err
	}
	p.now = p.client.API().Now()
	at := p.moment(p.now).Truncate(time.Second)
	if at.After(p.now) {
		return nil, fmt.Errorf("--at %s is in the future, as it is now %s; give a past time, and add its time zone if it is not your local time",
			at.UTC().Format(time.RFC3339), p.now.Format(time.RFC3339))
	}
	snap, err := p.prometheus.read(ctx, request, at)
	p.last = snap
	return snap, err
}

// History returns the last snapshot, without events. The cluster's current events would include some from after --at.
func (p *past) History(context.Context, string, string) (*snapshot.Snapshot, error) {
	return p.last, nil
}

func (p *past) Follow(Request) (Feed, error) {
	return nil, errors.New("--watch and --at cannot be used together; leave out one of them")
}

func (p *past) Label() string {
	if p.last == nil {
		return ""
	}
	at := p.last.TakenAt
	when := units.Age(p.now.Sub(at)) + " ago"
	if _, offset := at.In(p.zone).Zone(); offset != 0 {
		when = at.In(p.zone).Format("2006-01-02 15:04:05 MST") + ", " + when
	}
	return "As it was at " + at.Format(time.RFC3339) + " (" + when + "), by Prometheus at " + p.last.Prometheus.Name + "."
}
