package rpcserver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/tap"

	"github.com/trouve-sql/trouve/internal/config/tlsfile"
	"github.com/trouve-sql/trouve/internal/server/auth"
)

// Validate returns the error in c, or in a file that it names, that would
// keep Serve from starting. Call it before opening a service that starts work
// of its own.
func (c *Config) Validate() error {
	_, err := c.security(slog.New(slog.DiscardHandler))
	return err
}

// security returns the server options for TLS and authentication.
func (c *Config) security(log *slog.Logger) ([]grpc.ServerOption, error) {
	if err := c.checkExposure(log); err != nil {
		return nil, err
	}
	var opts []grpc.ServerOption
	if c.CertFile != "" || c.KeyFile != "" || c.ClientCAFile != "" {
		config, err := c.tlsConfig()
		if err != nil {
			return nil, err
		}
		opts = append(opts, grpc.Creds(credentials.NewTLS(config)))
	}
	if c.TokensFile != "" {
		tokens, err := auth.LoadTokens(c.TokensFile)
		if err != nil {
			return nil, err
		}
		opts = append(opts, grpc.InTapHandle(requireToken(tokens)))
	}
	return opts, nil
}

// checkExposure refuses an address that other machines can reach, unless calls
// to it are encrypted and authenticated or the operator has waived that.
func (c *Config) checkExposure(log *slog.Logger) error {
	addr, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen needs HOST:PORT: %w", err)
	}
	var missing []string
	if c.CertFile == "" {
		missing = append(missing, "TLS (--tls-cert and --tls-key)")
	}
	if c.TokensFile == "" && c.ClientCAFile == "" {
		missing = append(missing, "authentication (--tokens or --tls-client-ca)")
	}
	if addr.IP.IsLoopback() || len(missing) == 0 {
		return nil
	}
	lack := strings.Join(missing, " and ")
	if !c.Insecure {
		return fmt.Errorf("refusing to listen on %q, which is beyond loopback, without %s; "+
			"pass --insecure if the network itself is trusted", c.Listen, lack)
	}
	log.Warn("--insecure: serving beyond loopback without " + lack)
	return nil
}

func (c *Config) tlsConfig() (*tls.Config, error) {
	if c.CertFile == "" || c.KeyFile == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	cert, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("load --tls-cert %s and --tls-key %s: %w", c.CertFile, c.KeyFile, err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{cert}, MinVersion: tls.VersionTLS12}
	if c.ClientCAFile != "" {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs, err = tlsfile.Authorities(c.ClientCAFile)
		if err != nil {
			return nil, fmt.Errorf("load --tls-client-ca: %w", err)
		}
	}
	return config, nil
}

// requireToken authenticates every call but health checks. It is a tap handle
// because an interceptor would run only after an unknown caller's message, of up to
// limits.MessageBytes, had been read and decoded.
func requireToken(tokens *auth.Tokens) tap.ServerInHandle {
	healthMethods := "/" + healthpb.Health_ServiceDesc.ServiceName + "/"
	return func(ctx context.Context, call *tap.Info) (context.Context, error) {
		if strings.HasPrefix(call.FullMethodName, healthMethods) {
			return ctx, nil
		}
		return tokens.Authenticate(ctx, call.Header.Get("authorization"))
	}
}
