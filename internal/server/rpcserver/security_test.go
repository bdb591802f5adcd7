package rpcserver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/trouve-sql/trouve/internal/rpcerr"
	"github.com/trouve-sql/trouve/internal/testing/testcert"
	"github.com/trouve-sql/trouve/internal/testing/testserver"
)

const devToken = "dev-0123456789abcdef"

func tokensFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tokens.yml")
	if err := os.WriteFile(path, []byte("- {token: "+devToken+", environments: [dev]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Validate opens no socket, so this test listens on none of its addresses.
func TestValidate(t *testing.T) {
	t.Parallel()
	ca, tokens := testcert.NewAuthority(t), tokensFile(t)
	cert := ca.Issue(t)
	tls := "--tls-cert " + cert.CertFile + " --tls-key " + cert.KeyFile
	for args, want := range map[string]string{
		"":                        "",
		"--listen localhost:7070": "",
		"--listen [::1]:7070":     "",
		"--listen 7070":           "--listen needs HOST:PORT",
		"--listen=":               "beyond loopback",
		"--listen :7070":          "without TLS (--tls-cert and --tls-key) and authentication",
		"--listen 0.0.0.0:7070":   "beyond loopback",
		"--listen [::]:7070":      "beyond loopback",

		"--listen :7070 --insecure":                                  "",
		"--listen :7070 " + tls:                                      "without authentication",
		"--listen :7070 --tokens " + tokens:                          "without TLS",
		"--listen :7070 --tokens " + tokens + " " + tls:              "",
		"--listen :7070 --tls-client-ca " + ca.CertFile + " " + tls:  "",
		"--tls-cert " + cert.CertFile:                                "needs both",
		"--tls-client-ca " + ca.CertFile:                             "needs both",
		"--tls-cert " + cert.CertFile + " --tls-key " + ca.KeyFile:   "does not match",
		"--tls-client-ca " + tokens + " " + tls:                      "holds no PEM certificate",
		"--insecure --tokens " + filepath.Join(t.TempDir(), "a.yml"): "read the tokens file",
	} {
		var c Config
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		c.AddFlags(flags, "127.0.0.1:7070")
		if err := flags.Parse(strings.Fields(args)); err != nil {
			t.Fatal(err)
		}
		if err := c.Validate(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestTokenScopeReachesTheHandler(t *testing.T) {
	t.Parallel()
	addr, _ := serve(t, Config{TokensFile: tokensFile(t)}, fake{}.service())
	conn := dial(t, addr, insecure.NewCredentials())
	withToken := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+devToken)
	if err := getRun(withToken, conn, "dev"); err != nil {
		t.Errorf("in scope: %v", err)
	}
	if err := getRun(withToken, conn, "prod"); status.Code(err) != codes.PermissionDenied {
		t.Errorf("out of scope: %v", err)
	}
	for _, id := range []string{"dev", strings.Repeat("x", 1<<20)} {
		if err := getRun(t.Context(), conn, id); rpcerr.Reason(err) != "TOKEN_MISSING" {
			t.Errorf("%d bytes with no token: %v", len(id), err)
		}
	}
	if err := testserver.Healthy(t.Context(), addr, ""); err != nil {
		t.Errorf("health with no token: %v", err)
	}
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	ca, other := testcert.NewAuthority(t), testcert.NewAuthority(t)
	cert := ca.Issue(t)
	addr, _ := serve(t, Config{CertFile: cert.CertFile, KeyFile: cert.KeyFile, ClientCAFile: ca.CertFile}, fake{}.service())
	for name, test := range map[string]struct {
		creds credentials.TransportCredentials
		want  codes.Code
	}{
		"trusted":        {credentials.NewTLS(ca.ClientConfig(ca.Issue(t))), codes.OK},
		"untrusted":      {credentials.NewTLS(ca.ClientConfig(other.Issue(t))), codes.Unavailable},
		"no certificate": {credentials.NewTLS(ca.ClientConfig(nil)), codes.Unavailable},
		"no TLS":         {insecure.NewCredentials(), codes.Unavailable},
	} {
		if err := getRun(t.Context(), dial(t, addr, test.creds), "any"); status.Code(err) != test.want {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}
