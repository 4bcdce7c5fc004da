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
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
)

// PageSize is far below any client's limit, so that every list is paged.
const PageSize = 5

// Server serves one instant of a recording on loopback.
type Server struct {
	*httptest.Server

	mu       sync.Mutex
	files    map[string][]byte
	now      time.Time
	faults   []*Fault
	requests []string
}

// Start serves the folder, which is laid out like those in test/recordings.
func Start(folder string) (*Server, error) {
	s := &Server{files: map[string][]byte{}}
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
	s.Server = httptest.NewServer(s)
	return s, nil
}

// Close ends hung requests too.
func (s *Server) Close() {
	s.CloseClientConnections()
	s.Server.Close()
}

// Kubeconfig returns a kubeconfig for the server.
func (s *Server) Kubeconfig() string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "recording",
"clusters": [{"name": "recording", "cluster": {"server": %q}}],
"contexts": [{"name": "recording", "context": {"cluster": "recording"}}]}`, s.URL)
}

// Edit replaces what matches the pattern in one file of the recording.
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

func (s *Server) file(name string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files[name]
}

var (
	proxyPath    = regexp.MustCompile(`^/api/v1/nodes/([^/]+)/proxy/(?:stats/)?(configz|summary)$`)
	resourcePath = regexp.MustCompile(`^/(?:api|apis/([^/]+))/v[^/]+(?:/namespaces/([^/]+))?/([a-z]+)(?:/([^/]+))?$`)
)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI())
	w.Header().Set("Date", s.now.UTC().Format(http.TimeFormat))
	fault := s.faultFor(r)
	s.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	proxy, resource := proxyPath.FindStringSubmatch(r.URL.Path), resourcePath.FindStringSubmatch(r.URL.Path)
	switch {
	case r.Method != http.MethodGet:
		writeStatus(w, http.StatusMethodNotAllowed, "the recording is read-only")
	case fault != nil:
		fault.serve(w, r)
	case r.URL.Path == "/version":
		_, _ = w.Write(s.file("version.json"))
	case proxy != nil:
		s.serveKubelet(w, r, proxy[1], proxy[2])
	case resource != nil:
		s.serveResource(w, r, resource[1], resource[2], resource[3], resource[4])
	default:
		http.NotFound(w, r)
	}
}

// serveKubelet answers as the recorded kubelet did: one that gave no Summary hung.
func (s *Server) serveKubelet(w http.ResponseWriter, r *http.Request, node, endpoint string) {
	switch content := s.file("kubelets/" + node + "/" + endpoint + ".json"); {
	case content != nil:
		_, _ = w.Write(content)
	case s.file("kubelets/"+node+"/summary.json") != nil:
		http.NotFound(w, r)
	default:
		<-r.Context().Done()
	}
}

func (s *Server) serveResource(w http.ResponseWriter, r *http.Request, group, namespace, resource, name string) {
	file, paged := resource+".json", true
	if group == "metrics.k8s.io" {
		file, paged = strings.TrimSuffix(resource, "s")+"-metrics.json", false
	}
	var list unstructured.UnstructuredList
	content := s.file(file)
	if content == nil {
		content = []byte(`{"kind": "List", "apiVersion": "v1", "items": []}`)
	}
	if err := list.UnmarshalJSON(content); err != nil {
		writeStatus(w, http.StatusInternalServerError, err.Error())
		return
	}
	query := r.URL.Query()
	byLabel, labelErr := labels.Parse(query.Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(query.Get("fieldSelector"))
	if labelErr != nil || fieldErr != nil {
		writeStatus(w, http.StatusBadRequest, "bad selector")
		return
	}
	list.Items = slices.DeleteFunc(list.Items, func(item unstructured.Unstructured) bool {
		return namespace != "" && item.GetNamespace() != namespace || name != "" && item.GetName() != name ||
			!byLabel.Matches(labels.Set(item.GetLabels())) || !byField.Matches(fieldsOf(item, byField))
	})

	switch {
	case name != "" && len(list.Items) == 0:
		writeStatus(w, http.StatusNotFound, fmt.Sprintf("%s %q not found", resource, name))
	case name != "":
		_ = json.NewEncoder(w).Encode(&list.Items[0])
	default:
		start, _ := strconv.Atoi(query.Get("continue"))
		list.Items = list.Items[min(start, len(list.Items)):]
		if paged && query.Has("limit") && len(list.Items) > PageSize {
			list.Items = list.Items[:PageSize]
			list.SetContinue(strconv.Itoa(start + PageSize))
		}
		_ = json.NewEncoder(w).Encode(&list)
	}
}

func fieldsOf(item unstructured.Unstructured, selector fields.Selector) fields.Set {
	set := fields.Set{}
	for _, requirement := range selector.Requirements() {
		set[requirement.Field], _, _ = unstructured.NestedString(item.Object, strings.Split(requirement.Field, ".")...)
	}
	return set
}

func writeStatus(w http.ResponseWriter, code int, message string) {
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(metav1.Status{
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"},
		Status:   metav1.StatusFailure, Code: int32(code), Message: message,
	})
}
