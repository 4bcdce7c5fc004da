package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// newFailure converts an error to the form in which a snapshot records it.
func newFailure(read snapshot.Read, err error) snapshot.Failure {
	return snapshot.Failure{Read: read, Cause: causeOf(read, err), Message: kubeapi.OneLine(err.Error())}
}

func causeOf(read snapshot.Read, err error) snapshot.Cause {
	if status, answered := errors.AsType[*kubeapi.StatusError](err); answered {
		return causeOfStatus(read, status)
	}
	switch {
	case isA[kubeapi.TimeoutError](err), errors.Is(err, context.DeadlineExceeded):
		return snapshot.TimedOut
	case errors.Is(err, errOutOfTime):
		return snapshot.Skipped
	case isA[kubeapi.MalformedError](err):
		return snapshot.Intercepted
	case isA[kubeapi.TooLargeError](err):
		return snapshot.OtherError
	case isPluginFailure(err):
		return snapshot.LoginRefused
	}
	// We connect only to the API server, so a connection error says nothing about a kubelet.
	return snapshot.Disconnected
}

func causeOfStatus(read snapshot.Read, status *kubeapi.StatusError) snapshot.Cause {
	refused := status.Code == http.StatusUnauthorized || status.Code == http.StatusForbidden
	fromKubelet := (read == snapshot.ReadSummary || read == snapshot.ReadConfigz) && !status.FromAPIServer && !status.IsPage
	switch {
	case status.Code == http.StatusTooManyRequests:
		return snapshot.Skipped
	case refused && fromKubelet:
		return snapshot.KubeletRefused
	case status.Code == http.StatusUnauthorized:
		return snapshot.LoginRefused
	case refused && status.FromAPIServer:
		return snapshot.Forbidden
	case refused, status.IsPage, status.Code < http.StatusBadRequest:
		return snapshot.Intercepted
	case status.Code == http.StatusNotFound:
		return snapshot.NotServed
	case showsNoRoute(status.Message):
		return snapshot.NoRoute
	}
	return snapshot.OtherError
}

// showsNoRoute reports whether the API server could not reach the node. It matches the messages of apimachinery's proxy.Transport, konnectivity and
// strategy.ResourceLocation. A stalled TLS handshake or a refused connection shows that the node was reached.
func showsNoRoute(message string) bool {
	has := func(words string) bool { return strings.Contains(message, words) }
	if has("TLS handshake timeout") || has("dial tcp") && has("connection refused") {
		return false
	}
	return has("error trying to reach service") || has("error dialing backend") ||
		has("No agent available") || has("address not allowed")
}

// isPluginFailure matches the message of client-go's exec authenticator, which has no error type.
func isPluginFailure(err error) bool { return strings.Contains(err.Error(), "getting credentials") }

// explain turns an error that ends the command into one line with its cause and remedy.
func (c *Client) explain(err error) error {
	const checkContext = "check the context"
	server := c.api.Host()
	status, refused := errors.AsType[*kubeapi.StatusError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case kubeapi.HasCode(err, http.StatusUnauthorized):
		return fmt.Errorf("%s did not accept your credentials, which may have expired; log in again", server)
	case kubeapi.RefusedByAPIServer(err, http.StatusForbidden):
		return fmt.Errorf("%w; ask for that permission, or choose a namespace that you may read with -n", err)
	case isForbidden(err):
		return fmt.Errorf("a proxy or gateway in front of %s refuses the request (%w); check that you are logged in to that proxy", server, err)
	case kubeapi.HasCode(err, http.StatusTooManyRequests):
		return fmt.Errorf("%s is overloaded and keeps refusing requests; try again shortly", server)
	case refused && status.Code >= http.StatusInternalServerError, kubeapi.HasCode(err, http.StatusGone):
		return fmt.Errorf("%s is failing (%w); try again, or check the control plane", server, err)
	case isA[kubeapi.TooLargeError](err):
		return fmt.Errorf("%s: %w; select fewer objects with -l or -n, or %s", server, err, checkContext)
	case isA[kubeapi.MalformedError](err), refused:
		return fmt.Errorf("%s does not answer like a Kubernetes API server (%w); %s", server, err, checkContext)
	case isPluginFailure(err):
		return fmt.Errorf("your credential plugin failed (%s); log in again", kubeapi.OneLine(err.Error()))
	case isA[*tls.CertificateVerificationError](err):
		return fmt.Errorf("the certificate of %s is not trusted (%w); %s or fetch a new kubeconfig", server, err, checkContext)
	case isA[net.Error](err), isA[kubeapi.TimeoutError](err):
		return fmt.Errorf("cannot reach the API server at %s (%w); %s and your network or VPN", server, err, checkContext)
	}
	return fmt.Errorf("cannot read from %s (%w); %s and your network or VPN", server, err, checkContext)
}

func isForbidden(err error) bool { return kubeapi.HasCode(err, http.StatusForbidden) }

func isNotFound(err error) bool { return kubeapi.HasCode(err, http.StatusNotFound) }

func isA[Type error](err error) bool {
	_, ok := errors.AsType[Type](err)
	return ok
}
