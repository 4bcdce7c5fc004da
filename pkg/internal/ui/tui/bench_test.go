package tui

import (
	"fmt"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/report"
)

func crowdedModel(nodes int) *model {
	list := &report.NodeList{Tally: report.Tally{Nodes: nodes, OK: nodes}}
	var names []string
	var pods []report.Ref
	for i := range nodes {
		names = append(names, fmt.Sprintf("ip-10-0-%d-%d.eu-central-1.compute.internal", i/250, i%250))
		for j := range 30 {
			pods = append(pods, report.Ref{Namespace: "shop", Name: fmt.Sprintf("checkout-api-payments-gateway-%02d-6bddfcdcf6-%05d", j, i)})
		}
		room := int64(i+1) << 20
		list.Items = append(list.Items, report.Node{
			Metadata: report.Metadata{Name: names[i]}, State: report.OK, Resource: "memory", FirstToGo: new(pods[len(pods)-1]),
			Resources: []report.Gauge{{Name: "memory", State: report.OK, Headroom: &room, Left: &room}},
			Memory:    report.NodeMemory{CapacityBytes: new(int64(16 << 30)), UsageBytes: new(16<<30 - room), EvictsAtBytes: new(int64(16 << 30))},
			Trend:     &report.Trend{Headroom: []int64{room, room, room}},
		})
	}
	frame := Frame{Answer: Answer{Nodes: list}, Names: render.NewNames(names, true, pods)}
	m := newModel(View{First: frame}, render.Screen{Terminal: true, Color: true, Width: 200, Height: 50})
	m.Init()
	m.View()
	return m
}

// BenchmarkKeyPress measures the time from a key press to the finished screen with 5,000 nodes, and its ratio to the time with 200.
// The two sizes alternate, so that load on the machine affects both equally.
func BenchmarkKeyPress(b *testing.B) {
	for name, keys := range map[string][]rune{"move": []rune("jjGkkg"), "sort": []rune("s"), "filter": {'/', '1', '2', tea.KeyEscape}} {
		b.Run(name, func(b *testing.B) {
			models := []*model{crowdedModel(5000), crowdedModel(200)}
			var took [2]time.Duration
			for b.Loop() {
				for i, m := range models {
					start := time.Now()
					for _, code := range keys {
						key := tea.KeyPressMsg{Code: code}
						if code != tea.KeyEscape {
							key.Text = string(code)
						}
						m.Update(key)
						m.View()
					}
					took[i] += time.Since(start)
				}
			}
			b.ReportMetric(took[0].Seconds()*1000/float64(b.N*len(keys)), "ms/key")
			b.ReportMetric(float64(took[0])/float64(took[1]), "ratio")
		})
	}
}
