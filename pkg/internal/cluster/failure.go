package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/kubeapi"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/snapshot"
)

// newFailure records an error as a fact.
func newFailure(read snapshot.Read, err error) snapshot.Failure {
	return snapshot.Failure{Read: read, Cause: causeOf(err), Message: kubeapi.OneLine(err.Error())}
}

func causeOf(err error) snapshot.Cause {
	switch {
	case isA[kubeapi.TimeoutError](err), errors.Is(err, context.DeadlineExceeded):
		return snapshot.TimedOut
	case errors.Is(err, errOutOfTime), kubeapi.HasCode(err, http.StatusTooManyRequests):
		return snapshot.Skipped
	case errors.Is(err, syscall.ECONNREFUSED):
		// Our connection is to the API server, so that says nothing of a kubelet.
		return snapshot.Skipped
	case kubeapi.RefusedByAPIServer(err, http.StatusForbidden):
		return snapshot.Forbidden
	case isNotFound(err):
		return snapshot.NotServed
	}
	return snapshot.Failed
}

// explain turns an error that ends the command into one line with its cause and remedy.
func (c *Client) explain(err error) error {
	const checkContext = "check the context ('kubectl config current-context')"
	server := c.api.Host()
	status, refused := errors.AsType[*kubeapi.StatusError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case kubeapi.HasCode(err, http.StatusUnauthorized):
		return fmt.Errorf("%s did not accept your credentials, which may have expired; log in again", server)
	case isForbidden(err):
		return fmt.Errorf("%w; ask for that permission, or choose a namespace that you may read with -n", err)
	case kubeapi.HasCode(err, http.StatusTooManyRequests):
		return fmt.Errorf("%s is overloaded and keeps refusing requests; try again shortly", server)
	case refused && status.Code >= http.StatusInternalServerError, kubeapi.HasCode(err, http.StatusGone):
		return fmt.Errorf("%s is failing (%w); try again, or check the control plane", server, err)
	case isA[kubeapi.TooLargeError](err):
		return fmt.Errorf("%s: %w; narrow the question with -l or -n, or %s", server, err, checkContext)
	case isA[kubeapi.MalformedError](err), refused:
		return fmt.Errorf("%s does not answer like a Kubernetes API server (%w); %s", server, err, checkContext)
	case strings.Contains(err.Error(), "getting credentials"):
		return fmt.Errorf("your credential plugin failed (%s); log in again", kubeapi.OneLine(err.Error()))
	case isA[*tls.CertificateVerificationError](err):
		return fmt.Errorf("the certificate of %s is not trusted (%w); %s or fetch a new kubeconfig", server, err, checkContext)
	case isA[net.Error](err), isA[kubeapi.TimeoutError](err):
		return fmt.Errorf("cannot reach the API server at %s (%w); %s and your network or VPN", server, err, checkContext)
	}
	return fmt.Errorf("cannot read from %s (%w); %s", server, err, checkContext)
}

func isForbidden(err error) bool { return kubeapi.HasCode(err, http.StatusForbidden) }

func isNotFound(err error) bool { return kubeapi.HasCode(err, http.StatusNotFound) }

func isA[Type error](err error) bool {
	_, ok := errors.AsType[Type](err)
	return ok
}
