package cli

import (
	"context"
	"log/slog"

	"github.com/trouve-sql/trouve/client/internal/render"
)

// storeWaitMessage is what the executor logs, once for each outage of its run store.
const storeWaitMessage = "the run waits for the run store"

// A storeWaitHandler takes the log of the embedded executor, and shows only that a run
// waits for its store. No event can tell of that, because events pass through the store.
type storeWaitHandler struct{ log *render.Log }

func (h storeWaitHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn
}

func (h storeWaitHandler) Handle(_ context.Context, record slog.Record) error {
	if record.Message != storeWaitMessage {
		return nil
	}
	for attr := range record.Attrs {
		if attr.Key == "cause" {
			h.log.Warnf("%s: %v\n  Ctrl-C stops its statements, and a second Ctrl-C exits at once.", record.Message, attr.Value)
		}
	}
	return nil
}

func (h storeWaitHandler) WithAttrs([]slog.Attr) slog.Handler { return h }

func (h storeWaitHandler) WithGroup(string) slog.Handler { return h }
