package rpcserver

import (
	"github.com/spf13/pflag"
)

// Config says where a server listens and whom it lets in.
type Config struct {
	// Listen is the host and port to serve on. Port 0 picks a free one.
	Listen string
	// HealthListen, if set, is a second address that serves grpc.health.v1 and
	// nothing else, without TLS, for probes that cannot speak it.
	HealthListen string
	// CertFile and KeyFile are the PEM files that turn TLS on.
	CertFile, KeyFile string
	// ClientCAFile, if set, holds the authorities of which one must have signed
	// each client's certificate.
	ClientCAFile string
	// TokensFile, if set, lists the bearer tokens of which each call needs one.
	TokensFile string
	// Insecure permits listening beyond loopback without TLS or authentication.
	Insecure bool
}

// AddFlags adds a flag for each field to fs.
func (c *Config) AddFlags(fs *pflag.FlagSet, defaultListen string) {
	fs.StringVar(&c.Listen, "listen", defaultListen, "serve gRPC on this `address`")
	fs.StringVar(&c.HealthListen, "health-listen", "",
		"also serve health checks, and only those, without TLS on this `address`")
	fs.StringVar(&c.CertFile, "tls-cert", "", "serve TLS with the certificate in this PEM `file`")
	fs.StringVar(&c.KeyFile, "tls-key", "", "the PEM `file` with the key of --tls-cert")
	fs.StringVar(&c.ClientCAFile, "tls-client-ca", "",
		"require client certificates signed by an authority in this PEM `file`")
	fs.StringVar(&c.TokensFile, "tokens", "", "require a bearer token that is listed in this YAML `file`")
	fs.BoolVar(&c.Insecure, "insecure", false, "allow listening beyond loopback without TLS or authentication")
}
