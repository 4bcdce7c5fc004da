package prometheus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

const (
	// maxConcurrentQueries leaves most of Prometheus' 20 query slots free for dashboards and rules.
	maxConcurrentQueries = 4
	// pingTimeout is short, because a firewall between the control plane and the pods drops packets without an error.
	pingTimeout = 5 * time.Second
	// queryTimeout equals Prometheus' own default. The API server sets no timeout on requests that it proxies.
	queryTimeout = 2 * time.Minute
)

// connection sends queries to one Prometheus.
type connection struct {
	api *kubeapi.Client
	// name is shown to the user. prefix is the part of the URL's path before /api/v1.
	name, prefix string
	headers      http.Header
	// timeout is the value of --request-timeout, or zero.
	timeout time.Duration
	slots   *semaphore.Weighted
	// matchers come from --prometheus-label.
	matchers []matcher
	// hasAnswered is true once a query that reads data has succeeded.
	hasAnswered atomic.Bool
	lastTimeout lastTimeout
}

func (s *Client) newConnection(api *kubeapi.Client, name, prefix string) *connection {
	return &connection{
		api:      api,
		name:     name,
		prefix:   prefix,
		headers:  s.address.headers,
		matchers: s.address.matchers,
		timeout:  s.cluster.Timeout,
		slots:    semaphore.NewWeighted(maxConcurrentQueries),
	}
}

// ping checks that the server answers, with a query that reads no data.
func (c *connection) ping(ctx context.Context) error {
	_, err := get[labels](ctx, c, "query", url.Values{"query": {"vector(1)"}}, pingTimeout)
	return err
}

// instant runs an instant query. Each row has one point.
func (c *connection) instant(ctx context.Context, query expr, at time.Time) ([]row, error) {
	return instantOf[labels](ctx, c, query, at)
}

// ranged runs a range query, with one request for each piece of a long period. A row has a point for each step that has a value.
func (c *connection) ranged(ctx context.Context, query expr, within period) ([]row, error) {
	pieces := within.pieces()
	answers := make([][]row, len(pieces))
	queries := newQueryGroup(ctx)
	for i, piece := range pieces {
		queries.into(&answers[i], func(ctx context.Context) ([]row, error) { return rangeOf[labels](ctx, c, query, piece) })
	}
	if err := queries.wait(); err != nil {
		return nil, err
	}
	return joinResults(answers), nil
}

func instantOf[Labels any](ctx context.Context, c *connection, query expr, at time.Time) ([]series[Labels], error) {
	return runQuery[Labels](ctx, c, "query", url.Values{"query": {string(query)}, "time": {unix(at)}})
}

func rangeOf[Labels any](ctx context.Context, c *connection, query expr, within period) ([]series[Labels], error) {
	return runQuery[Labels](ctx, c, "query_range", url.Values{
		"query": {string(query)},
		"start": {unix(within.from.Add(within.step))},
		"end":   {unix(within.to)},
		"step":  {seconds(within.step)},
	})
}

// runQuery sends a query that reads data. It fails at once if the server did not answer a short time ago.
func runQuery[Labels any](ctx context.Context, c *connection, endpoint string, parameters url.Values) ([]series[Labels], error) {
	if err := c.lastTimeout.recent(); err != nil {
		return nil, err
	}
	ctx, cancel := c.checkIfSlow(ctx)
	defer cancel()
	rows, err := get[Labels](ctx, c, endpoint, parameters, queryTimeout)
	if err != nil {
		return nil, cmp.Or(c.lastTimeout.recent(), c.explain(err))
	}
	c.hasAnswered.Store(true)
	return rows, nil
}

func get[Labels any](ctx context.Context, c *connection, endpoint string, parameters url.Values, timeout time.Duration) ([]series[Labels], error) {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.slots.Release(1)

	timeout = cmp.Or(c.timeout, timeout)
	parameters.Set("timeout", seconds(max(timeout, time.Second)))
	// These stop Thanos and VictoriaMetrics from returning partial data, or shifting the range to fit a cache. Other servers ignore them.
	parameters.Set("partial_response", "false")
	parameters.Set("deny_partial_response", "1")
	parameters.Set("nocache", "1")
	call := kubeapi.Call{Path: c.prefix + "/api/v1/" + endpoint, Query: parameters, Timeout: timeout, Proxied: true, Secrets: c.headers}
	got, err := kubeapi.GetJSON(ctx, c.api, call, decodeResponse[Labels])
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
func (c *connection) explain(err error) error {
	_, partial := errors.AsType[partialError](err)
	_, tooLarge := errors.AsType[kubeapi.TooLargeError](err)
	_, timedOut := errors.AsType[kubeapi.TimeoutError](err)
	switch {
	case partial:
		return c.failed(err, "try again when all parts of Prometheus are up")
	case tooLarge, timedOut, kubeapi.HasCode(err, http.StatusUnprocessableEntity):
		return c.failed(err, "select fewer nodes, or a shorter time range")
	case isRefusal(err):
		return c.failed(err, "check your credentials for Prometheus")
	}
	return c.failed(err, "try again, or check that Prometheus is healthy")
}

func (c *connection) failed(err error, remedy string) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	described := fmt.Errorf("cannot read Prometheus at %s (%s); %s", c.name, reasonIn(err), remedy)
	// With --request-timeout, the HTTP client's own timer can fire first, and its error is DeadlineExceeded.
	if _, timedOut := errors.AsType[kubeapi.TimeoutError](err); timedOut || errors.Is(err, context.DeadlineExceeded) {
		return noAnswerError{described}
	}
	return described
}

// reasonIn returns the server's own message from the JSON of a rejected query, or else the text of err.
func reasonIn(err error) string {
	var refusal response[labels]
	status, answered := errors.AsType[*kubeapi.StatusError](err)
	if answered && kubeapi.DecodeJSON([]byte(status.Message), &refusal) == nil && refusal.Error != "" {
		return refusal.Error
	}
	return err.Error()
}
