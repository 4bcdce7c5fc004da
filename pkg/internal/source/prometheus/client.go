package prometheus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

const (
	// maxConcurrentQueries leaves most of Prometheus' 20 query slots free for dashboards and rules.
	mostAtOnce = 4
	// pingTimeout is short, because a firewall between the control plane and the pods drops packets without an error.
	pingTimeout = 5 * time.Second
	// queryTimeout equals Prometheus' own default. The API server sets no timeout on requests that it proxies.
	queryTimeout = 2 * time.Minute
)

// connection sends queries to one Prometheus.
type client struct {
	api *kubeapi.Client
	// name is shown to the user. prefix is the part of the URL's path before /api/v1.
	name, prefix string
	headers      http.Header
	// timeout is the value of --request-timeout, or zero.
	timeout time.Duration
	places  *semaphore.Weighted
}

func (s *Client) newClient(api *kubeapi.Client, name, prefix string) *client {
	return &client{
		api:     api,
		name:    name,
		prefix:  prefix,
		headers: s.address.headers,
		timeout: s.cluster.Timeout,
		places:  semaphore.NewWeighted(mostAtOnce),
	}
}

// ping checks that the server answers, with a query that reads no data.
func (c *client) ping(ctx context.Context) error {
	_, err := get[labels](ctx, c, "query", url.Values{"query": {"vector(1)"}}, pingTimeout)
	return err
}

// instant runs an instant query. Each row has one point.
func (c *client) instant(ctx context.Context, query expr, at time.Time) ([]row, error) {
	return instantOf[labels](ctx, c, query, at)
}

// ranged runs a range query, with one request for each piece of a long period. A row has a point for each step that has a value.
func (c *client) ranged(ctx context.Context, query expr, within period) ([]row, error) {
	pieces := within.pieces()
	answers := make([][]row, len(pieces))
	calls := newCalls(ctx)
	for i, piece := range pieces {
		calls.into(&answers[i], func(ctx context.Context) ([]row, error) { return rangeOf[labels](ctx, c, query, piece) })
	}
	if err := calls.wait(); err != nil {
		return nil, err
	}
	return joined(answers), nil
}

func instantOf[Labels any](ctx context.Context, c *client, query expr, at time.Time) ([]series[Labels], error) {
	rows, err := get[Labels](ctx, c, "query", url.Values{"query": {string(query)}, "time": {unix(at)}}, queryTimeout)
	return rows, c.explain(err)
}

func rangeOf[Labels any](ctx context.Context, c *client, query expr, within period) ([]series[Labels], error) {
	parameters := url.Values{
		"query": {string(query)},
		"start": {unix(within.from.Add(within.step))},
		"end":   {unix(within.to)},
		"step":  {seconds(within.step)},
	}
	rows, err := get[Labels](ctx, c, "query_range", parameters, queryTimeout)
	return rows, c.explain(err)
}

func get[Labels any](ctx context.Context, c *client, endpoint string, parameters url.Values, timeout time.Duration) ([]series[Labels], error) {
	if err := c.places.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.places.Release(1)

	timeout = cmp.Or(c.timeout, timeout)
	parameters.Set("timeout", seconds(max(timeout, time.Second)))
	// These stop Thanos and VictoriaMetrics from returning partial data, or shifting the range to fit a cache. Other servers ignore them.
	parameters.Set("partial_response", "false")
	parameters.Set("deny_partial_response", "1")
	parameters.Set("nocache", "1")
	call := kubeapi.Call{Path: c.prefix + "/api/v1/" + endpoint, Query: parameters, Timeout: timeout, Proxied: true, Secrets: c.headers}
	got, err := kubeapi.GetJSON(ctx, c.api, call, decodeAnswer[Labels])
	if err != nil {
		return nil, err
	}
	if warning, partial := got.partial(); partial {
		return nil, partialError(c.api.Redact(warning))
	}
	return got.Data.Result, nil
}

func unix(at time.Time) string { return strconv.FormatInt(at.Unix(), 10) }

// partialError is a response from which series may be missing. It is an error because a missing series would be read as zero.
type partialError string

func (e partialError) Error() string { return "its answer is partial: " + kubeapi.OneLine(string(e)) }

// explain adds the remedy to the error of a query.
func (c *client) explain(err error) error {
	if err == nil {
		return nil
	}
	_, partial := errors.AsType[partialError](err)
	_, tooLarge := errors.AsType[kubeapi.TooLargeError](err)
	_, timedOut := errors.AsType[kubeapi.TimeoutError](err)
	switch {
	case partial:
		return c.failed(err, "try again once all of the store is up")
	case tooLarge, timedOut, kubeapi.HasCode(err, http.StatusUnprocessableEntity):
		return c.failed(err, "ask about fewer nodes, or a shorter time")
	case isRefusal(err):
		return c.failed(err, "check your login to it")
	}
	return c.failed(err, "try again, or check the store")
}

func (c *client) failed(err error, remedy string) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("cannot read Prometheus at %s (%s); %s", c.name, reasonIn(err), remedy)
}

// reasonIn returns the server's own message from the JSON of a rejected query, or else the text of err.
func reasonIn(err error) string {
	var refusal answer[labels]
	status, answered := errors.AsType[*kubeapi.StatusError](err)
	if answered && kubeapi.DecodeJSON([]byte(status.Message), &refusal) == nil && refusal.Error != "" {
		return refusal.Error
	}
	return err.Error()
}
