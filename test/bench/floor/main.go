// Command floor downloads what "nodes" needs and decodes nothing. Run it through "lab exec".
package main

import (
	"crypto/tls"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	distant := flag.Bool("distant", false, "go through the relay, and let the server compress")
	flag.Parse()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil || config.Host != "https://10.77.0.1:6443" || flag.NArg() == 0 {
		log.Fatal("usage: lab exec floor [-distant] NODE...")
	}
	if *distant {
		config.Host = "https://127.0.0.1:6444"
	}
	client := &http.Client{Transport: &http.Transport{
		ForceAttemptHTTP2: true, DisableCompression: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	}}
	get := func(path string) func() error {
		return func() error {
			req, err := http.NewRequest(http.MethodGet, config.Host+path, nil)
			if err != nil {
				return err
			}
			req.Header.Set("Authorization", "Bearer "+config.BearerToken)
			req.Header.Set("Accept", "application/vnd.kubernetes.protobuf, */*")
			if *distant {
				req.Header.Set("Accept-Encoding", "gzip") // Set by hand, so that the answer is not unpacked.
			}
			resp, err := client.Do(req)
			if err != nil {
				return err
			}
			defer resp.Body.Close()
			if resp.StatusCode != http.StatusOK {
				return fmt.Errorf("%s: %s", path, resp.Status)
			}
			_, err = io.Copy(io.Discard, resp.Body)
			return err
		}
	}
	var calls errgroup.Group
	calls.SetLimit(64)
	var lists errgroup.Group
	lists.Go(get("/api/v1/nodes"))
	lists.Go(get("/api/v1/pods"))
	for _, name := range flag.Args() {
		proxy := "/api/v1/nodes/" + strings.TrimPrefix(name, "node/") + "/proxy/"
		calls.Go(get(proxy + "configz"))
		calls.Go(get(proxy + "stats/summary"))
	}
	lists.Go(calls.Wait)
	if err := lists.Wait(); err != nil {
		log.Fatal(err)
	}
}
