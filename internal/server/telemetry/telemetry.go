// Package telemetry sets up a service's logs, metrics and traces. It touches
// the network only for what has been given an address.
package telemetry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/spf13/pflag"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"

	"github.com/trouve-sql/trouve/internal/version"
)

// flushTimeout bounds how long a collector that is down can delay an exit.
const flushTimeout = 5 * time.Second

// Config says what a service reports, and where.
type Config struct {
	// LogFormat is "text" or "json".
	LogFormat string
	// LogLevel is "debug", "info", "warn" or "error".
	LogLevel string
	// MetricsListen, if set, is the address that serves /metrics to Prometheus.
	MetricsListen string
	// OTLPEndpoint, if set, is the URL of a collector that takes traces over gRPC.
	OTLPEndpoint string
}

// AddFlags adds a flag for each field to fs.
func (c *Config) AddFlags(fs *pflag.FlagSet) {
	fs.StringVar(&c.LogFormat, "log-format", "text", "write logs in this `format`: text or json")
	fs.StringVar(&c.LogLevel, "log-level", "info", "log from this `level` up: debug, info, warn or error")
	fs.StringVar(&c.MetricsListen, "metrics-listen", "", "serve /metrics for Prometheus on this `address`")
	fs.StringVar(&c.OTLPEndpoint, "otlp-endpoint", "",
		"send traces over OTLP/gRPC to this `URL`: https://HOST:PORT, or http:// for no TLS")
}

// Logger returns a logger that writes to w.
func (c *Config) Logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(c.LogLevel)) != nil {
		return nil, fmt.Errorf("--log-level must be debug, info, warn or error, not %q", c.LogLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch c.LogFormat {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("--log-format must be text or json, not %q", c.LogFormat)
}

// Start installs OpenTelemetry's global providers for whichever of metrics and
// traces is configured. Calling stop flushes and ends them.
func (c *Config) Start(ctx context.Context, service string, log *slog.Logger) (stop func(), err error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("telemetry failed", "error", err) }))
	// Later sources win, so $OTEL_SERVICE_NAME and $OTEL_RESOURCE_ATTRIBUTES apply.
	identity, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", service)),
		resource.WithAttributes(attribute.String("service.version", version.String())),
		resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("describe the service for telemetry: %w", err)
	}
	stopMetrics, err := startMetrics(c.MetricsListen, identity, log)
	if err != nil {
		return nil, err
	}
	stopTraces, err := startTraces(ctx, c.OTLPEndpoint, identity)
	if err != nil {
		return nil, errors.Join(err, stopMetrics(ctx))
	}
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := errors.Join(stopMetrics(ctx), stopTraces(ctx)); err != nil {
			otel.Handle(err)
		}
	}, nil
}

// A stopFunc flushes and ends one kind of telemetry.
type stopFunc func(context.Context) error

func nothingToStop(context.Context) error { return nil }
