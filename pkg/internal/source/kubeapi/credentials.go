package kubeapi

import (
	"encoding/base64"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// secretHead is how much of a credential is looked for, so that an echo which is cut short or escaped is found too.
	secretHead = 8
	// secretEnds are the characters that can follow a credential in a text, and cannot be in one.
	secretEnds = " \t\r\n\"'<>,;()[]{}"
	redacted   = "[redacted]"
)

// credentials watches client-go's authentication, from above and from below.
type credentials struct {
	// held counts the calls that have entered the authentication and are not on the wire.
	held atomic.Int64

	mu sync.Mutex
	// heads holds the start of each credential that has been sent.
	heads map[string]bool
}

// roundTripper is a function as an http.RoundTripper.
type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// above wraps the whole transport.
func (c *credentials) above(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		c.held.Add(1)
		defer c.held.Add(-1)
		return next.RoundTrip(request)
	})
}

// below wraps the wire, and so sees the header whether the kubeconfig, a file or a plugin gave it.
func (c *credentials) below(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		request = c.withSecrets(request)
		c.remember(request.Header.Get("Authorization"))
		c.held.Add(-1)
		defer c.held.Add(1)
		response, err := next.RoundTrip(request)
		if err == nil {
			c.redactHeaders(response.Header)
		}
		return response, err
	})
}

// redactHeaders comes before client-go's logging, which shows every header of an answer. A cookie may stand for a login.
func (c *credentials) redactHeaders(header http.Header) {
	header.Del("Set-Cookie")
	for name, values := range header {
		if name == "Date" || name == "Content-Type" {
			continue // These are read, and a tenant's name may happen to be in one.
		}
		for i := range values {
			values[i] = c.redact(values[i])
		}
	}
}

// secretsKey is that of a call's Secrets in its context.
type secretsKey struct{}

// withSecrets adds a call's Secrets. It does so below client-go's logging, which hides only Authorization.
func (c *credentials) withSecrets(request *http.Request) *http.Request {
	secrets, given := request.Context().Value(secretsKey{}).(http.Header)
	if !given {
		return request
	}
	request = request.Clone(request.Context())
	maps.Copy(request.Header, secrets)
	_, password, _ := request.BasicAuth()
	c.rememberWord(password)
	for name := range secrets {
		if name != "Authorization" {
			c.rememberWord(secrets.Get(name))
		}
	}
	return request
}

// rememberLogin takes the user and password of a URL, which may be nil. A server may echo them plain or encoded.
func (c *credentials) rememberLogin(login *url.Userinfo) {
	if password, given := login.Password(); given {
		c.rememberWord(password)
		c.rememberWord(base64.StdEncoding.EncodeToString([]byte(login.Username() + ":" + password)))
	}
}

// rememberWord leaves out what is so short that it would be found in ordinary words.
func (c *credentials) rememberWord(secret string) {
	if len(secret) < secretHead/2 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heads[secret[:min(len(secret), secretHead)]] = true
}

func (c *credentials) remember(authorization string) {
	_, secret, _ := strings.Cut(authorization, " ")
	if secret == "" {
		return
	}
	head := authorization // A very short credential would be found in ordinary words.
	if len(secret) >= secretHead {
		head = secret[:secretHead]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heads[head] = true
}

// redact takes out of a server's text every credential that was sent to it. Messages end up in snapshots and tickets.
func (c *credentials) redact(text string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	for head := range c.heads {
		text = withoutSecret(text, head)
	}
	return text
}

func withoutSecret(text, head string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(text, head)
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		kept.WriteString(redacted)
		end := strings.IndexAny(rest, secretEnds)
		if end < 0 {
			return kept.String()
		}
		text = rest[end:]
	}
}

// redactError returns err itself unless it quotes a credential.
func (c *credentials) redactError(err error) error {
	if text := c.redact(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

// Redact takes every credential that was sent out of a text that the server gave.
func (c *Client) Redact(text string) string { return c.credentials.redact(text) }

// SigningIn reports whether a call is waiting for a credential plugin, which may be asking the user something.
func (c *Client) SigningIn() bool { return c.credentials.held.Load() > 0 }
