package snapfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// limits bounds the JSON in a file. The compression ratio is not limited, because real snapshots of similar pods compress extremely well.
type limits struct {
	fileBytes, recordBytes int64
	// values limits the number of JSON values, because many tiny values use a lot of memory. A real file reaches fileBytes first.
	values int
	// objects is the limit for each kind of object other than nodes.
	nodes, objects, containers int
}

// defaultLimits allows more than the 5,000 nodes, 150,000 pods and 300,000 containers that Kubernetes supports.
func defaultLimits() limits {
	return limits{
		fileBytes:   snapshot.MaxFileBytes,
		recordBytes: snapshot.MaxRecordBytes,
		values:      snapshot.MaxValues,
		nodes:       snapshot.MaxNodes,
		objects:     snapshot.MaxPods,
		containers:  snapshot.MaxContainers,
	}
}

// hugeExponent matches a quantity that would take minutes to parse or to compare.
var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{5}`)

// limitError says which limit a snapshot exceeds.
type limitError string

func (e limitError) Error() string { return string(e) + ", which is more than any cluster needs" }

// meter checks the limits while a snapshot is read or written. Both use the same checks, so every saved file can be opened.
type meter struct {
	limits            limits
	size, recordStart int64
	values            int
}

func (m *meter) add(text []byte) error {
	m.size += int64(len(text))
	m.values += bytes.Count(text, []byte("{")) + bytes.Count(text, []byte(","))
	switch {
	case m.size > m.limits.fileBytes:
		return limitError("it is larger than " + units.Exact(m.limits.fileBytes))
	case m.values > m.limits.values:
		return limitError(fmt.Sprintf("it holds more than %d values", m.limits.values))
	}
	// This stops an endless record. One extra recordBytes is allowed, because the decoder reads ahead.
	return m.checkRecord(m.size - m.recordStart - m.limits.recordBytes)
}

// endRecord takes the offset at which the next record starts, or the file ends.
func (m *meter) endRecord(offset int64) error {
	size := offset - m.recordStart
	m.recordStart = offset
	return m.checkRecord(size)
}

func (m *meter) checkRecord(size int64) error {
	if size > m.limits.recordBytes {
		return limitError("one record in it is larger than " + units.Exact(m.limits.recordBytes))
	}
	return nil
}

// options makes the encoder or the decoder count the entries of each list that grows with the cluster. readers are custom unmarshalers, which run
// after an entry is counted.
func (m *meter) options(readers ...*json.Unmarshalers) json.Options {
	var writing []*json.Marshalers
	var reading []*json.Unmarshalers
	for _, each := range []hook{
		countRecords[snapshot.Node](m, m.limits.nodes, "nodes"),
		countRecords[snapshot.Pod](m, m.limits.objects, "pods"),
		countRecords[snapshot.Container](m, m.limits.containers, "containers"),
		countRecords[snapshot.PodStats](m, m.limits.containers, "samples of pods"),
		countRecords[snapshot.Curve](m, m.limits.containers, "usage curves"),
		countRecords[snapshot.Event](m, m.limits.objects, "events"),
		countRecords[snapshot.Namespace](m, m.limits.objects, "namespaces"),
		countRecords[snapshot.PriorityClass](m, m.limits.objects, "priority classes"),
		countRecords[snapshot.RuntimeClass](m, m.limits.objects, "runtime classes"),
		countRecords[snapshot.LimitRange](m, m.limits.objects, "limit ranges"),
		countRecords[snapshot.Quota](m, m.limits.objects, "quotas"),
		countRecords[snapshot.DisruptionBudget](m, m.limits.objects, "PodDisruptionBudgets"),
		countRecords[snapshot.Claim](m, m.limits.objects, "claims"),
		countRecords[snapshot.PersistentVolume](m, m.limits.objects, "volumes"),
		countRecords[snapshot.StorageClass](m, m.limits.objects, "storage classes"),
		countRecords[snapshot.CSINode](m, m.limits.objects, "CSI nodes"),
		countRecords[snapshot.Workload](m, m.limits.objects, "workloads"),
		countRecords[snapshot.ServiceAccount](m, m.limits.objects, "service accounts"),
		countRecords[snapshot.Autoscaler](m, m.limits.objects, "autoscalers"),
		countRecords[snapshot.VerticalAutoscaler](m, m.limits.objects, "vertical autoscalers"),
		countRecords[version1Job](m, m.limits.objects, "jobs"),
		{writing: json.MarshalFunc(writeQuantity), reading: json.UnmarshalFunc(readQuantity)},
	} {
		writing = append(writing, each.writing)
		reading = append(reading, each.reading)
	}
	return json.JoinOptions(
		json.WithMarshalers(json.JoinMarshalers(writing...)),
		json.WithUnmarshalers(json.JoinUnmarshalers(slices.Concat(reading, readers)...)),
	)
}

// hook is a check on one type, for both writing and reading.
type hook struct {
	writing *json.Marshalers
	reading *json.Unmarshalers
}

func countRecords[Record any](m *meter, most int, noun string) hook {
	seen := 0
	count := func(offset int64) error {
		seen++
		if seen > most {
			return limitError(fmt.Sprintf("it holds more than %d %s", most, noun))
		}
		if err := m.endRecord(offset); err != nil {
			return err
		}
		return errors.ErrUnsupported // This tells the json package to handle the record in the default way.
	}
	return hook{
		writing: json.MarshalToFunc(func(e *jsontext.Encoder, _ *Record) error { return count(e.OutputOffset()) }),
		reading: json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *Record) error { return count(d.InputOffset()) }),
	}
}

func writeQuantity(quantity *resource.Quantity) ([]byte, error) {
	text, err := quantity.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return text, checkExponent(text)
}

func readQuantity(text []byte, quantity *resource.Quantity) error {
	if err := checkExponent(text); err != nil {
		return err
	}
	return quantity.UnmarshalJSON(text)
}

func checkExponent(quantity []byte) error {
	if hugeExponent.Match(quantity) {
		return limitError("a quantity in it has an exponent of more than 4 digits")
	}
	return nil
}

type meteredReader struct {
	from  io.Reader
	meter *meter
}

func (r meteredReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if exceeded := r.meter.add(p[:n]); exceeded != nil {
		return 0, exceeded
	}
	return n, err
}

type meteredWriter struct {
	to    io.Writer
	meter *meter
}

func (w meteredWriter) Write(p []byte) (int, error) {
	if err := w.meter.add(p); err != nil {
		return 0, err
	}
	return w.to.Write(p)
}
