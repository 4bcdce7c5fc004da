// Package apiserver serves a recording as a Kubernetes API server would, with faults on request.
package apiserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Server serves one instant of a recording, and the changes that a test makes to it.
type Server struct {
	// URL is where the server listens.
	URL string

	http *httptest.Server
	// pipes is nil for a server on loopback.
	pipes *pipeListener

	mu       sync.Mutex
	files    map[string][]byte
	now      time.Time
	faults   []*Fault
	requests []string
	history  history
	// backAt is when a restart ends.
	backAt      time.Time
	cutOffUntil time.Time
}

// Start serves the folder, which is laid out like those in test/recordings, on loopback.
func Start(folder string) (*Server, error) {
	s, err := load(folder)
	if err != nil {
		return nil, err
	}
	s.http = httptest.NewServer(s)
	s.URL = s.http.URL
	return s, nil
}

// StartFiles serves files that are named as in a folder, on loopback, with its clock at the given time.
func StartFiles(files map[string][]byte, now time.Time) *Server {
	s := &Server{files: files, now: now, history: newHistory()}
	s.http = httptest.NewServer(s)
	s.URL = s.http.URL
	return s
}

// StartInMemory serves the folder to clients that connect with Dial. It uses no socket, so it runs inside testing/synctest.
func StartInMemory(folder string) (*Server, error) {
	s, err := load(folder)
	if err != nil {
		return nil, err
	}
	s.pipes = newPipeListener()
	s.http = &httptest.Server{Listener: s.pipes, Config: &http.Server{Handler: s}}
	s.http.Start()
	s.URL = s.http.URL
	return s, nil
}

func load(folder string) (*Server, error) {
	s := &Server{files: map[string][]byte{}, history: newHistory()}
	err := filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, _ := filepath.Rel(folder, path)
		s.files[filepath.ToSlash(name)], err = os.ReadFile(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	// The server's clock stands at the recording's newest sample.
	sampleTime := regexp.MustCompile(`"(?:time|timestamp)": ?"([^"]+)"`)
	for _, content := range s.files {
		for _, match := range sampleTime.FindAllSubmatch(content, -1) {
			if t, err := time.Parse(time.RFC3339, string(match[1])); err == nil && t.After(s.now) {
				s.now = t
			}
		}
	}
	return s, nil
}

// Close ends hung requests too.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Restart drops every connection and stays away for a while. It comes back with no memory of the changes until then.
// In memory it refuses connections meanwhile; on loopback it drops them.
func (s *Server) Restart(away time.Duration) {
	s.mu.Lock()
	s.backAt = time.Now().Add(away)
	s.history.forget()
	s.mu.Unlock()
	s.http.CloseClientConnections()
}

// away must be called with the lock held.
func (s *Server) away() bool { return time.Now().Before(s.backAt) }

// Kubeconfig returns a kubeconfig for the server.
func (s *Server) Kubeconfig() string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "recording",
"clusters": [{"name": "recording", "cluster": {"server": %q}}],
"contexts": [{"name": "recording", "context": {"cluster": "recording"}}]}`, s.URL)
}

// Edit replaces what matches the pattern in one file of the recording. No watch hears of it.
func (s *Server) Edit(file, pattern, replacement string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	if !expression.Match(s.files[file]) {
		return fmt.Errorf("nothing in %s matches %q", file, pattern)
	}
	s.files[file] = expression.ReplaceAll(s.files[file], []byte(replacement))
	return nil
}

// Advance moves the server's clock on, which ages every sample.
func (s *Server) Advance(by time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = s.now.Add(by)
}

// Requests returns and forgets the requests so far, each as "METHOD URI".
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// File returns one file of the recording as it is served, or nil.
func (s *Server) File(name string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files[name]
}

// SetFile adds or replaces one file of the recording. No watch hears of it.
func (s *Server) SetFile(name string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[name] = content
}

var (
	proxyPath    = regexp.MustCompile(`^/api/v1/nodes/([^/]+)/proxy/(?:stats/)?(configz|summary)$`)
	resourcePath = regexp.MustCompile(`^/apis?/((?:[^/]+/)??v\d[^/]*)(?:/namespaces/([^/]+))?/([a-z]+)(?:/([^/]+))?$`)
)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	if s.away() || s.isCutOff() {
		s.mu.Unlock()
		panic(http.ErrAbortHandler)
	}
	s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI())
	w.Header().Set("Date", s.now.UTC().Format(http.TimeFormat))
	fault := s.faultFor(r)
	s.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.Method != http.MethodGet:
		writeStatus(w, http.StatusMethodNotAllowed, "the recording is read-only")
	case fault == nil:
		s.serveRecording(w, r)
	case fault.Handler != nil:
		fault.Handler(w, r, s.serveRecording)
	default:
		fault.serve(w, r)
	}
}

func (s *Server) serveRecording(w http.ResponseWriter, r *http.Request) {
	proxy := proxyPath.FindStringSubmatch(r.URL.Path)
	resource := resourcePath.FindStringSubmatch(r.URL.Path)
	switch {
	case r.URL.Path == "/version":
		_, _ = w.Write(s.File("version.json"))
	case proxy != nil:
		s.serveKubelet(w, r, proxy[1], proxy[2])
	case resource != nil:
		s.serveResource(w, r, target{apiVersion: resource[1], namespace: resource[2], resource: resource[3], name: resource[4]})
	default:
		http.NotFound(w, r)
	}
}

// serveKubelet answers as the recorded kubelet did: one that gave no Summary hung.
func (s *Server) serveKubelet(w http.ResponseWriter, r *http.Request, node, endpoint string) {
	switch content := s.File("kubelets/" + node + "/" + endpoint + ".json"); {
	case content != nil && r.FormValue("only_cpu_and_memory") == "true":
		_, _ = w.Write(onlyCPUAndMemory(content))
	case content != nil:
		_, _ = w.Write(content)
	case s.File("kubelets/"+node+"/summary.json") != nil, !s.hasKubelets():
		http.NotFound(w, r)
	default:
		<-r.Context().Done()
	}
}

// hasKubelets is false of a recording of the API server alone.
func (s *Server) hasKubelets() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.files {
		if strings.HasPrefix(name, "kubelets/") {
			return true
		}
	}
	return false
}

func writeStatus(w http.ResponseWriter, code int, message string) {
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(failure(code, message))
}

func failure(code int, message string) *metav1.Status {
	status := &metav1.Status{
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"},
		Status:   metav1.StatusFailure, Code: int32(code), Message: message,
	}
	if code == http.StatusGone {
		status.Reason = metav1.StatusReasonExpired
	}
	return status
}
