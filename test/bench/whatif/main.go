// Command whatif prints how the cost of fit and outage grows, as ratios of CPU time from interleaved runs.
//
//	go run ./test/bench/whatif BINARY
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const runs = 5

// question is one command, asked of one made-up cluster.
type question struct {
	cluster cluster
	line    string
}

type comparison struct {
	name          string
	larger, plain question
}

func comparisons() []comparison {
	const zone = "outage --zone a"
	const preempt = "fit --requests memory=2Gi --priority-class high --replicas 100"
	const fit = "fit --requests memory=64Mi --replicas "
	apart := func(nodes, replicas, percentFull int) question {
		return question{cluster{nodes: nodes, replicas: replicas, percentFull: percentFull, antiAffinity: true}, zone}
	}
	full := cluster{nodes: 1000, replicas: 30, percentFull: 99}
	budgeted, simultaneous := full, full
	budgeted.budgets = true
	simultaneous.equalStarts = true
	roomy := cluster{nodes: 1000, replicas: 30, percentFull: 60}
	return []comparison{
		{"outage --zone, anti-affinity: 1,000 nodes / 250", apart(1000, 10, 60), apart(250, 10, 60)},
		{"  4,000 nodes / 1,000", apart(4000, 10, 60), apart(1000, 10, 60)},
		{"  1,000 / 250, with replicas that grow alike", apart(1000, 400, 60), apart(250, 100, 60)},
		{"  1,000 / 250, with no room for most", apart(1000, 10, 90), apart(250, 10, 90)},
		{"preempting fit: 1,000 budgets / none", question{budgeted, preempt}, question{full, preempt}},
		{"preempting fit: equal start times / distinct", question{simultaneous, preempt}, question{full, preempt}},
		{"fit: 10,000 pods / 1,000", question{roomy, fit + "10000"}, question{roomy, fit + "1000"}},
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: whatif BINARY")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(binary string) error {
	folder, err := os.MkdirTemp("", "whatif")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	for _, c := range comparisons() {
		var larger, plain []time.Duration
		for range runs {
			a, errLarger := c.larger.ask(binary, folder)
			b, errPlain := c.plain.ask(binary, folder)
			if err := errors.Join(errLarger, errPlain); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			larger = append(larger, a)
			plain = append(plain, b)
		}
		fmt.Printf("%-50s %6.2fs / %5.2fs = %.2f\n", c.name, median(larger), median(plain), median(larger)/median(plain))
	}
	return nil
}

// ask returns the CPU time that the answer takes, with the reading of the snapshot.
func (q question) ask(binary, folder string) (time.Duration, error) {
	file := filepath.Join(folder, fmt.Sprint(q.cluster)+".json")
	if _, err := os.Stat(file); err != nil {
		if err := os.WriteFile(file, q.cluster.snapshot(), 0o600); err != nil {
			return 0, err
		}
	}
	command := exec.Command(binary, append(strings.Fields(q.line), "--from", file)...)
	if output, err := command.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %.300s", err, output)
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), nil
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds()
}
