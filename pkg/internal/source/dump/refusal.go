package dump

import (
	"archive/tar"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// refusal is a reason for refusing a dump that already says what to do.
type refusal string

func (r refusal) Error() string { return string(r) }

const takes = "--from takes the file of 'kubectl headroom snapshot', the output of 'kubectl get -o yaml' or json " +
	"or of 'kubectl cluster-info dump', or a troubleshoot.sh support bundle"

const (
	errForeign   refusal = "it is not a snapshot or a dump; " + takes
	errEmpty     refusal = "it is empty; " + takes
	errNoObjects refusal = "it holds no nodes, pods or events; dump them with 'kubectl get nodes,pods,events -A -o yaml'"
	errNoTime    refusal = "no object in it bears a time, so it is not as a cluster gave it; dump it again, and leave it unedited"
	errManifests refusal = "it holds manifests, not the state of a cluster; to try them on one, use 'kubectl headroom fit -f'"
	errPrinted   refusal = "it is text that kubectl prints for people; dump the objects with " +
		"'kubectl get nodes,pods,events -A -o yaml', or pipe the text to 'kubectl headroom why --message -'"
	errZip refusal = "it is a zip archive; unpack it, and give the folder"
	errCut refusal = "it is cut short; copy it again, or make it anew"
)

// printedForPeople matches the first line of kubectl describe, and the headers of kubectl get and kubectl events.
var printedForPeople = regexp.MustCompile(`^\s*(Name:\s|(NAMESPACE|NAME|LAST SEEN) {2,}[A-Z])`)

// syntaxError is text that does not parse.
type syntaxError struct{ cause error }

func (e syntaxError) Error() string { return kubeapi.OneLine(e.cause.Error()) }

// explain gives every error a remedy.
func explain(err error) error {
	if inFile, ok := errors.AsType[*fileError](err); ok {
		return fmt.Errorf("%s: %w", inFile.name, explain(inFile.cause))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if past, ok := errors.AsType[excess](err); ok {
		return fmt.Errorf("%w; check that it is the right one, or dump fewer namespaces", past)
	}
	if reason, ok := errors.AsType[refusal](err); ok {
		return reason
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCut
	case isA[syntaxError](err), isA[flate.CorruptInputError](err),
		errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader), errors.Is(err, tar.ErrHeader):
		return fmt.Errorf("it is damaged (%w); copy it again, or make it anew", err)
	}
	return err
}

// fileError names the file, within a folder or an archive, that an error is about.
type fileError struct {
	name  string
	cause error
}

func (e *fileError) Error() string { return e.name + ": " + e.cause.Error() }

func isA[Type error](err error) bool {
	_, ok := errors.AsType[Type](err)
	return ok
}
