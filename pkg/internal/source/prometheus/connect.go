package prometheus

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/kubeapi"
)

// connectToURL uses a separate HTTP client, so that no credentials from the kubeconfig are sent to the URL.
func (s *Client) connectToURL(ctx context.Context) (*connection, error) {
	config := &rest.Config{Host: s.address.url.String(), UserAgent: s.cluster.UserAgent, Dial: s.cluster.Dial}
	config.CAFile = s.address.caFile
	api, err := kubeapi.NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use --prometheus-ca: %w; give a file of PEM certificates", err)
	}
	direct := s.newConnection(api, s.address.String(), "")
	if err := direct.ping(ctx); err != nil {
		return nil, direct.failed(err, urlRemedy(err))
	}
	return direct, nil
}

func urlRemedy(err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, malformed := errors.AsType[kubeapi.MalformedError](err)
	status, answered := errors.AsType[*kubeapi.StatusError](err)
	switch {
	case untrusted:
		return "give its CA with --prometheus-ca"
	case isRefusal(err):
		return "give a token with --prometheus-token-file or HEADROOM_PROMETHEUS_TOKEN, or a header with --prometheus-header"
	case malformed, answered && status.Code < http.StatusInternalServerError:
		return "give the part of the URL before /api/v1/query, and any login that it needs"
	}
	return "check the URL, and your network or port-forward"
}

// isWrongPath reports whether the Service answered but has no Prometheus API at that path. A port-forward would not help.
func isWrongPath(err error) bool {
	_, malformed := errors.AsType[kubeapi.MalformedError](err)
	status, answered := errors.AsType[*kubeapi.StatusError](err)
	return malformed || answered && !status.FromAPIServer && (status.Code == http.StatusNotFound || status.Code/100 == 3)
}

func isRefusal(err error) bool {
	return kubeapi.HasCode(err, http.StatusUnauthorized) || kubeapi.HasCode(err, http.StatusForbidden)
}

// connectToService reads the Service, if the user may, to fill in the port and the path that the user left out.
func (s *Client) connectToService(ctx context.Context) (*connection, error) {
	named := s.address.service
	object, err := kubeapi.Get[corev1.Service](ctx, s.cluster.API, servicesIn(named.namespace).Named(named.name))
	switch {
	case err == nil:
		named = named.completedBy(object)
	case kubeapi.HasCode(err, http.StatusNotFound):
		return nil, fmt.Errorf("there is no Service %s in namespace %s; '%s' lists them",
			named.name, named.namespace, s.cluster.Aim.ReadCommand("get", "services", "-A"))
	}
	proxied := s.proxyTo(named)
	if err := proxied.ping(ctx); err != nil {
		return nil, proxied.failed(err, s.proxyRemedy(named, err))
	}
	return proxied, nil
}

func servicesIn(namespace string) kubeapi.Call {
	return kubeapi.Resource(kubeapi.Core, namespace, "services")
}

func (s *Client) proxyTo(to service) *connection {
	target := strings.TrimSuffix(to.name+":"+to.port, ":")
	if to.tls {
		target = "https:" + to.name + ":" + to.port
	}
	return s.newConnection(s.cluster.API, to.String(), servicesIn(to.namespace).Path+"/"+target+"/proxy"+to.path)
}

func (s *Client) proxyRemedy(to service, err error) string {
	const localPort = "9090"
	scheme := "http"
	if to.tls {
		scheme = "https"
	}
	ports := strings.TrimSuffix(localPort+":"+to.port, ":")
	forward := fmt.Sprintf("run '%s', and use --prometheus %s://localhost:%s%s",
		s.cluster.Aim.ReadCommand("port-forward", "-n", to.namespace, "service/"+to.name, ports), scheme, localPort, to.path)
	switch {
	case kubeapi.RefusedByAPIServer(err, http.StatusForbidden):
		return "ask for 'get' on services/proxy, or " + forward
	case isRefusal(err):
		return "the API server's proxy does not forward credentials, so " + forward + " with --prometheus-token-file or --prometheus-header"
	case to.port != "" && isWrongPath(err):
		return "give the port and the part of the path before /api/v1/query, as in " + to.namespace + "/" + to.name + ":" + to.port + "/prometheus"
	case to.port == "":
		return "name the Service's port, as in " + to.namespace + "/" + to.name + ":9090, or " + forward
	}
	return forward
}

// completedBy fills in the port, the scheme and the path.
func (s service) completedBy(object *corev1.Service) service {
	if kind := kindOf(object); kind != nil && s.path == "" {
		s.path = kind.path
	}
	var chosen *corev1.ServicePort
	for i := range object.Spec.Ports {
		port := &object.Spec.Ports[i]
		typed := s.port != "" && (s.port == port.Name || s.port == strconv.Itoa(int(port.Port)))
		if typed || s.port == "" && (chosen == nil || portScore(port) > portScore(chosen)) {
			chosen = port
		}
	}
	if chosen == nil {
		return s
	}
	if s.port == "" {
		s.port = strconv.Itoa(int(chosen.Port))
	}
	s.tls = chosen.Port == 443 || strings.HasPrefix(chosen.Name, "https")
	return s
}

// portScore is highest for the port that most probably serves queries. Other ports may belong to sidecars.
func portScore(port *corev1.ServicePort) int {
	switch {
	case port.Port == 9090, port.Port == 8428, port.Port == 8481:
		return 2
	case port.Name == "web", strings.HasPrefix(port.Name, "http"):
		return 1
	}
	return 0
}
