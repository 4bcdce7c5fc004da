package textfile

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

const (
	maxAliasBytes = 16 * units.Mi
	// valueBytes is charged for each value besides its text, as an empty one takes memory too.
	valueBytes = 32
)

// Budget bounds what the YAML aliases of an input expand to. The parsers' own guard counts values, not their size.
type Budget struct {
	spent int64
}

// Charge measures a stream of documents without expanding it. What does not parse is left to its reader.
func (b *Budget) Charge(text []byte) error {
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
	return fmt.Errorf("its YAML aliases expand past the limit of %s; use fewer or smaller ones", units.Exact(maxAliasBytes))
}

// measure returns the expanded size of a node, and charges the aliases in it. It records the size of each anchor.
func (b *Budget) measure(node *yaml.Node, anchors map[*yaml.Node]int64) int64 {
	if b.spent > maxAliasBytes {
		return 0
	}
	if node.Kind == yaml.AliasNode {
		size, complete := anchors[node.Alias]
		if !complete { // It lies within its own anchor, and so expands without end.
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
