package snapfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
)

// maxStartBytes is how much of the text is searched for the first JSON field.
const maxStartBytes = 4096

// Recognises reports whether a file starts like a snapshot. It does not advance the reader.
func Recognises(file *bufio.Reader) bool {
	start, _ := file.Peek(file.Size()) // For a shorter file, Peek returns all of it.
	content := io.Reader(bytes.NewReader(start))
	if inflated, err := gzip.NewReader(bytes.NewReader(start)); err == nil {
		content = inflated
	}
	decoder := jsontext.NewDecoder(io.LimitReader(textfile.AsUTF8(content), maxStartBytes))
	next := func() string {
		token, err := decoder.ReadToken()
		if err != nil {
			return ""
		}
		return token.String()
	}
	if next() != "{" {
		return false
	}
	name := next()
	if name == "kind" {
		return next() == fileKind
	}
	// A tool such as jq may have reordered the fields. No Kubernetes object has any of these fields.
	return slices.Contains([]string{
		"formatVersion", "takenAt", "cluster", "dump", "namespace", "serverVersion", "failures", "nodes", "pods", "policies", "history",
	}, name)
}
