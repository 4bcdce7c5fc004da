package snapfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
)

//go:embed demo.json.gz
var demo []byte

// refusal is an error about a file whose text already includes the remedy.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errNotSnapshot refusal = "it is not a snapshot; make one with 'kubectl headroom snapshot FILE'"
	errEmpty       refusal = "it is empty; make a snapshot with 'kubectl headroom snapshot FILE'"
	errTruncated   refusal = "it is cut short; copy it again or take a new snapshot"
)

type kind string

func (k *kind) UnmarshalText(text []byte) error {
	*k = kind(text)
	if *k != fileKind {
		return errNotSnapshot
	}
	return nil
}

type version int

func (v *version) UnmarshalJSON(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if err == nil && n > FormatVersion {
		return refusal(fmt.Sprintf("it has format version %d and this release reads up to %d; run 'kubectl krew upgrade headroom'",
			n, FormatVersion))
	}
	*v = version(n)
	return err
}

// Demo returns the snapshot of a lab cluster that is built into the binary.
func Demo() (*snapshot.Snapshot, error) { return Decode("the demo", bytes.NewReader(demo)) }

// Decode reads a snapshot, compressed or not. name identifies the input in errors.
func Decode(name string, r io.Reader) (*snapshot.Snapshot, error) {
	s, err := decode(r, defaultLimits())
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	s.Sort()
	return s, nil
}

func decode(r io.Reader, most limits) (*snapshot.Snapshot, error) {
	content := bufio.NewReader(r)
	start, err := content.Peek(2)
	packed := bytes.Equal(start, []byte{0x1f, 0x8b})
	switch {
	case len(start) == 0 && errors.Is(err, io.EOF):
		return nil, errEmpty
	case len(start) == 0:
		return nil, withoutPath(err)
	case packed:
		inflated, err := gzip.NewReader(content)
		if err != nil {
			return nil, errTruncated
		}
		content = bufio.NewReader(inflated)
	}

	var document file
	measured := &meter{limits: most}
	text := meteredReader{from: textfile.AsUTF8(content), meter: measured}
	err = json.UnmarshalRead(text, &document, jsontext.AllowDuplicateNames(true), measured.options(document.version1Readers()))
	if exceeded, ok := errors.AsType[limitError](err); ok {
		return nil, fmt.Errorf("%w; check that it is the right file", exceeded)
	}
	if reason, ok := errors.AsType[refusal](err); ok {
		return nil, reason
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && (measured.size > 0 || packed):
		return nil, errTruncated
	case document.Kind != fileKind:
		return nil, errNotSnapshot
	case err != nil:
		return nil, damaged(err)
	}
	if err := document.validate(); err != nil {
		return nil, damaged(err)
	}
	if document.FormatVersion == 1 {
		finishVersion1(&document.Snapshot)
	}
	return &document.Snapshot, nil
}

func (f *file) validate() error {
	switch {
	case f.FormatVersion < 1:
		return errors.New("it has no formatVersion")
	case f.TakenAt.IsZero():
		return errors.New("it has no takenAt")
	case slices.ContainsFunc(f.Nodes, func(n *snapshot.Node) bool { return n == nil || n.Name == "" }):
		return errors.New("a node has no name")
	case slices.ContainsFunc(f.Pods, func(p *snapshot.Pod) bool { return p == nil || p.Name == "" }):
		return errors.New("a pod has no name")
	case f.Observation != nil && slices.ContainsFunc(f.Observation.Curves, func(c snapshot.Curve) bool { return !c.IsPlausible() }):
		return errors.New("the samples of a curve are out of order or out of range")
	}
	return nil
}

func damaged(cause error) error {
	if semantic, ok := errors.AsType[*json.SemanticError](cause); ok {
		cause = fmt.Errorf("unexpected value at %.80s", semantic.JSONPointer)
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](cause); ok {
		cause = fmt.Errorf("%w at byte %d", syntax.Err, syntax.ByteOffset)
	}
	return fmt.Errorf("it is damaged (%w); copy it again or take a new snapshot", cause)
}
