// Package undo records changes and reverts them, so that many simulations can share one copy of a cluster.
package undo

import "slices"

// Log records how to revert changes. Its zero value is ready to use.
type Log struct{ steps []func() }

// Add records how to revert a change that has just been made.
func (l *Log) Add(step func()) { l.steps = append(l.steps, step) }

// Rewind reverts every change, the latest first.
func (l *Log) Rewind() {
	for _, step := range slices.Backward(l.steps) {
		step()
	}
	l.steps = nil
}

// Set changes a variable until the log is rewound.
func Set[Value any](l *Log, at *Value, value Value) {
	old := *at
	*at = value
	l.Add(func() { *at = old })
}

// Append adds to a list until the log is rewound.
func Append[Item any](l *Log, list *[]Item, item Item) { Set(l, list, append(*list, item)) }

// Delete takes an item out of a list until the log is rewound.
func Delete[Item comparable](l *Log, list *[]Item, item Item) {
	if i := slices.Index(*list, item); i >= 0 {
		Set(l, list, slices.Concat((*list)[:i], (*list)[i+1:]))
	}
}

// Put sets an entry of a map until the log is rewound.
func Put[Key comparable, Value any](l *Log, in map[Key]Value, key Key, value Value) {
	old, existed := in[key]
	in[key] = value
	l.Add(func() {
		if existed {
			in[key] = old
		} else {
			delete(in, key)
		}
	})
}
