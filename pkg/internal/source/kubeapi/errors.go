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

// TimeoutError means that a call got no response within this time.
type TimeoutError time.Duration

func (e TimeoutError) Error() string { return "no answer within " + time.Duration(e).String() }

// TooLargeError means that a response is larger than a limit. Its value describes the limit.
type TooLargeError string

func (e TooLargeError) Error() string { return "the answer is past the limit of " + string(e) }

// MalformedError is a response with status 200 and the wrong content. It does not unwrap to its cause, so that truncated JSON (io.ErrUnexpectedEOF)
// is not retried like a broken connection.
type MalformedError struct{ cause error }

// Malformed returns a MalformedError, for a caller that finds the wrong content in a response that decoded correctly.
func Malformed(cause error) error { return MalformedError{cause: cause} }

func (e MalformedError) Error() string {
	return "the answer is not what was asked for: " + OneLine(e.cause.Error())
}

// StatusError is a response with another status than 200.
type StatusError struct {
	Code    int
	Message string
	// FromAPIServer is true for a Status object from the API server, and false for plain text from a kubelet behind it.
	FromAPIServer bool
	// IsPage is true for HTML, which neither the API server nor a kubelet sends.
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
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxStatusBytes)) // The status code is enough if the body cannot be read.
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

// OneLine shortens a server's text to one line that fits in a message.
func OneLine(text string) string {
	return fmt.Sprintf("%.*s", maxMessageRunes, strings.Join(strings.Fields(text), " "))
}

// HasCode reports whether err is a response with that HTTP status code.
func HasCode(err error, code int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.Code == code
}

// RefusedByAPIServer reports whether err is a response with that status code from the API server itself, not from a kubelet or a proxy.
func RefusedByAPIServer(err error, code int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.Code == code && status.FromAPIServer
}
