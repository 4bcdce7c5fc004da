package prometheus

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
)

// Auto is the value of --prometheus that searches the cluster's Services for a Prometheus.
const Auto = "auto"

// maxTokenBytes is larger than any header that a server accepts.
const maxTokenBytes = 64 << 10

// Settings holds the --prometheus flags as the user typed them.
type Settings struct {
	// Where is a URL, NAMESPACE/SERVICE[:PORT][/PATH] or Auto.
	Where  string
	CAFile string
	// Headers are each NAME: VALUE, and Labels each NAME=VALUE.
	Headers, Labels []string
	// Token comes from the environment. TokenFile takes precedence over Token.
	TokenFile, Token string
}

// Address is a validated Settings. Its errors never quote a URL or a header, because those can contain a secret.
type Address struct {
	// At most one of url and service is set. Neither is set for Auto.
	url     *url.URL
	service service

	caFile   string
	headers  http.Header
	matchers []matcher
}

// service is a Service that is reached through the API server's proxy.
type service struct {
	namespace, name string
	// port is a name or a number. port and path are empty while they are unknown.
	port, path string
	tls        bool
}

var serviceAddress = regexp.MustCompile(`^([a-z0-9][-a-z0-9]*)/(?:(?:svc|services?)/)?([a-z0-9][-a-z0-9]*)(?::([-a-z0-9]+))?((?:/[\w:-]+)*)/?$`)

// ParseAddress checks the settings, and reads the token.
func ParseAddress(settings Settings) (Address, error) {
	address := Address{caFile: settings.CAFile, headers: http.Header{}}
	for _, header := range settings.Headers {
		if err := address.addHeader(header); err != nil {
			return Address{}, err
		}
	}
	for _, label := range settings.Labels {
		if err := address.addLabel(label); err != nil {
			return Address{}, err
		}
	}
	where := strings.TrimSpace(settings.Where)
	if strings.Contains(where, "://") {
		err := address.setURL(where, settings)
		return address, err
	}
	if match := serviceAddress.FindStringSubmatch(where); match != nil {
		address.service = service{namespace: match[1], name: match[2], port: match[3], path: match[4]}
	} else if where != Auto {
		return Address{}, errors.New("--prometheus takes a URL such as http://localhost:9090, NAMESPACE/SERVICE[:PORT], or auto")
	}
	return address, address.checkProxied(settings)
}

func (a *Address) addHeader(header string) error {
	name, value, found := strings.Cut(header, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return errors.New("--prometheus-header takes 'NAME: VALUE' on one line, such as 'X-Scope-OrgID: team-a'")
	}
	a.headers.Add(name, value)
	return nil
}

var labelName = regexp.MustCompile(`^[a-zA-Z_]\w*$`)

func (a *Address) addLabel(label string) error {
	name, value, found := strings.Cut(label, "=")
	name = strings.TrimSpace(name)
	if !found || !labelName.MatchString(name) || strings.HasPrefix(value, "~") {
		return fmt.Errorf("--prometheus-label takes NAME=VALUE, such as cluster=prod, and not %q", label)
	}
	a.matchers = append(a.matchers, is(name, strings.Trim(value, ` "`)))
	return nil
}

func (a *Address) setURL(where string, settings Settings) error {
	parsed, err := url.Parse(where)
	switch {
	case err != nil, parsed.Host == "", parsed.Scheme != "http" && parsed.Scheme != "https":
		return errors.New("--prometheus is not an http or https URL; write it like https://prometheus.example.com")
	case strings.Contains(parsed.Path, "@"): // A slash in the password made url.Parse read the login as host and path.
		return errors.New("--prometheus has an @ after a /; in a password, write / as %2F")
	case parsed.RawQuery != "", parsed.Fragment != "":
		return errors.New("--prometheus takes the server's base URL; leave out the ? or # and everything after it")
	}
	if user := parsed.User; user != nil {
		password, _ := user.Password()
		a.headers.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
		parsed.User = nil
	}
	parsed.Path = strings.TrimRight(parsed.Path, "/")
	a.url = parsed

	token := strings.TrimSpace(settings.Token)
	if settings.TokenFile != "" {
		token, err = readToken(settings.TokenFile)
		if err != nil {
			return err
		}
	} else if a.headers.Get("Authorization") != "" {
		return nil // A login in the URL or in a header takes precedence over the environment.
	}
	return a.setToken(token)
}

func readToken(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read --prometheus-token-file: %w", errors.Unwrap(err))
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(textfile.AsUTF8(file), maxTokenBytes))
	if err != nil {
		return "", fmt.Errorf("cannot read --prometheus-token-file: %w", err)
	}
	token := strings.TrimSpace(string(text))
	if token == "" {
		return "", errors.New("--prometheus-token-file is empty; put the token in it")
	}
	return token, nil
}

func (a *Address) setToken(token string) error {
	token = strings.TrimPrefix(token, "Bearer ")
	switch {
	case token == "":
		return nil
	case len(token) >= maxTokenBytes, strings.Contains(token, " "), !httpguts.ValidHeaderFieldValue(token):
		return errors.New("the token for Prometheus is too long, or has a space or a control character; give only the token, on one line")
	}
	a.headers.Set("Authorization", "Bearer "+token)
	return nil
}

// checkProxied rejects the settings that cannot work through the API server's proxy, which uses or drops these headers itself.
func (a *Address) checkProxied(settings Settings) error {
	const remedy = "; give --prometheus a URL, for example from 'kubectl port-forward'"
	if settings.CAFile != "" || settings.TokenFile != "" {
		return errors.New("the API server's proxy passes no token to a Service, and does not check its CA" + remedy)
	}
	for name := range a.headers {
		if name == "Authorization" || strings.HasPrefix(name, "Impersonate-") {
			return errors.New("the API server does not pass the header " + name + " to a Service" + remedy)
		}
	}
	return nil
}

// String returns the address in the format of --prometheus, without any password.
func (a Address) String() string {
	switch {
	case a.url != nil:
		return a.url.String()
	case a.service.name != "":
		return a.service.String()
	}
	return Auto
}

func (s service) String() string {
	return strings.TrimSuffix(s.namespace+"/"+s.name+":"+s.port, ":") + s.path
}
