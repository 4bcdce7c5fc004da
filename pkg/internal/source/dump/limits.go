package dump

import (
	"bytes"
	"fmt"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// limits are those of a snapshot file, and a few for what only a dump holds.
type limits struct {
	textBytes, recordBytes int64
	// skippedBytes bounds the time that is spent on logs, and on the whole of an archive.
	skippedBytes int64
	// records counts files, documents and list items of any kind.
	records, values int
	// objects applies to each kind of object but nodes.
	nodes, objects, containers int
}

func anyCluster() limits {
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

// maxObjectParts bounds the memory that one object takes to decode, as "{}" can stand for a large struct.
const maxObjectParts = 100_000

// excess names the limit that a dump is past.
type excess string

func (e excess) Error() string { return string(e) + ", which is past the limit" }

func tooMany(most int, noun string) error {
	return excess(fmt.Sprintf("it holds more than %d %s", most, noun))
}

// meter holds all the files of one dump to the limits as they stream by.
type meter struct {
	most                                 limits
	textBytes, recordBytes, skippedBytes int64
	records, values, containers          int
	aliases                              textfile.Budget
}

// addText counts text that is to be parsed.
func (m *meter) addText(size int) error {
	m.textBytes += int64(size)
	m.recordBytes += int64(size)
	switch {
	case m.textBytes > m.most.textBytes:
		return excess("its objects take more than " + units.Exact(m.most.textBytes))
	case m.recordBytes > m.most.recordBytes:
		return excess("one entry in it is larger than " + units.Exact(m.most.recordBytes))
	}
	return nil
}

func (m *meter) skip(size int64) error {
	err := m.checkRoomFor(size)
	m.skippedBytes += size
	return err
}

// checkRoomFor refuses a file by the size that its archive gives, before any of it is inflated.
func (m *meter) checkRoomFor(size int64) error {
	if size > m.most.skippedBytes-m.skippedBytes {
		return excess("with its logs and other files it takes more than " + units.Exact(m.most.skippedBytes))
	}
	return nil
}

// endRecord counts a record, given as JSON, and starts on the next.
func (m *meter) endRecord(record []byte) error {
	m.recordBytes = 0
	m.records++
	m.values += bytes.Count(record, []byte("{")) + bytes.Count(record, []byte(","))
	switch {
	case m.records > m.most.records:
		return tooMany(m.most.records, "entries")
	case m.values > m.most.values:
		return tooMany(m.most.values, "values")
	}
	return nil
}

func (m *meter) checkObjects(read snapshot.Read, count int) error {
	most := m.most.objects
	if read == snapshot.ReadNodes {
		most = m.most.nodes
	}
	switch {
	case count > most:
		return tooMany(most, string(read))
	case m.containers > m.most.containers:
		return tooMany(m.most.containers, "containers")
	}
	return nil
}
