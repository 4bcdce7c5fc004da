package main

import (
	"bufio"
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"log"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// Everything started at this moment, so counters carry on across a restart of the rig.
const start, startJSON = 1735689600, `"2025-01-01T00:00:00Z"`

type faults struct {
	latency    time.Duration
	hang, fail int
}

// answer is precomputed text split at "@". Every second part is filled in when served:
// "time" and "millis" with the clock, a number with a counter that grows by that much a second.
type answer []string

func (a answer) serve(w http.ResponseWriter) {
	now, out := time.Now().UTC(), bufio.NewWriterSize(w, 16<<10)
	stamp, millis := now.Format(`"`+time.RFC3339+`"`), strconv.FormatInt(now.Unix()*1000, 10)
	for i, part := range a {
		switch {
		case i%2 == 0:
			_, _ = out.WriteString(part)
		case part == "time":
			_, _ = out.WriteString(stamp)
		case part == "millis":
			_, _ = out.WriteString(millis)
		default:
			rate, _ := strconv.ParseInt(part, 10, 64)
			_, _ = out.Write(strconv.AppendInt(out.AvailableBuffer(), rate*(now.Unix()-start), 10))
		}
	}
	_ = out.Flush()
}

// listen claims every node address with one socket, and only inside a named network namespace.
func listen() net.Listener {
	if name, _ := exec.Command("ip", "netns", "identify").Output(); len(bytes.TrimSpace(name)) == 0 {
		log.Fatal("not in the lab's network namespace; run crowd through 'lab exec'")
	}
	if out, err := exec.Command("ip", "route", "replace", "local", "10.80.0.0/16", "dev", "lo").CombinedOutput(); err != nil {
		log.Fatalf("ip route: %v: %s", err, out)
	}
	listener, err := net.Listen("tcp4", ":10250")
	check(err)
	return listener
}

// kubelets answers as whichever node owns the address that was dialled.
func kubelets(nodes []*node, f faults) *http.Server {
	number, answers := map[string]int{}, map[string]answer{}
	for i, n := range nodes {
		address := n.IP + ":10250"
		number[address] = i
		answers[address+"/configz"] = strings.Split(render("configz", n), "@")
		answers[address+"/stats/summary"] = strings.Split(summary(n, true), "@")
		answers[address+"/stats/summary?short"] = strings.Split(summary(n, false), "@")
		answers[address+"/metrics/resource"] = strings.Split(resourceMetrics(n), "@")
	}
	handler := func(w http.ResponseWriter, r *http.Request) {
		address, path := r.Context().Value(http.LocalAddrContextKey).(net.Addr).String(), strings.TrimSuffix(r.URL.Path, "/")
		if path == "/stats/summary" && r.FormValue("only_cpu_and_memory") == "true" {
			path += "?short"
		}
		time.Sleep(f.latency)
		switch a, i := answers[address+path], number[address]; {
		case a == nil:
			http.NotFound(w, r)
		case i < f.hang:
			<-r.Context().Done()
		case i < f.hang+f.fail:
			http.Error(w, "Internal Error: simulated failure", http.StatusInternalServerError)
		default:
			if a[0][0] == '{' {
				w.Header().Set("Content-Type", "application/json")
			}
			a.serve(w)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	self := &x509.Certificate{NotAfter: time.Now().AddDate(1, 0, 0)}
	der, err := x509.CreateCertificate(rand.Reader, self, self, key.Public(), key)
	check(err)
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	return &http.Server{Handler: http.HandlerFunc(handler), TLSConfig: config}
}
