package client

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"

	"github.com/trouve-sql/trouve/internal/config/tlsfile"
	"github.com/trouve-sql/trouve/internal/limits"
)

// Options say how [Dial] secures a connection. The zero value is plain text
// with no token, which suits a service on loopback.
type Options struct {
	// TLS turns on TLS, which is mutual if it has a certificate. See [LoadTLS].
	TLS *tls.Config
	// Token is sent with every call as a bearer token.
	Token string
	// Insecure lets Token leave this machine without TLS, as behind a service
	// mesh. Otherwise Dial refuses that.
	Insecure bool
}

// Dial returns a connection to a service, which the caller must close. It does
// not block: the first call connects.
//
// The address is host:port, or several of those with commas between them.
// Calls are spread over all that answer, and over every address that a lone
// host name resolves to. Pings keep an idle stream open, and find a dead
// server within half a minute.
func Dial(address string, o Options) (*grpc.ClientConn, error) {
	servers, err := parseAddresses(address)
	if err != nil {
		return nil, err
	}
	options, err := o.security(servers)
	if err != nil {
		return nil, err
	}
	options = append(options,
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithDefaultCallOptions(largeMessages()...),
		grpc.WithMaxHeaderListSize(limits.TrailerBytes),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 15 * time.Second, Timeout: 10 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: shortestPause, Multiplier: 2, Jitter: 0.2, MaxDelay: longestPause},
			MinConnectTimeout: 10 * time.Second,
		}),
	)
	if len(servers) == 1 {
		return grpc.NewClient("dns:///"+servers[0].Addr, options...)
	}
	list := manual.NewBuilderWithScheme("trouve")
	list.InitialState(resolver.State{Addresses: servers})
	return grpc.NewClient("trouve:///"+servers[0].Addr, append(options, grpc.WithResolvers(list))...)
}

// LoadTLS builds [Options.TLS] from PEM files. With no caFile it trusts the
// system's authorities. certFile and keyFile are for mutual TLS, and may both
// be empty.
func LoadTLS(caFile, certFile, keyFile string) (*tls.Config, error) {
	return tlsfile.ClientConfig(caFile, certFile, keyFile)
}

func parseAddresses(list string) ([]resolver.Address, error) {
	var servers []resolver.Address
	for address := range strings.SplitSeq(list, ",") {
		address = strings.TrimSpace(address)
		host, port, err := net.SplitHostPort(address)
		if err != nil || port == "" || strings.Contains(address, "/") {
			return nil, fmt.Errorf("%q is not an address of the form host:port", address)
		}
		if host == "" {
			host = "localhost"
		}
		servers = append(servers, resolver.Address{Addr: net.JoinHostPort(host, port), ServerName: host})
	}
	return servers, nil
}

func (o Options) security(servers []resolver.Address) ([]grpc.DialOption, error) {
	transport := insecure.NewCredentials()
	if o.TLS != nil {
		transport = credentials.NewTLS(o.TLS)
	}
	options := []grpc.DialOption{grpc.WithTransportCredentials(transport)}
	if o.Token == "" {
		return options, nil
	}
	for _, server := range servers {
		local := server.ServerName == "localhost" || net.ParseIP(server.ServerName).IsLoopback()
		if o.TLS == nil && !o.Insecure && !local {
			return nil, fmt.Errorf("refusing to send a token to %s without TLS", server.Addr)
		}
	}
	return append(options, grpc.WithPerRPCCredentials(bearer(o.Token))), nil
}

// largeMessages lifts gRPC's cap of 4 MiB. Each call passes it, so that it holds
// on connections that Dial did not make.
func largeMessages() []grpc.CallOption {
	return []grpc.CallOption{grpc.MaxCallRecvMsgSize(limits.MessageBytes), grpc.MaxCallSendMsgSize(limits.MessageBytes)}
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }
