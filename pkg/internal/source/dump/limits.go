package dump

import (
	"bytes"
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// limits are the maximum sizes of a dump. Most are the same as for a snapshot file.
type limits struct {
	textBytes, recordBytes int64
	// skippedBytes applies to container logs and to the total size of an archive. It bounds the time spent on data that is not parsed.
	skippedBytes int64
	// records counts files, documents and list items of any kind.
	records, values int
	// objects applies to each kind separately, except nodes.
	nodes, objects, containers int
}

func defaultLimits() limits {
	return limits{
		textBytes:    snapshot.MaxFileBytes,
		recordBytes:  snapshot.MaxRecordBytes,
		skippedBytes: 8 * units.Gi,
		records:      2_000_000,
		values:       snapshot.MaxValues,
		nodes:        snapshot.MaxNodes,
		objects:      snapshot.MaxPods,
		containers:   snapshot.MaxContainers,
	}
}

// maxNestedObjects bounds the memory needed to decode one object, because each "{}" can become a large struct.
const maxNestedObjects = 100_000

// limitError says which maximum a dump exceeds.
type limitError string

func (e limitError) Error() string { return string(e) + ", which is the supported maximum" }

func tooMany(maximum int, noun string) error {
	return limitError(fmt.Sprintf("it holds more than %d %s", maximum, noun))
}

// meter counts what is read from all files of one dump, and returns an error as soon as a limit is exceeded.
type meter struct {
	limits                               limits
	textBytes, recordBytes, skippedBytes int64
	records, values, containers          int
	aliases                              textfile.AliasLimit
}

// addText counts text that is to be parsed.
func (m *meter) addText(size int) error {
	m.textBytes += int64(size)
	m.recordBytes += int64(size)
	switch {
	case m.textBytes > m.limits.textBytes:
		return limitError("its objects take more than " + units.Exact(m.limits.textBytes))
	case m.recordBytes > m.limits.recordBytes:
		return limitError("one entry in it is larger than " + units.Exact(m.limits.recordBytes))
	}
	return nil
}

func (m *meter) skip(size int64) error {
	err := m.checkRoomFor(size)
	m.skippedBytes += size
	return err
}

// checkRoomFor rejects a file by the size in its archive header, before the file is decompressed.
func (m *meter) checkRoomFor(size int64) error {
	if size > m.limits.skippedBytes-m.skippedBytes {
		return limitError("with its logs and other files it takes more than " + units.Exact(m.limits.skippedBytes))
	}
	return nil
}

// endRecord counts a finished record, given as JSON, and resets the size for the next record.
func (m *meter) endRecord(record []byte) error {
	m.recordBytes = 0
	m.records++
	m.values += bytes.Count(record, []byte("{")) + bytes.Count(record, []byte(","))
	switch {
	case m.records > m.limits.records:
		return tooMany(m.limits.records, "entries")
	case m.values > m.limits.values:
		return tooMany(m.limits.values, "values")
	}
	return nil
}

func (m *meter) checkObjects(read snapshot.Read, count int) error {
	maximum := m.limits.objects
	if read == snapshot.ReadNodes {
		maximum = m.limits.nodes
	}
	switch {
	case count > maximum:
		return tooMany(maximum, string(read))
	case m.containers > m.limits.containers:
		return tooMany(m.limits.containers, "containers")
	}
	return nil
}
