// Serve unpacks one recording of the controllers, prints what the cluster did, and serves the moment before until interrupted.
//
//	go run ./test/playback/serve [-unpack] RECORDING.json.gz FOLDER
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/kubectl-headroom/kubectl-headroom/test/playback"
)

func main() {
	log.SetFlags(0)
	onlyUnpack := flag.Bool("unpack", false, "unpack and print, but do not serve")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: serve [-unpack] RECORDING.json.gz FOLDER")
	}
	if err := run(flag.Arg(0), flag.Arg(1), *onlyUnpack); err != nil {
		log.Fatal(err)
	}
}

func run(path, folder string, onlyUnpack bool) error {
	recording, err := playback.Read(path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for name, content := range recording.Served {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			return err
		}
	}
	args, err := recording.Args(folder)
	if err != nil {
		return err
	}
	fmt.Printf("%s\n\n%s\n", strings.Join(recording.Result.Timeline, "\n"), &recording.Result)
	for _, again := range recording.Again {
		fmt.Printf("played again:\n%s\n", &again)
	}
	if onlyUnpack {
		return nil
	}

	server := recording.Serve()
	defer server.Close()
	kubeconfig := filepath.Join(folder, "kubeconfig")
	if err := os.WriteFile(kubeconfig, []byte(server.Kubeconfig()), 0o600); err != nil {
		return err
	}
	fmt.Printf("\nkubectl headroom %s --kubeconfig %s\n", strings.Join(args, " "), kubeconfig)
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	<-interrupted.Done()
	return nil
}
