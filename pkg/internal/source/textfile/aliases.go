package textfile

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	maxAliasBytes = 16 * units.Mi
	// valueBytes is added to the size of each value, because an empty value also takes memory.
	valueBytes = 32
)

// AliasLimit limits the total size to which the YAML aliases of an input expand. The YAML parsers limit only the number of values.
type AliasLimit struct {
	spent int64
}

// Add adds the expanded size of the aliases in text, without expanding them, and returns an error if the total is too large.
// It ignores syntax errors, which the caller's parser reports.
func (b *AliasLimit) Add(text []byte) error {
	if !bytes.ContainsRune(text, '&') || !bytes.ContainsRune(text, '*') {
		return nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	anchors := map[*yaml.Node]int64{}
	for b.spent <= maxAliasBytes {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil
		}
		b.measure(&document, anchors)
	}
	return fmt.Errorf("its YAML aliases expand to more than the maximum of %s; use fewer or smaller aliases", units.Exact(maxAliasBytes))
}

// measure returns the expanded size of a node, and adds the size of its aliases to the total. It records the size of each anchor.
func (b *AliasLimit) measure(node *yaml.Node, anchors map[*yaml.Node]int64) int64 {
	if b.spent > maxAliasBytes {
		return 0
	}
	if node.Kind == yaml.AliasNode {
		size, complete := anchors[node.Alias]
		if !complete { // The alias is inside its own anchor, so it would expand forever.
			size = maxAliasBytes + 1
		}
		b.spent += size
		return size
	}
	size := valueBytes + int64(len(node.Value))
	for _, child := range node.Content {
		size += b.measure(child, anchors)
	}
	if node.Anchor != "" {
		anchors[node] = size
	}
	return size
}
