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

// maxStartBytes is how far into the text the first member is looked for.
const maxStartBytes = 4096

// Recognises reports whether a file starts as a snapshot does. It consumes none of it.
func Recognises(file *bufio.Reader) bool {
	start, _ := file.Peek(file.Size()) // A shorter file is given whole.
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
	// A tool such as jq may have put the members in another order. No Kubernetes object has any of these.
	return slices.Contains([]string{
		"formatVersion", "takenAt", "cluster", "dump", "namespace", "serverVersion", "failures", "nodes", "pods", "policies", "history",
	}, name)
}
