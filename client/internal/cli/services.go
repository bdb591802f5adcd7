package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/executor"
	"github.com/trouve-sql/trouve/internal/limits"
	"github.com/trouve-sql/trouve/internal/server/rpcserver"
	"github.com/trouve-sql/trouve/planner"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// planner returns the planner that --planner names, or else an embedded one.
func (a *app) planner() (*client.Planner, error) {
	if a.plannerClient != nil {
		return a.plannerClient, nil
	}
	conn, err := a.connect(a.remote.planner, func() (rpcserver.Service, error) { return plannerService(), nil })
	if err != nil {
		return nil, err
	}
	a.plannerClient = client.NewPlanner(conn)
	return a.plannerClient, nil
}

// executor returns the executor that --executor names, or else an embedded one.
func (a *app) executor(ctx context.Context) (*client.Executor, error) {
	if a.executorClient != nil {
		return a.executorClient, nil
	}
	conn, err := a.connect(a.remote.executor, func() (rpcserver.Service, error) {
		// It must outlive an interrupt, to cancel its run.
		return a.executorService(context.WithoutCancel(ctx), executor.Config{Interactive: true, Drain: time.Second})
	})
	if err != nil {
		return nil, err
	}
	a.executorClient = client.NewExecutor(conn)
	return a.executorClient, nil
}

func plannerService() rpcserver.Service {
	return rpcserver.Service{Desc: &trouvev1.PlannerService_ServiceDesc, Impl: planner.NewService()}
}

// executorService opens an executor on the project's environments and state.
func (a *app) executorService(ctx context.Context, config executor.Config) (rpcserver.Service, error) {
	file, err := a.environmentsFile()
	if err != nil {
		return rpcserver.Service{}, err
	}
	config.Environments, config.StateDir, config.Sandbox = file.Path(), a.stateDir(), a.sandboxes.Address
	if config.Retention, err = retention(); err != nil {
		return rpcserver.Service{}, err
	}
	if err := makeStateDir(config.StateDir); err != nil {
		return rpcserver.Service{}, err
	}
	service, err := executor.Open(ctx, config)
	if err != nil {
		return rpcserver.Service{}, err
	}
	return rpcserver.Service{Desc: &trouvev1.ExecutorService_ServiceDesc, Impl: service, Check: service.Check, Close: service.Close}, nil
}

// retention reads the variable of trouve-executor's --retention, as the two may
// share a store. It is zero if that is unset.
func retention() (time.Duration, error) {
	text := os.Getenv("TROUVE_RETENTION")
	if text == "" {
		return 0, nil
	}
	keep, err := time.ParseDuration(text)
	if err != nil || keep <= 0 {
		return 0, fmt.Errorf("$TROUVE_RETENTION must be a duration above zero, such as 2160h, not %q", text)
	}
	return keep, nil
}

// makeStateDir makes a folder that git ignores, in a project whose .gitignore
// may not know of it.
func makeStateDir(dir string) error {
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o666)
}

// connect dials address or, if that is empty, embeds the service that open returns.
func (a *app) connect(address string, open func() (rpcserver.Service, error)) (conn *grpc.ClientConn, err error) {
	if address != "" {
		conn, err = a.remote.dial(address)
	} else {
		conn, err = a.embed(open)
	}
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, conn.Close)
	return conn, nil
}

// embed serves a service in memory. Calls go through real gRPC, so that it
// behaves exactly as a remote one does.
func (a *app) embed(open func() (rpcserver.Service, error)) (*grpc.ClientConn, error) {
	const window = 1 << 20
	service, err := open()
	if err != nil {
		return nil, err
	}
	panics := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	server := rpcserver.New(panics, grpc.InitialWindowSize(window), grpc.InitialConnWindowSize(window))
	server.RegisterService(service.Desc, service.Impl)
	listener := bufconn.Listen(window)
	go func() { _ = server.Serve(listener) }() // it fails only once it is stopped
	a.closers = append(a.closers, func() error {
		defer server.Stop()
		if service.Close == nil {
			return nil
		}
		return service.Close()
	})
	return grpc.NewClient("passthrough:///embedded",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithMaxHeaderListSize(limits.TrailerBytes),
	)
}
