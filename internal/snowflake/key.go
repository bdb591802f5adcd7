package snowflake

import (
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"sync"

	"github.com/youmark/pkcs8"

	"github.com/trouve-sql/trouve/internal/config/envfile"
)

// parsedKeys maps the hash of a key and its passphrase to the key. Every step
// logs in, and decrypting is slow by design.
var parsedKeys sync.Map

// parseKey reads an RSA key from PEM. Its errors quote nothing of the input.
func parseKey(text, passphrase envfile.Secret) (*rsa.PrivateKey, error) {
	hash := sha256.Sum256([]byte(text + "\x00" + passphrase))
	cached, _ := parsedKeys.Load(hash)
	if key, ok := cached.(*rsa.PrivateKey); ok {
		return key, nil
	}

	var key *rsa.PrivateKey
	var err error
	switch block, _ := pem.Decode([]byte(text)); {
	case block == nil:
		return nil, errors.New("the private key is not PEM; it should start with -----BEGIN PRIVATE KEY-----")
	case block.Type == "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	case block.Type != "ENCRYPTED PRIVATE KEY":
		key, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes)
	case passphrase == "":
		return nil, errors.New("the private key is encrypted; set private_key_passphrase")
	default:
		if key, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, []byte(passphrase)); err != nil {
			return nil, errors.New("the private key cannot be decrypted; check private_key_passphrase")
		}
	}
	if err != nil {
		return nil, errors.New("the private key is not an RSA key; convert it with openssl pkcs8 -topk8")
	}
	parsedKeys.Store(hash, key)
	return key, nil
}
