package cli

import (
	"context"
	"fmt"
	"iter"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/client/internal/render"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// outputFlags holds the flags of a command that prints a run's events.
type outputFlags struct {
	output  string
	verbose bool
}

func (f *outputFlags) addFormat(a *app, cmd *cobra.Command) {
	a.addProgressOutput(cmd, &f.output)
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "print every statement as it ends")
}

// onInterrupt is what an interrupt means for the run being followed.
type onInterrupt int

const (
	cancelOnInterrupt onInterrupt = iota
	detachOnInterrupt
)

// A follower prints the events of one run, and keeps what decides the exit code.
type follower struct {
	app      *app
	runID    string
	executor *client.Executor
	progress *render.Progress
	json     bool

	state       trouvev1.RunState // in which the newest attempt ended
	unreachable bool              // one of its steps got no answer from the warehouse
}

// followRun prints the events of plan's run that come after a sequence number,
// until the run ends. It returns nil only if the run succeeded.
func followRun(ctx context.Context, a *app, plan *trouvev1.Plan, after int64, format outputFlags, interrupt onInterrupt) error {
	executor, err := a.services.executor(ctx)
	if err != nil {
		return err
	}
	f := &follower{
		app: a, runID: plan.GetRunId(), executor: executor,
		progress: render.NewProgress(a.out, plan, format.verbose), json: format.output == "json",
	}
	watching := ctx
	if interrupt == cancelOnInterrupt {
		watching = context.WithoutCancel(ctx)
		signal.Ignore(syscall.SIGPIPE) // `trouve run | head` must not kill the run
	}
	err = f.print(ctx, watching, after, interrupt)
	f.progress.Clear()
	switch {
	case client.Reason(err) == reason.RunInterrupted:
		a.log.Warnf("the process that ran this is gone, so the run is interrupted")
		f.offerRetry()
		return reportedError{exitInterrupted}
	case err != nil:
		a.log.Infof("The run may still be going. Rejoin it with: %s", a.commandLine("watch", f.runID))
		return err
	}
	if err := f.conclude(); err != nil {
		return err
	}
	return ctx.Err()
}

// print watches under one context, and takes the end of the other as an interrupt.
func (f *follower) print(ctx, watching context.Context, after int64, interrupt onInterrupt) error {
	watching, hangUp := context.WithCancel(watching)
	defer hangUp()
	events, ended := receive(watching, f.executor.WatchRun(watching, f.runID, after))
	frames := time.NewTicker(render.Frame)
	defer frames.Stop()
	var interrupted <-chan struct{}
	if interrupt == cancelOnInterrupt {
		interrupted = ctx.Done()
	}
	for {
		select {
		case event := <-events:
			if err := f.event(event); err != nil {
				return err
			}
		case err := <-ended:
			return err
		case <-frames.C:
			f.progress.Draw()
		case <-interrupted:
			interrupted = nil
			f.progress.Clear()
			f.app.log.Infof("Cancelling the run. Interrupt again to exit without waiting.")
			if _, err := f.executor.CancelRun(watching, f.runID); err != nil {
				f.app.log.Error(err)
				return err
			}
		}
	}
}

// receive turns a stream into channels. The second gets one value, after the
// last event has been taken: nil, or why the stream broke.
func receive(ctx context.Context, stream iter.Seq2[*trouvev1.Event, error]) (<-chan *trouvev1.Event, <-chan error) {
	events, ended := make(chan *trouvev1.Event), make(chan error, 1)
	go func() {
		for event, err := range stream {
			if err != nil {
				ended <- err
				return
			}
			select {
			case events <- event:
			case <-ctx.Done():
				ended <- ctx.Err()
				return
			}
		}
		ended <- nil
	}()
	return events, ended
}

func (f *follower) event(event *trouvev1.Event) error {
	if event.GetRunStarted() != nil {
		f.unreachable = false
	}
	if event.GetStepFinished().GetError().GetReason() == reason.WarehouseUnavailable {
		f.unreachable = true
	}
	if run := event.GetRunFinished(); run != nil {
		f.state = run.GetState()
	}
	if !f.json {
		f.progress.Event(event)
		return nil
	}
	if err := f.app.out.JSON(event); err != nil {
		return fmt.Errorf("event %d: %w", event.GetSequence(), err)
	}
	_ = f.app.out.Flush() // The printer keeps the error, and Main reports it.
	return nil
}

// conclude turns the state in which the run ended into an exit code.
func (f *follower) conclude() error {
	if f.state == trouvev1.RunState_RUN_STATE_SUCCEEDED {
		return nil
	}
	f.offerRetry()
	switch {
	case f.state == trouvev1.RunState_RUN_STATE_CANCELLED:
		return reportedError{exitInterrupted}
	case f.unreachable:
		return reportedError{exitUnreachable}
	default:
		return reportedError{exitFailed}
	}
}

func (f *follower) offerRetry() {
	f.app.log.Infof("To finish this same plan: %s\nAfter a change to the project, start a new run.", f.app.commandLine("retry", f.runID))
}
