package main

import "math/rand/v2"

func scoreAlerts(*traceSet, *rand.Rand) ([]score, error) { return nil, nil }
