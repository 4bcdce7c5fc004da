package stores

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Program is a kind of store.
type Program string

// The programs in the folder that 'lab stores' prints.
const (
	Prometheus      Program = "prometheus"
	VictoriaMetrics Program = "victoria-metrics"
)

// startReal runs a store that holds the samples until the test ends, and returns its URL.
func startReal(t *testing.T, folder string, program Program, samples []Sample) string {
	t.Helper()
	work := t.TempDir()
	series, err := os.Create(filepath.Join(work, "series.txt"))
	must(t, err)
	defer series.Close()
	must(t, write(series, samples))

	address := freeAddress(t)
	url := "http://" + address
	data := filepath.Join(work, "data")
	if program == Prometheus {
		backfill := exec.Command(filepath.Join(folder, "promtool"), "tsdb", "create-blocks-from", "openmetrics", "-q", series.Name(), data)
		if out, err := backfill.CombinedOutput(); err != nil {
			t.Fatalf("promtool: %v: %s", err, out)
		}
		start(t, filepath.Join(folder, string(program)),
			"--config.file", os.DevNull, "--storage.tsdb.path", data, "--storage.tsdb.retention.time", "100y", "--web.listen-address", address)
		await(t, url+"/-/ready")
		return url
	}

	start(t, filepath.Join(folder, string(program)), "-storageDataPath", data, "-retentionPeriod", "1200", "-httpListenAddr", address)
	await(t, url+"/health")
	text, err := os.ReadFile(series.Name())
	must(t, err)
	response, err := http.Post(url+"/api/v1/import/prometheus", "text/plain", strings.NewReader(string(text)))
	must(t, err)
	must(t, response.Body.Close())
	// The import is worked off in the background, and only a flush after that shows it.
	for count := 0; count < 20; count++ {
		await(t, url+"/internal/force_flush")
		time.Sleep(100 * time.Millisecond)
	}
	return url
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func start(t *testing.T, program string, args ...string) {
	process := exec.Command(program, args...)
	must(t, process.Start())
	t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
}

func await(t *testing.T, url string) {
	var last error
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		response, err := http.Get(url)
		if last = err; err != nil {
			continue
		}
		must(t, response.Body.Close())
		if response.StatusCode == http.StatusOK {
			return
		}
		last = fmt.Errorf("it answers %s", response.Status)
	}
	t.Fatalf("gave up waiting for %s: %v", url, last)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
