package client_test

import (
	"iter"
	"net"
	"testing"

	"google.golang.org/grpc"

	"github.com/trouve-sql/trouve/client"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// scripted is an executor whose streams a test writes, to get faults on cue.
type scripted struct {
	trouvev1.UnimplementedExecutorServiceServer
	execute func(grpc.ServerStreamingServer[trouvev1.ExecuteResponse]) error
	watch   func(after int64, send func(sequence int64)) error
}

func (s scripted) Execute(_ *trouvev1.ExecuteRequest, stream grpc.ServerStreamingServer[trouvev1.ExecuteResponse]) error {
	return s.execute(stream)
}

func (s scripted) WatchRun(request *trouvev1.WatchRunRequest, stream grpc.ServerStreamingServer[trouvev1.WatchRunResponse]) error {
	return s.watch(request.GetAfterSequence(), func(sequence int64) {
		_ = stream.Send(&trouvev1.WatchRunResponse{Event: &trouvev1.Event{Sequence: sequence}})
	})
}

func serve(t *testing.T, executor trouvev1.ExecutorServiceServer, options ...grpc.ServerOption) (string, *grpc.Server) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(options...)
	trouvev1.RegisterExecutorServiceServer(server, executor)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String(), server
}

// deadAddress returns a loopback address that hangs up on every caller.
func deadAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func dial(t *testing.T, address string, options client.Options) *client.Executor {
	t.Helper()
	conn, err := client.Dial(address, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return client.NewExecutor(conn)
}

func sequences(events iter.Seq2[*trouvev1.Event, error]) (numbers []int64, last error) {
	for event, err := range events {
		if last = err; err == nil {
			numbers = append(numbers, event.GetSequence())
		}
	}
	return numbers, last
}
