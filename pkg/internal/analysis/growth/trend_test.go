package growth

import (
	"math"
	"testing"
	"time"
)

func TestRate(t *testing.T) {
	for name, c := range map[string]struct {
		mib  []int64
		want float64
	}{
		"a leak":           {[]int64{500, 481, 459, 440, 420, 400}, -2},
		"a leak that came": {[]int64{500, 500, 500, 500, 500, 500, 500, 500, 480, 460, 440, 420, 400, 380}, -2},
		"too short":        {[]int64{500, 480, 460, 440}, 0},
		"flat":             {[]int64{500, 500, 500, 500, 500, 500}, 0},
		"drift":            {[]int64{500, 499, 498, 497, 496, 495}, 0},
		"noise":            {[]int64{500, 400, 520, 380, 480, 360}, 0},
		"one step":         {[]int64{500, 500, 500, 300, 300, 300}, 0},
		"a leak that ends": {[]int64{900, 800, 700, 600, 500, 400, 300, 200, 200, 200}, 0},
	} {
		var series Series
		for i, mib := range c.mib {
			sample := Sample{time.Unix(int64(10*i+1), 0), mib << 20}
			series = series.Add(sample, Kept).Add(sample, Kept)
		}
		rate, steady := series.Rate(MinBytes)
		if got := rate / (1 << 20); steady != (c.want != 0) || math.Abs(got-c.want) > 0.2*math.Abs(c.want) || len(series) != len(c.mib) {
			t.Errorf("%s: got %.2fMi/s, steady %v; want %v", name, got, steady, c.want)
		}
	}
}

func TestRoughFall(t *testing.T) {
	for name, c := range map[string]struct {
		mib  []int64
		want float64
	}{
		"755Mi to 45Mi in 90s": {[]int64{755, 676, 597}, 7.9},
		"after a jump up":      {[]int64{45, 245, 165, 85}, 8},
		"two samples":          {[]int64{755, 676}, 0},
		"a pod that starts":    {[]int64{755, 735, 400}, 0},
		"one step":             {[]int64{755, 500, 500}, 0},
		"drift":                {[]int64{100, 90, 80}, 0},
		"a rise":               {[]int64{100, 200, 300}, 0},
	} {
		var series Series
		for i, mib := range c.mib {
			series = series.Add(Sample{time.Unix(int64(10*i+1), 0), mib << 20}, Kept)
		}
		fall, falling := series.RoughFall(MinBytes)
		if got := fall / (1 << 20); falling != (c.want != 0) || falling && math.Abs(got-c.want) > 0.01 {
			t.Errorf("%s: got %.2fMi/s, falling %v; want %v", name, got, falling, c.want)
		}
	}
}

func TestKeptPace(t *testing.T) {
	for name, c := range map[string]struct {
		mib  []int64
		want float64
	}{
		"a leak":            {[]int64{100, 120, 140, 160, 180}, 2},
		"a jump in a drift": {[]int64{100, 105, 310, 315, 320}, 1},
		"a leak that came":  {[]int64{100, 100, 100, 140, 180}, 2},
		"a start-up":        {[]int64{10, 400, 740, 740}, 0},
		"two samples":       {[]int64{100, 200}, 0},
	} {
		var series Series
		for i, mib := range c.mib {
			series = series.Add(Sample{time.Unix(int64(10*i+1), 0), mib << 20}, Kept)
		}
		if got := series.KeptPace() / (1 << 20); math.Abs(got-c.want) > 0.01 {
			t.Errorf("%s: got %.2fMi/s, want %v", name, got, c.want)
		}
	}
}
