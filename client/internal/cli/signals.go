package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// interruptible returns a context that the first SIGINT, SIGTERM or SIGHUP ends.
// After that, a SIGINT or SIGTERM ends the process. A further SIGHUP does not, since
// closing a terminal can send two.
func interruptible() context.Context {
	ctx, interrupt := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Asking for the signal would undo nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		interrupt()
		for received := range signals {
			if received != syscall.SIGHUP {
				os.Exit(int(exitInterrupted))
			}
		}
	}()
	return ctx
}

// outliveReader keeps a closed pipe from ending the process, so that
// `trouve run | head` does not kill its run. Writes then fail with EPIPE.
func outliveReader() { signal.Ignore(syscall.SIGPIPE) }
