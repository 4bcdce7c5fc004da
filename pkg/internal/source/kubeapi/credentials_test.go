package kubeapi

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func TestCredentialsInAResponseAreRedacted(t *testing.T) {
	const token = "abcd1234efgh/ijkl+mnop=="
	for _, c := range []struct{ sent, text, want string }{
		{"Bearer " + token, "bad header: Bearer " + token + ", try again", "bad header: Bearer [redacted], try again"},
		{"Bearer " + token, `map[Authorization:[Bearer ` + token + `]]`, "map[Authorization:[Bearer [redacted]]]"},
		{"Bearer " + token, "cut: abcd1234ef... twice: " + token, "cut: [redacted] twice: [redacted]"},
		{"Bearer " + token, `"Bearer%20abcd1234efgh%2Fijkl" or "abcd1234efgh\/ijkl"`, `"Bearer%20[redacted]" or "[redacted]"`},
		{"Basic dXNlcjpwYXNzd29yZA==", "got Basic dXNlcjpwYXNzd29yZA==", "got Basic [redacted]"},
		{"Bearer e", "the header Bearer e is invalid", "the header [redacted] is invalid"},
		{"", "invalid bearer token", "invalid bearer token"},
	} {
		seen := &credentials{prefixes: map[string]bool{}}
		seen.remember(c.sent)
		if got := seen.redact(c.text); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestNoErrorQuotesACredential(t *testing.T) {
	const token = "s3cr3t-t0ken-0123456789"
	for name, echo := range map[string]reply{
		"plain text":           {code: http.StatusBadRequest, body: token},
		"at the message's end": {code: http.StatusBadRequest, body: strings.Repeat("x", maxMessageRunes-7) + " " + token},
		"a Status": {code: http.StatusForbidden,
			body: `{"kind":"Status","status":"Failure","message":"` + token + `"}`},
		"a 200":                 {code: http.StatusOK, body: `{"kind":"` + token + `"}`},
		"a redirect to nowhere": {code: http.StatusFound, header: http.Header{"Location": {"%zz " + token}}},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, _ := scripted(t, echo)
			client.credentials.remember("Bearer " + token)
			_, err := Get[corev1.Pod](t.Context(), client, Call{Path: "/pod"})
			if err == nil || strings.Contains(err.Error(), token[:6]) {
				t.Errorf("%s: got %v", name, err)
			}
		})
	}
}

func TestNoHeaderOfAnAnswerQuotesACredential(t *testing.T) {
	const token = "s3cr3t-t0ken-0123456789"
	seen := &credentials{prefixes: map[string]bool{}}
	seen.remember("Bearer " + token)
	echoed := http.Header{"Location": {"/login?from=" + token}, "Set-Cookie": {"session=1"}}
	wire := seen.wrapInner(roundTripper(func(*http.Request) (*http.Response, error) {
		return &http.Response{Header: echoed, Body: http.NoBody}, nil
	}))
	response, err := wire.RoundTrip(&http.Request{})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if len(response.Header) != 1 || response.Header.Get("Location") != "/login?from=[redacted]" {
		t.Errorf("the log would show %v", response.Header)
	}
}

// The wrapper stands where client-go puts its exec authenticator.
func TestSigningInIsTheTimeInTheAuthenticator(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seen := &credentials{prefixes: map[string]bool{}}
		client := &Client{credentials: seen}
		wire := seen.wrapInner(roundTripper(func(*http.Request) (*http.Response, error) {
			time.Sleep(2 * time.Second)
			return nil, io.EOF
		}))
		transport := seen.wrapOuter(roundTripper(func(request *http.Request) (*http.Response, error) {
			time.Sleep(2 * time.Second)
			defer time.Sleep(2 * time.Second) // After a 401, the plugin runs again.
			return wire.RoundTrip(request)
		}))
		go transport.RoundTrip(&http.Request{}) //nolint:errcheck,bodyclose // There is no answer.
		time.Sleep(time.Second)
		for step, want := range []bool{true, false, true, false} {
			if client.SigningIn() != want {
				t.Errorf("at step %d it is not %t", step, want)
			}
			time.Sleep(2 * time.Second)
		}
	})
}
