package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// rule is a recording rule or an alert, with the interval of its group.
type rule struct {
	Record, Alert, Expr string
	For                 time.Duration
	Labels              map[string]string
	interval            time.Duration
}

func readRules(path string) (rules []rule, _ error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		Groups []struct {
			Interval time.Duration
			Rules    []rule
		}
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, group := range file.Groups {
		for _, each := range group.Rules {
			each.interval = max(group.Interval, tick)
			rules = append(rules, each)
		}
	}
	return evictionRules(rules), nil
}

// The benchmark supplies the series of these two rules.
const headroomRule, allocatableRule = "node:headroom_memory:bytes", "node:headroom_pods_room:bytes"

// evictionRules returns the eviction alerts and the rules that lead to them from the supplied series, each after the rules that it reads.
func evictionRules(all []rule) (ordered []rule) {
	visited := make([]bool, len(all))
	var visit func(int)
	visit = func(i int) {
		if visited[i] || all[i].Record == headroomRule || all[i].Record == allocatableRule {
			return
		}
		visited[i] = true
		for j, other := range all {
			if other.Record != "" && strings.Contains(all[i].Expr, other.Record) {
				visit(j)
			}
		}
		ordered = append(ordered, all[i])
	}
	for i, each := range all {
		if strings.HasPrefix(each.Alert, "NodeEvicts") {
			visit(i)
		}
	}
	return ordered
}

// engine is a real VictoriaMetrics. Unlike Prometheus, it quickly takes in weeks of past samples while it runs.
type engine struct {
	url, data string
	process   *exec.Cmd
	// start is the Unix time of the first tick of the current replay. Each replay has its own weeks.
	start int64
	// rows is the number of samples of each metric in the current replay.
	rows map[string]int
}

func startEngine(folder string) (*engine, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().String()
	_ = listener.Close()
	data, err := os.MkdirTemp("", "headroom-alerts")
	if err != nil {
		return nil, err
	}
	e := &engine{url: "http://" + address, data: data, start: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Unix()}
	// With a lookback of one tick, a series ends when its rule stops returning it, as a staleness marker would end it.
	e.process = exec.Command(filepath.Join(folder, "victoria-metrics"), "-storageDataPath", data, "-httpListenAddr", address,
		"-retentionPeriod", "1200", "-search.disableCache", "-search.maxLookback", tick.String(),
		"-search.maxPointsPerTimeseries", "100000", "-search.maxQueryDuration", "5m", "-memory.allowedPercent", "30")
	if err := e.process.Start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(data))
	}
	if err := await(func() error { _, err := e.post("/health", nil, nil); return err }); err != nil {
		e.stop()
		return nil, err
	}
	return e, nil
}

func (e *engine) stop() {
	_ = e.process.Process.Kill()
	_ = e.process.Wait()
	_ = os.RemoveAll(e.data)
}

func await(check func() error) (err error) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if err = check(); err == nil {
			return nil
		}
	}
	return err
}

func (e *engine) post(path string, query url.Values, body []byte) ([]byte, error) {
	request, err := http.NewRequest(http.MethodPost, e.url+path+"?"+query.Encode(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer bytes.Buffer
	_, err = answer.ReadFrom(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s: %s: %s", path, response.Status, &answer)
	}
	return answer.Bytes(), err
}

// stored is a series with its ticks in order. The values stay text, since only the engine computes with them.
type stored struct {
	labels map[string]string
	ticks  []int
	// values has a comma after each value.
	values []byte
}

func (s *stored) add(tick int, value []byte) {
	s.ticks, s.values = append(s.ticks, tick), append(append(s.values, value...), ',')
}

// replay stores the episodes as the series of the headroom rules, and evaluates the other rules in turn.
// Each rule is one range query, whose result is stored for the rules after it.
func (e *engine) replay(rules []rule, all []episode) ([]firing, error) {
	e.start, e.rows = e.start+int64(14*day/time.Second), map[string]int{}
	inBytes := func(mib float64) []byte { return strconv.AppendInt(nil, int64(mib*(1<<20)), 10) }
	var headrooms, allocatables []stored
	var length int
	fired := make([]firing, len(all))
	for i, node := range all {
		headroom := stored{labels: map[string]string{"__name__": headroomRule, "node": strconv.Itoa(i)}}
		allocatable := stored{labels: map[string]string{"__name__": allocatableRule, "node": strconv.Itoa(i)}}
		size := inBytes(node.allocatable)
		for at, mib := range node.headroom {
			headroom.add(at, inBytes(mib))
			allocatable.add(at, size)
		}
		headrooms, allocatables = append(headrooms, headroom), append(allocatables, allocatable)
		fired[i], length = make(firing, len(node.headroom)), max(length, len(node.headroom))
	}
	if err := errors.Join(e.store(headrooms), e.store(allocatables)); err != nil {
		return nil, err
	}

	for _, each := range rules {
		result, err := e.evaluate(each, length, neededEvery(each, rules))
		switch {
		case err != nil:
		case each.Record != "":
			err = e.store(result)
		default:
			err = markFiring(fired, result, ticks(each.For))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(each.Record, each.Alert), err)
		}
	}
	return fired, nil
}

// neededEvery returns the shortest interval at which the result of a rule is read.
func neededEvery(r rule, rules []rule) (shortest time.Duration) {
	if r.Alert != "" {
		return tick
	}
	for _, other := range rules {
		if strings.Contains(other.Expr, r.Record) {
			shortest = min(cmp.Or(shortest, r.interval), other.interval)
		}
	}
	return shortest
}

// markFiring applies an alert's "for": a series fires once it has been present for that many ticks.
func markFiring(fired []firing, result []stored, pending int) error {
	for _, one := range result {
		node, err := strconv.Atoi(one.labels["node"])
		if err != nil {
			return err
		}
		for i, at := range one.ticks {
			if i >= pending && one.ticks[i-pending] == at-pending && at < len(fired[node]) {
				fired[node][at] = true
			}
		}
	}
	return nil
}

// evaluate runs a rule at its interval. Each result is repeated as often as it is needed until the next evaluation.
func (e *engine) evaluate(r rule, length int, needed time.Duration) (result []stored, _ error) {
	seconds := int64(tick / time.Second)
	answer, err := e.post("/api/v1/query_range", url.Values{
		"query": {r.Expr}, "step": {r.interval.String()},
		"start": {fmt.Sprint(e.start)}, "end": {fmt.Sprint(e.start + int64(length-1)*seconds)},
	}, nil)
	if err != nil {
		return nil, err
	}
	// encoding/json would take longer over the millions of points than the engine takes to compute them.
	for _, text := range bytes.Split(answer, []byte(`{"metric":`))[1:] {
		labels, points, _ := bytes.Cut(text, []byte(`,"values":[[`))
		points, _, _ = bytes.Cut(points, []byte(`"]]`))
		var one stored
		if err := json.Unmarshal(labels, &one.labels); err != nil {
			return nil, err
		}
		maps.Copy(one.labels, r.Labels)
		one.labels["__name__"] = r.Record
		for point := range bytes.SplitSeq(points, []byte(`"],[`)) {
			at, value, _ := bytes.Cut(point, []byte(`,"`))
			unix, err := strconv.ParseInt(string(at), 10, 64)
			if err != nil {
				return nil, err
			}
			for later := 0; later < ticks(r.interval); later += ticks(needed) {
				one.add(int((unix-e.start)/seconds)+later, value)
			}
		}
		result = append(result, one)
	}
	return result, nil
}

// store takes series of one metric, and returns when queries can see them.
func (e *engine) store(all []stored) error {
	if len(all) == 0 {
		return nil
	}
	var rows, size int
	for _, one := range all {
		rows, size = rows+len(one.ticks), size+len(one.values)
	}
	body := make([]byte, 0, size+16*rows)
	for _, one := range all {
		labels, err := json.Marshal(one.labels)
		if err != nil {
			return err
		}
		body = fmt.Appendf(body, `{"metric":%s,"values":[%s],"timestamps":[`, labels, one.values[:len(one.values)-1])
		for _, at := range one.ticks {
			body = append(strconv.AppendInt(body, e.start*1000+int64(at)*tick.Milliseconds(), 10), ',')
		}
		body = append(body[:len(body)-1], "]}\n"...)
	}
	if _, err := e.post("/api/v1/import", nil, body); err != nil {
		return err
	}
	name := all[0].labels["__name__"]
	e.rows[name] += rows
	return await(func() error { return e.checkVisible(name) })
}

// checkVisible counts the samples of a metric. The engine imports in the background, and a rule that ran too early would silently miss some.
func (e *engine) checkVisible(name string) error {
	if _, err := e.post("/internal/force_flush", nil, nil); err != nil {
		return err
	}
	answer, err := e.post("/api/v1/query", url.Values{
		"query": {fmt.Sprintf("sum(count_over_time(%s[13d]))", name)}, "time": {fmt.Sprint(e.start + int64(12*day/time.Second))},
	}, nil)
	if err == nil && !bytes.Contains(answer, fmt.Appendf(nil, `,"%d"]`, e.rows[name])) {
		return fmt.Errorf("the engine does not have %d samples of %s: %s", e.rows[name], name, answer)
	}
	return err
}
