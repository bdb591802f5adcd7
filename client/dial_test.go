package client_test

import (
	"context"
	"crypto/tls"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/trouve-sql/trouve/client"
	"github.com/trouve-sql/trouve/internal/testing/testcert"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// echo names its environment after the caller's authorization header.
type echo struct {
	trouvev1.UnimplementedExecutorServiceServer
}

func (echo) GetEnvironment(ctx context.Context, _ *trouvev1.GetEnvironmentRequest) (*trouvev1.GetEnvironmentResponse, error) {
	header := strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ",")
	return &trouvev1.GetEnvironmentResponse{Environment: &trouvev1.Environment{Name: header}}, nil
}

func TestMutualTLSWithAToken(t *testing.T) {
	authority, other := testcert.NewAuthority(t), testcert.NewAuthority(t)
	address, _ := serve(t, echo{}, grpc.Creds(credentials.NewTLS(&tls.Config{
		Certificates: []tls.Certificate{authority.Issue(t).TLS},
		ClientAuth:   tls.RequireAndVerifyClientCert,
		ClientCAs:    authority.ClientConfig(nil).RootCAs,
	})))
	for name, c := range map[string]struct {
		trusts, identity *testcert.Cert
		want             codes.Code
	}{
		"trusted both ways":     {authority, authority.Issue(t), codes.OK},
		"untrusted server":      {other, authority.Issue(t), codes.Unavailable},
		"untrusted client":      {authority, other.Issue(t), codes.Unavailable},
		"no client certificate": {authority, &testcert.Cert{}, codes.Unavailable},
	} {
		t.Run(name, func(t *testing.T) {
			config, err := client.LoadTLS(c.trusts.CertFile, c.identity.CertFile, c.identity.KeyFile)
			if err != nil {
				t.Fatal(err)
			}
			env, err := dial(t, address+","+address, client.Options{TLS: config, Token: "t0ken"}).GetEnvironment(t.Context(), "")
			if status.Code(err) != c.want || err == nil && env.GetName() != "Bearer t0ken" {
				t.Errorf("got %v, %v; want %v", env, err, c.want)
			}
		})
	}
}

func TestANameThatDoesNotMatchGivesItsCauseAtOnce(t *testing.T) {
	authority := testcert.NewAuthority(t)
	serverConfig := &tls.Config{Certificates: []tls.Certificate{authority.Issue(t).TLS}}
	address, _ := serve(t, echo{}, grpc.Creds(credentials.NewTLS(serverConfig)))
	config := authority.ClientConfig(nil)
	config.ServerName = "executor.invalid"
	executor := dial(t, address, client.Options{TLS: config})
	executor.RetryTimeout = 24 * time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	_, err := executor.GetEnvironment(ctx, "")
	if status.Code(err) != codes.Unavailable || !strings.Contains(err.Error(), "not executor.invalid") {
		t.Errorf("got %v, want UNAVAILABLE with the name that does not match", err)
	}
}

// Dial does not connect, so none of these addresses is contacted.
func TestDialChecksItsArguments(t *testing.T) {
	for _, c := range []struct {
		address string
		options client.Options
		want    string // in the error, or "" for none
	}{
		{"localhost", client.Options{}, "host:port"},
		{"http://localhost:7071", client.Options{}, "host:port"},
		{"localhost:7071,", client.Options{}, "host:port"},
		{":7071", client.Options{Token: "t"}, ""},
		{"[::1]:7071", client.Options{Token: "t"}, ""},
		{"localhost:7071,executor.invalid:7071", client.Options{Token: "t"}, "token to executor.invalid:7071 without TLS"},
		{"executor.invalid:7071", client.Options{Token: "t", Insecure: true}, ""},
		{"executor.invalid:7071", client.Options{Token: "t", TLS: &tls.Config{}}, ""},
	} {
		conn, err := client.Dial(c.address, c.options)
		if err == nil {
			_ = conn.Close()
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("Dial(%q): got %v, want %q", c.address, err, c.want)
		}
	}
}

func TestLoadTLSRefusesBadFiles(t *testing.T) {
	cert := testcert.NewAuthority(t)
	for want, files := range map[string][3]string{
		"holds no PEM certificate":          {cert.KeyFile, "", ""},
		"reading the certificate authority": {cert.CertFile + ".gone", "", ""},
		"both a certificate and its key":    {"", cert.CertFile, ""},
		"reading the client certificate":    {"", cert.KeyFile, cert.CertFile},
	} {
		if _, err := client.LoadTLS(files[0], files[1], files[2]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
