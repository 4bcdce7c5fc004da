package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

const maxMessageRunes = 300

var errOutOfTime = errors.New("the time for reading kubelets ran out")

type timeoutError time.Duration

func (e timeoutError) Error() string { return "no answer within " + time.Duration(e).String() }

type tooLargeError string

func (e tooLargeError) Error() string { return "the answer is past the limit of " + string(e) }

type malformedError struct{ error }

func (e malformedError) Error() string {
	return "the answer could not be decoded: " + oneLine(e.error.Error())
}

// statusError is an answer other than 200.
type statusError struct {
	code    int
	message string
	// fromAPIServer tells the API server's own Status from the plain text of a kubelet behind it.
	fromAPIServer bool
	retryAfter    time.Duration
	continueToken string
}

func (e *statusError) Error() string {
	if e.fromAPIServer {
		return e.message
	}
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.code, e.message), ": ")
}

func newStatusError(response *http.Response) *statusError {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // The code alone is an answer.
	e := &statusError{code: response.StatusCode}
	var status metav1.Status
	if decodeObject(body, &status) == nil && status.Status == metav1.StatusFailure {
		e.message, e.fromAPIServer, e.continueToken = oneLine(status.Message), true, status.Continue
	} else if !strings.Contains(response.Header.Get("Content-Type"), "html") {
		e.message = oneLine(string(body))
	}
	if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
		e.retryAfter = time.Duration(seconds) * time.Second
	}
	return e
}

func oneLine(text string) string {
	return fmt.Sprintf("%.*s", maxMessageRunes, strings.Join(strings.Fields(text), " "))
}

func hasCode(err error, code int) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.code == code
}

// refusedByAPIServer reports an answer with that code that did not come from a kubelet.
func refusedByAPIServer(err error, code int) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.code == code && status.fromAPIServer
}

// failure records an error as a fact.
func failure(read snapshot.Read, err error) snapshot.Failure {
	cause := snapshot.Failed
	_, timedOut := errors.AsType[timeoutError](err)
	switch {
	case timedOut, errors.Is(err, context.DeadlineExceeded):
		cause = snapshot.TimedOut
	case errors.Is(err, errOutOfTime), hasCode(err, http.StatusTooManyRequests),
		errors.Is(err, syscall.ECONNREFUSED): // Our connection is to the API server, so that says nothing of a kubelet.
		cause = snapshot.Skipped
	case refusedByAPIServer(err, http.StatusForbidden):
		cause = snapshot.Forbidden
	case hasCode(err, http.StatusNotFound):
		cause = snapshot.NotServed
	}
	return snapshot.Failure{Read: read, Cause: cause, Message: oneLine(err.Error())}
}

// explain turns an error that ends the command into one line with its cause and remedy.
func (c *Client) explain(err error) error {
	const checkContext = "check the context ('kubectl config current-context')"
	server := c.base.Host
	status, _ := errors.AsType[*statusError](err)
	_, malformed := errors.AsType[malformedError](err)
	_, tooLarge := errors.AsType[tooLargeError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, network := errors.AsType[net.Error](err)
	_, timedOut := errors.AsType[timeoutError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case hasCode(err, http.StatusUnauthorized):
		return fmt.Errorf("%s did not accept your credentials, which may have expired; log in again", server)
	case hasCode(err, http.StatusForbidden):
		return fmt.Errorf("%w; ask for that permission, or choose a namespace that you may read with -n", err)
	case hasCode(err, http.StatusTooManyRequests):
		return fmt.Errorf("%s is overloaded and keeps refusing requests; try again shortly", server)
	case status != nil && (status.code >= http.StatusInternalServerError || status.code == http.StatusGone):
		return fmt.Errorf("%s is failing (%w); try again, or check the control plane", server, err)
	case tooLarge:
		return fmt.Errorf("%s: %w; narrow the question with -l or -n, or %s", server, err, checkContext)
	case malformed, status != nil:
		return fmt.Errorf("%s does not answer like a Kubernetes API server (%w); %s", server, err, checkContext)
	case strings.Contains(err.Error(), "getting credentials"):
		return fmt.Errorf("your credential plugin failed (%s); log in again", oneLine(err.Error()))
	case untrusted:
		return fmt.Errorf("the certificate of %s is not trusted (%w); %s or fetch a new kubeconfig", server, err, checkContext)
	case network, timedOut:
		return fmt.Errorf("cannot reach the API server at %s (%w); %s and your network or VPN", server, err, checkContext)
	}
	return fmt.Errorf("cannot read from %s (%w); %s", server, err, checkContext)
}
