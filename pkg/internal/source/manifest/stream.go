package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/units"
)

// Add reads a stream of YAML documents or JSON objects. name identifies the stream in errors.
func (in *Reader) Add(name string, r io.Reader) error {
	content, err := readText(r)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	objects, isJSON := splitJSON(content)
	if !isJSON {
		return in.addYAML(name, content)
	}
	if err := in.addObjects(name, objects); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// readText returns UTF-8 with Unix line ends, however the file was saved.
func readText(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(textfile.AsUTF8(r), maxFileBytes))
	if err != nil || int64(len(content)) == maxFileBytes {
		return nil, errors.Join(err, errors.New("it is damaged, or larger than the maximum of "+units.Exact(maxFileBytes)))
	}
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	// Concatenated files can have a byte-order mark at the start of each part.
	content = bytes.ReplaceAll(content, []byte("\n\ufeff"), []byte("\n"))
	return content, nil
}

func splitJSON(content []byte) (objects []json.RawMessage, isJSON bool) {
	decoder := json.NewDecoder(bytes.NewReader(content))
	for {
		var object json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return objects, errors.Is(err, io.EOF)
		}
		objects = append(objects, object)
	}
}

func (in *Reader) addYAML(name string, content []byte) error {
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return syntaxError(name, number, document, err)
		}
		if err := in.aliases.Add(document); err != nil {
			return fmt.Errorf("%s: document %d: %w", name, number, err)
		}
		object, err := yaml.YAMLToJSON(document)
		if err != nil {
			return syntaxError(name, number, document, err)
		}
		in.mayBeTruncated = isUnclosedLastDocument(content, document)
		err = in.addObject(name, object)
		in.mayBeTruncated = false
		if err != nil {
			return fmt.Errorf("%s: document %d: %w", name, number, err)
		}
	}
}

// isUnclosedLastDocument reports whether a document ends the stream without a closing bracket.
// Only such a document can be truncated and still parse.
func isUnclosedLastDocument(content, document []byte) bool {
	document = bytes.TrimSpace(document)
	closed := bytes.HasSuffix(document, []byte("}")) || bytes.HasSuffix(document, []byte("]"))
	return !closed && bytes.HasSuffix(bytes.TrimSpace(content), document)
}

func syntaxError(name string, number int, document []byte, cause error) error {
	reason := strings.TrimPrefix(cause.Error(), "yaml: ")
	return fmt.Errorf("%s: document %d is not valid YAML or JSON (%s); %s", name, number, reason, hint(document))
}

// hint guesses why a document does not parse.
func hint(document []byte) string {
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(document), []byte("```")):
		return "remove the Markdown fence around it"
	case bytes.HasPrefix(bytes.TrimSpace(document), []byte("//")):
		return "JSON has no comments; remove them"
	case bytes.Contains(document, []byte("{{")):
		return "render a Helm chart first, with 'helm template'"
	case bytes.Contains(document, []byte("\n\t")):
		return "indent with spaces, not tabs"
	case bytes.Contains(document, []byte("\u00a0")):
		return "it has non-breaking spaces, as from a web page; replace them"
	}
	return "fix it there; lines count from the start of that document"
}
