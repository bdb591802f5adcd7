package rpcserver

import (
	"context"
	"log/slog"
	"time"

	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/trouve-sql/trouve/internal/retry"
)

const (
	checkInterval = 2 * time.Second
	checkTimeout  = 5 * time.Second
)

// A monitor is a health server that follows each service's Check. The server as
// a whole, which has the name "", is healthy while every service is.
type monitor struct {
	*health.Server
	log      *slog.Logger
	services []Service
	failing  map[string]bool // by service, so that only changes are logged
}

func newMonitor(log *slog.Logger, services []Service) *monitor {
	return &monitor{Server: health.NewServer(), log: log, services: services, failing: map[string]bool{}}
}

// watch checks the services until ctx ends.
func (m *monitor) watch(ctx context.Context) {
	for retry.Sleep(ctx, checkInterval) == nil {
		m.check(ctx)
	}
}

func (m *monitor) check(ctx context.Context) {
	allHealthy := true
	for _, service := range m.services {
		name := service.Desc.ServiceName
		err := service.health(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !m.failing[name]:
			m.log.Warn("unhealthy", "service", name, "error", err)
		case err == nil && m.failing[name]:
			m.log.Info("healthy again", "service", name)
		}
		m.failing[name] = err != nil
		m.set(name, err == nil)
		allHealthy = allHealthy && err == nil
	}
	m.set("", allHealthy)
}

func (m *monitor) set(service string, healthy bool) {
	status := healthpb.HealthCheckResponse_NOT_SERVING
	if healthy {
		status = healthpb.HealthCheckResponse_SERVING
	}
	m.SetServingStatus(service, status)
}

func (s Service) health(ctx context.Context) error {
	if s.Check == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return s.Check(ctx)
}
