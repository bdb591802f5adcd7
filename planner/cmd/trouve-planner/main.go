// Command trouve-planner serves trouve.v1.PlannerService.
package main

import (
	"context"
	"log/slog"

	"github.com/trouve-sql/trouve/internal/server/daemon"
	"github.com/trouve-sql/trouve/internal/server/rpcserver"
	"github.com/trouve-sql/trouve/planner"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

const about = `trouve-planner turns Trouves into plans of routed SQL, over gRPC. It keeps no
state and holds no credentials.

Examples:
  trouve-planner
  trouve-planner --listen :7070 --tls-cert tls.crt --tls-key tls.key --tokens tokens.yml`

func main() {
	daemon.Program{
		Name:   "trouve-planner",
		About:  about,
		Listen: "127.0.0.1:7070",
		Open: func(context.Context, *slog.Logger) (rpcserver.Service, error) {
			return rpcserver.Service{Desc: &trouvev1.PlannerService_ServiceDesc, Impl: planner.NewService()}, nil
		},
	}.Main()
}
