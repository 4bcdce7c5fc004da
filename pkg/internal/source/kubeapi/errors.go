package kubeapi

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	maxMessageRunes = 300
	maxStatusBytes  = 64 << 10
)

// TimeoutError is a call that got no answer within this time.
type TimeoutError time.Duration

func (e TimeoutError) Error() string { return "no answer within " + time.Duration(e).String() }

// TooLargeError is an answer past the limit that it names.
type TooLargeError string

func (e TooLargeError) Error() string { return "the answer is past the limit of " + string(e) }

// MalformedError is a 200 that is not what was asked for. It hides its cause from errors.Is,
// so that a document that ends early is not taken for a connection that did.
type MalformedError struct{ cause error }

// Malformed is for an answer that decodes, and that its reader finds to be about something else.
func Malformed(cause error) error { return MalformedError{cause: cause} }

func (e MalformedError) Error() string {
	return "the answer is not what was asked for: " + OneLine(e.cause.Error())
}

// StatusError is an answer other than 200.
type StatusError struct {
	Code    int
	Message string
	// FromAPIServer tells the API server's own Status from the plain text of a kubelet behind it.
	FromAPIServer bool
	// IsPage marks HTML, which neither of them sends.
	IsPage bool

	retryAfter time.Duration
}

func (e *StatusError) Error() string {
	if e.FromAPIServer && e.Message != "" {
		return e.Message
	}
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.Code, e.Message), ": ")
}

func newStatusError(response *http.Response, redact func(string) string) *StatusError {
	e := &StatusError{Code: response.StatusCode}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxStatusBytes)) // The code alone is an answer.
	status, err := decodeObject[metav1.Status](body)
	switch {
	case err == nil && status.Status == metav1.StatusFailure:
		e.Message = OneLine(redact(status.Message))
		e.FromAPIServer = true
	case strings.Contains(response.Header.Get("Content-Type"), "html"), bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")):
		e.IsPage = true
		e.Message = "a web page"
	default:
		e.Message = OneLine(redact(string(body)))
	}
	if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
		e.retryAfter = time.Duration(seconds) * time.Second
	}
	return e
}

// OneLine cuts a server's text down to what fits in a message.
func OneLine(text string) string {
	return fmt.Sprintf("%.*s", maxMessageRunes, strings.Join(strings.Fields(text), " "))
}

// HasCode reports an answer with that HTTP code.
func HasCode(err error, code int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.Code == code
}

// RefusedByAPIServer reports an answer with that code that did not come from a kubelet.
func RefusedByAPIServer(err error, code int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.Code == code && status.FromAPIServer
}
