package cmd

import (
	"context"
	"runtime"
	"sync"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/engine"
	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/ui/render"
)

// canShowDrafts reports whether rows can be shown early and erased again.
func (s *session) canShowDrafts() bool {
	const leastHeight = 8
	screen := s.printer.OutScreen
	// On Windows, only a terminal with colour is known to follow escape sequences.
	canErase := s.isInteractive() && (screen.Color || runtime.GOOS != "windows")
	return canErase && screen.Width > 0 && screen.Height >= leastHeight && !s.logs
}

// nodesWithDrafts answers `nodes`, and shows its first rows meanwhile. After Ctrl-C the last draft stays on the screen.
func (s *session) nodesWithDrafts(ctx context.Context, query engine.NodesQuery) (engine.Result, error) {
	reader, stopProgress := s.engine, func() {}
	if reader.Progress != nil {
		stopProgress, reader.Progress = sync.OnceFunc(reader.Progress()), nil
	}
	defer stopProgress()
	drafts := render.Drafts{Printer: s.printer}
	result, err := reader.Nodes(ctx, query, func(draft engine.Draft) {
		stopProgress()
		drafts.Nodes(draft.Nodes, toNames(draft.Names), render.Progress{Checked: draft.Checked, Total: draft.Total})
	})
	if ctx.Err() == nil {
		drafts.Erase()
	}
	return result, err
}
