package snowflake

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/youmark/pkcs8"

	"github.com/trouve-sql/trouve/internal/config/envfile"
)

func TestKeyFormats(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	check := func(der []byte, err error) []byte {
		must(t, err)
		return der
	}
	asPEM := func(label string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
	}
	asBase64 := base64.StdEncoding.EncodeToString

	plain := check(x509.MarshalPKCS8PrivateKey(key))
	plainPEM := asPEM("PRIVATE KEY", plain)
	encrypted := check(pkcs8.MarshalPrivateKey(key, []byte("open sesame"), nil))
	encryptedPEM := asPEM("ENCRYPTED PRIVATE KEY", encrypted)
	// HMAC pads its key with zeros, so this is the key that an empty passphrase gives.
	emptyPassphrase := check(pkcs8.MarshalPrivateKey(key, []byte{0}, nil))
	// This has the form that `openssl pkcs8 -topk8 -v1 PBE-SHA1-3DES` writes.
	v1 := check(asn1.Marshal(struct {
		Algorithm pkix.AlgorithmIdentifier
		Data      []byte
	}{pkix.AlgorithmIdentifier{Algorithm: asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 12, 1, 3}}, plain}))
	traditional := string(pem.EncodeToMemory(&pem.Block{
		Type: "RSA PRIVATE KEY", Bytes: plain[1:],
		Headers: map[string]string{"Proc-Type": "4,ENCRYPTED", "DEK-Info": "AES-128-CBC,00"},
	}))
	notRSA := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

	tests := []struct{ name, text, passphrase, wantErr string }{
		{name: "PEM", text: plainPEM},
		{name: "PKCS #1", text: asPEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key))},
		{name: "PEM after a certificate", text: asPEM("CERTIFICATE", []byte("x")) + plainPEM},
		{name: "PEM folded into one line", text: strings.ReplaceAll(plainPEM, "\n", " ")},
		{name: "PEM with escaped line ends", text: strings.ReplaceAll(plainPEM, "\n", `\r\n`)},
		{name: "base64 of PEM", text: asBase64([]byte(plainPEM)) + "\n"},
		{name: "base64 of DER", text: asBase64(plain)},
		{name: "a needless passphrase", text: plainPEM, passphrase: "open barley"},
		{name: "encrypted PEM", text: encryptedPEM, passphrase: "open sesame"},
		{name: "base64 of encrypted DER", text: asBase64(encrypted), passphrase: "open sesame"},
		{name: "an empty passphrase", text: asPEM("ENCRYPTED PRIVATE KEY", emptyPassphrase)},

		{name: "no passphrase", text: encryptedPEM, wantErr: "set private_key_passphrase"},
		{name: "a wrong passphrase", text: encryptedPEM, passphrase: "open barley", wantErr: "check private_key_passphrase"},
		{name: "-v1", text: asPEM("ENCRYPTED PRIVATE KEY", v1), passphrase: "open barley", wantErr: "-topk8 -v2 aes256"},
		{name: "traditional encryption", text: traditional, passphrase: "open barley", wantErr: "-topk8 -v2 aes256"},
		{name: "OpenSSH", text: asPEM("OPENSSH PRIVATE KEY", []byte("x")), wantErr: "ssh-keygen"},
		{name: "a public key", text: asPEM("PUBLIC KEY", check(x509.MarshalPKIXPublicKey(key.Public()))), wantErr: "public key"},
		{name: "Ed25519", text: asPEM("PRIVATE KEY", check(x509.MarshalPKCS8PrivateKey(notRSA))), wantErr: "not an RSA key"},
		{name: "cut short", text: asBase64(plain[:300]), wantErr: "incomplete"},
		{name: "a path", text: "~/keys/barley.p8", wantErr: "private_key_path"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			account := newFakeAccount(t)
			session, err := Open(bounded(t), envfile.Login{
				Account: "xy123.us-east-1", User: "u",
				PrivateKey: envfile.Secret(test.text), PrivateKeyPassphrase: envfile.Secret(test.passphrase),
			}, Options{})
			if test.wantErr != "" {
				if text := fmt.Sprint(err); !Refused(err) || !strings.Contains(text, test.wantErr) || strings.Contains(text, "barley") {
					t.Errorf("got %v, want %q", err, test.wantErr)
				}
				return
			}
			must(t, err)
			session.Close()
			publicKey := func(*jwt.Token) (any, error) { return key.Public(), nil }
			_, err = jwt.Parse(account.received()[0].Token, publicKey, jwt.WithSubject("XY123.U"))
			must(t, err)
		})
	}
}
