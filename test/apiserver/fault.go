package apiserver

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// Fault is what the server does in place of answering the requests whose URI matches.
type Fault struct {
	Match *regexp.Regexp
	// Action is an HTTP code for a Status of the API server's; "plain" and a code for a kubelet's
	// own text; "html" and a code for a gateway's page; "hang"; "drop" to close the connection; or
	// "endless" for a gzip stream that never ends.
	Action  string
	Message string
	// Handler takes the place of an Action. It is given the recording's own handler, to answer late or wrongly with.
	Handler func(w http.ResponseWriter, r *http.Request, recording http.HandlerFunc)
	// Times is how many requests fail. Zero is all of them.
	Times int

	served int
}

// Fail adds a fault. The first that matches a request is the one that applies.
func (s *Server) Fail(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault)
}

// Mend takes away the fault that was added last.
func (s *Server) Mend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = s.faults[:len(s.faults)-1]
}

func (s *Server) faultFor(r *http.Request) *Fault {
	for _, fault := range s.faults {
		if fault.Match.MatchString(r.URL.RequestURI()) && (fault.Times == 0 || fault.served < fault.Times) {
			fault.served++
			return fault
		}
	}
	return nil
}

func (f *Fault) serve(w http.ResponseWriter, r *http.Request) {
	form := strings.TrimRight(f.Action, "0123456789")
	code, _ := strconv.Atoi(f.Action[len(form):])
	switch {
	case f.Action == "drop":
		panic(http.ErrAbortHandler)
	case f.Action == "hang":
		<-r.Context().Done()
	case f.Action == "endless":
		w.Header().Set("Content-Encoding", "gzip")
		stream, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		for spaces := bytes.Repeat([]byte(" "), 1<<20); r.Context().Err() == nil; {
			if _, err := stream.Write(spaces); err != nil {
				return
			}
		}
	case form == "html":
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(code)
		fmt.Fprintf(w, "<html><body>%s</body></html>", f.Message)
	case form == "plain":
		http.Error(w, f.Message, code)
	case code == http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
		fallthrough
	default:
		writeStatus(w, code, f.Message)
	}
}
