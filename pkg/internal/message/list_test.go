package message

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

func TestEachNodeIsListedUnderItsOwnText(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var list List
		said := map[string]string{}
		for i, detail := range rapid.SliceOfN(rapid.IntRange(0, 6), 1, 40).Draw(t, "details") {
			node := fmt.Sprint("node-", i)
			said[node] = fmt.Sprint("error ", detail)
			list.Add(Message{ID: "id", Text: said[node], Node: node}, Message{ID: "id", Text: "a second one", Node: node})
		}
		all := list.Report()
		for _, note := range all {
			for _, node := range note.Nodes {
				if note.MessageWithoutNodes != said[node] && note.MessageWithoutNodes != similarNote("id").Text {
					t.Fatalf("%s had %q, and is named in %q", node, said[node], note.Message)
				}
				delete(said, node)
			}
		}
		if len(said) > 0 || len(all) > maxTextsPerID+1 {
			t.Fatalf("%d notes, and none names %v", len(all), said)
		}
	})
}
