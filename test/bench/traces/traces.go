package main

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

const day = 24 * time.Hour

// traceSet is one file of public memory traces.
type traceSet struct {
	name, file string
	step       time.Duration
	// mibPerUnit converts the file's values.
	mibPerUnit float64
	// known is how much of each series `plan` sees. The rest shows what happens to its advice.
	known time.Duration
	// isSpiky is true for the stress case, whose nodes must be emptier to stay under their threshold.
	isSpiky bool

	series []series
}

func traceSets() []traceSet {
	return []traceSet{
		{name: "Google", file: "google-2011.csv.gz", step: 5 * time.Minute, mibPerUnit: 1, known: 7 * day},
		{name: "Alibaba", file: "alibaba-genai.csv.gz", step: 57 * time.Second, mibPerUnit: 4096.0 / 10000, known: 12 * time.Hour},
		{name: "Bitbrains", file: "bitbrains-rnd-2013-08.csv.gz", step: 5 * time.Minute, mibPerUnit: 1, known: 7 * day, isSpiky: true},
	}
}

// series is a usage in MiB at each step, from time zero.
type series struct {
	step time.Duration
	mib  []float64
}

func (s series) length() time.Duration { return time.Duration(len(s.mib)-1) * s.step }

// at joins the samples by straight lines.
func (s series) at(t time.Duration) float64 {
	t = min(max(t, 0), s.length())
	i := int(t / s.step)
	if i == len(s.mib)-1 {
		return s.mib[i]
	}
	return s.mib[i] + (s.mib[i+1]-s.mib[i])*float64(t%s.step)/float64(s.step)
}

// between returns the samples from one time to another.
func (s series) between(from, to time.Duration) []float64 {
	return s.mib[max(from, 0)/s.step : min(to, s.length())/s.step+1]
}

// load reads every other series of the file. The even rows are for tuning, and the odd rows are held out for the published scores.
func (set *traceSet) load(folder string, heldOut bool) error {
	file, err := os.Open(filepath.Join(folder, set.file))
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("%s: %w", set.file, err)
	}
	reader := csv.NewReader(text)
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	if err != nil {
		return fmt.Errorf("%s: %w", set.file, err)
	}
	for i, row := range rows[1:] {
		if i%2 == 1 != heldOut {
			continue
		}
		one := series{step: set.step}
		for _, field := range row[2:] {
			value, err := strconv.ParseFloat(field, 64)
			if err != nil {
				return fmt.Errorf("%s: %w", set.file, err)
			}
			one.mib = append(one.mib, value*set.mibPerUnit)
		}
		set.series = append(set.series, one)
	}
	return nil
}

// podsOnANode is the number of series that make one node.
const podsOnANode = 12

// draw returns some different series at random.
func (set *traceSet) draw(random *rand.Rand, count int) (drawn []series) {
	for _, i := range random.Perm(len(set.series))[:count] {
		drawn = append(drawn, set.series[i])
	}
	return drawn
}

func sumOf(all []series) series {
	sum := series{step: all[0].step, mib: make([]float64, len(all[0].mib))}
	for _, one := range all {
		for i, value := range one.mib {
			sum.mib[i] += value
		}
	}
	return sum
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

func percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)-1)*percent/100]
}

func uniform(random *rand.Rand, from, to float64) float64 { return from + random.Float64()*(to-from) }
