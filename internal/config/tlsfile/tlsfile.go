// Package tlsfile reads TLS settings from PEM files.
package tlsfile

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
)

// ClientConfig returns the settings of a TLS client. With no caFile it trusts
// the system's authorities. certFile and keyFile are for mutual TLS, and may
// both be empty.
func ClientConfig(caFile, certFile, keyFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile != "" {
		authorities, err := Authorities(caFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = authorities
	}
	if (certFile == "") != (keyFile == "") {
		return nil, errors.New("mutual TLS needs both a certificate and its key")
	}
	if certFile != "" {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, fmt.Errorf("reading the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// Authorities returns the certificates in a file, which must hold at least one.
func Authorities(path string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the certificate authority: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return pool, nil
}
