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
	// secretPrefixLength is how much of a credential is searched for. A prefix also finds a copy that was truncated or escaped.
	secretPrefixLength = 8
	// secretEnds are the characters that can follow a credential in a text, and cannot be in one.
	secretEnds = " \t\r\n\"'<>,;()[]{}"
	redacted   = "[redacted]"
)

// credentials wraps client-go's authentication on both sides, to detect a running credential plugin and to learn what to redact.
type credentials struct {
	// authenticating counts the calls that are inside client-go's authentication and not on the network.
	authenticating atomic.Int64

	mu sync.Mutex
	// prefixes holds the start of each credential that has been sent.
	prefixes map[string]bool
}

// roundTripper is a function as an http.RoundTripper.
type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// wrapOuter wraps the whole transport, including the authentication.
func (c *credentials) wrapOuter(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		c.authenticating.Add(1)
		defer c.authenticating.Add(-1)
		return next.RoundTrip(request)
	})
}

// wrapInner wraps the network transport. It sees the final Authorization header, whether from the kubeconfig, a file or a plugin.
func (c *credentials) wrapInner(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		request = c.withSecrets(request)
		c.remember(request.Header.Get("Authorization"))
		c.authenticating.Add(-1)
		defer c.authenticating.Add(1)
		response, err := next.RoundTrip(request)
		if err == nil {
			c.redactHeaders(response.Header)
		}
		return response, err
	})
}

// redactHeaders runs before client-go logs the response headers. It removes cookies too, because a cookie can hold a session.
func (c *credentials) redactHeaders(header http.Header) {
	header.Del("Set-Cookie")
	for name, values := range header {
		if name == "Date" || name == "Content-Type" {
			continue // The client parses these two headers, and a secret such as a tenant name could match part of them by chance.
		}
		for i := range values {
			values[i] = c.redact(values[i])
		}
	}
}

// secretsKey is the context key for a call's Secrets.
type secretsKey struct{}

// withSecrets adds a call's Secrets to the request. It runs after client-go's logging, which hides only Authorization.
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

// rememberLogin records the password of a URL for redaction, both plain and encoded for basic authentication. login may be nil.
func (c *credentials) rememberLogin(login *url.Userinfo) {
	if password, given := login.Password(); given {
		c.rememberWord(password)
		c.rememberWord(base64.StdEncoding.EncodeToString([]byte(login.Username() + ":" + password)))
	}
}

// rememberWord records a secret for redaction, unless the secret is so short that it would match ordinary words.
func (c *credentials) rememberWord(secret string) {
	if len(secret) < secretPrefixLength/2 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.prefixes[secret[:min(len(secret), secretPrefixLength)]] = true
}

func (c *credentials) remember(authorization string) {
	_, secret, _ := strings.Cut(authorization, " ")
	if secret == "" {
		return
	}
	head := authorization // A very short credential alone would match ordinary words.
	if len(secret) >= secretPrefixLength {
		head = secret[:secretPrefixLength]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.prefixes[head] = true
}

// redact removes every credential that was sent from a server's text, because messages are saved in snapshots and pasted into tickets.
func (c *credentials) redact(text string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	for head := range c.prefixes {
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

// Redact removes every credential that was sent from a server's text.
func (c *Client) Redact(text string) string { return c.credentials.redact(text) }

// SigningIn reports whether a call is waiting for a credential plugin, which may be asking the user something.
func (c *Client) SigningIn() bool { return c.credentials.authenticating.Load() > 0 }
