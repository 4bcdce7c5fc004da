package shortname

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/kubectl-headroom/kubectl-headroom/test/seeded"
)

func TestShortForms(t *testing.T) {
	for _, c := range []struct {
		of          func([]string) *Set
		names, want string
		width       int
	}{
		{OfHosts, "ip-10-0-123-45.eu-central-1.compute.internal ip-10-0-67-89.eu-central-1.compute.internal", "ip-10-0-123-45… ip-10-0-67-89…", 30},
		{OfHosts, "ip-10-0-123-45.eu-central-1.compute.internal gke-prod-pool-abc12345-xyz9", "ip-10-0-123-45… gke-prod-pool…xyz9", 18},
		{OfHosts, "gke-shop-prod-general-4f2a91c7-x8kd gke-shop-prod-batch-9be01d33-q7wn", "…general-4f2a91c7-x8kd …batch-9be01d33-q7wn", 23},
		{OfHosts, "aks-general-31415926-vmss00000a aks-general-31415926-vmss00000b", "…vmss00000a …vmss00000b", 16},
		{OfHosts, "db1-frankfurt-production web1-frankfurt-production", "db1… web1…", 16},
		{OfHosts, "node1.frankfurt.example.com node1.virginia.example.com", "node1.frankfurt.…", 17},
		{OfHosts, "192.168.100.101 192.168.100.102", "192.168.100.101 192.168.100.102", 16},
		{OfHosts, "ip-10-0-1-4.eu-central-1.compute.internal ip-10-0-1-45.eu-central-1.compute.internal", "ip-10-0-1-4… ip-10-0-1-45…", 18},
		{OfHosts, "gke-prod-europe-west4-default-pool-3f9a1c2e-x7k2 gke-prod-europe-west4-highmem-pool-3f9a1c2e-q9zz", "…default-pool…x7k2 …highmem-pool…q9zz", 18},
		{OfSomeHosts, "gke-prod-europe-west4-default-pool-3f9a1c2e-x7k2", "…3f9a1c2e-x7k2", 16},
		{OfSomeHosts, "aks-general-31415926-vmss00000a", "…31415926-vmss00000a", 16},
		{OfSomeHosts, "ip-10-0-1-4.eu-central-1.compute.internal", "ip-10-0-1-4…", 16},
		{Of, "checkout-7d9c6b5f48-ww7vp checkout-7d9c6b5f48-nstkf", "checkout…ww7vp checkout…nstkf", 15},
		{Of, "postgres-orders-primary-0 postgres-users-primary-0", "postgres-o…primary-0 postgres-u…primary-0", 20},
	} {
		names := strings.Fields(c.names)
		for i, want := range strings.Fields(c.want) {
			got := c.of(names).Fit(names[i], c.width)
			if strings.HasPrefix(want, "node1") { // Any form that keeps the distinguishing part is acceptable.
				got, want = strings.Join(Expand(got, names), " "), names[i]
			}
			if got != want {
				t.Errorf("%s in %d columns is %s, not %s", names[i], c.width, got, want)
			}
		}
	}
}

func TestEveryShortFormExpandsToItsName(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "1", "10", "pool", "pool2", "7d9c6b5f48", "eu.compute.internal", "x.y"})
	name := rapid.Map(rapid.SliceOfN(word, 1, 6), func(words []string) string { return strings.Join(words, "-") })
	seeded.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(name, 1, 12).Draw(t, "names")
		width := rapid.IntRange(0, 40).Draw(t, "width")
		for _, set := range []*Set{Of(names), OfHosts(names), OfSomeHosts(names)} {
			for _, whole := range names {
				short := set.Fit(whole, width)
				if utf8.RuneCountInString(short) > len(whole) {
					t.Fatalf("%s is longer than %s", short, whole)
				}
				for _, typed := range []string{short, strings.ReplaceAll(short, Mark, ".."), strings.ReplaceAll(short, Mark, "...")} {
					if meant := Expand(typed, names); short != whole && !slices.Equal(meant, []string{whole}) {
						t.Fatalf("%s, for %s, stands for %q", typed, whole, meant)
					}
				}
			}
		}
	})
}

func TestAPrefixThatEndsInMidNumberIsASibling(t *testing.T) {
	for pair, want := range map[string]bool{
		"worker-1 worker-10":                        true,
		"ip-10-0-1-4 ip-10-0-1-45.compute.internal": true,
		"ip-10-0-1-4 ip-10-0-1-4.compute.internal":  false,
		"ip-10-0-1 ip-10-0-123-4.compute.internal":  false,
		"worker- worker-10":                         false,
		"api-7 api-79c6b5f48-ww7vp":                 false,
	} {
		typed, name, _ := strings.Cut(pair, " ")
		if OnlyAddsDigits(typed, name) != want {
			t.Errorf("%s: not %v", pair, want)
		}
	}
}
