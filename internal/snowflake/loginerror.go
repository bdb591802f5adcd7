package snowflake

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	sf "github.com/snowflakedb/gosnowflake/v2"
	"golang.org/x/oauth2"

	"github.com/trouve-sql/trouve/internal/config/envfile"
)

// Snowflake's numbers for the refusals of a login that get special treatment.
const (
	firstLoginNumber  = 390000
	wrongPassword     = 390100
	roleNotGranted    = 390186
	roleNotFound      = 390189
	oauthTokenExpired = 390318
	passcodeRequired  = 394508
)

// remedies says what a user can do about a refusal, where Snowflake does not.
var remedies = map[int]string{
	oauthTokenExpired: "Every step logs in, so a token must last for the whole run; " +
		"renew the file in token_file_path, or use authenticator: " + envfile.AuthClientCredentials,
	passcodeRequired: "To send one, set passcode in the environment, as in passcode: ${SNOWFLAKE_PASSCODE}",
}

// loginError turns the driver's error for a login into an *Error, unless the
// caller's context is the cause. last is the login's last HTTP exchange, if any.
func loginError(ctx context.Context, err error, login envfile.Login, last *exchange) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	e := classifyLoginError(err, hostName(login), last)
	e.Login = true
	for _, secret := range login.Secrets() {
		// A shorter secret also occurs in ordinary words, and the gaps would reveal it.
		if len(secret) >= 4 {
			e.Message = strings.ReplaceAll(e.Message, string(secret), "[redacted]")
		}
	}
	if remedy, ok := remedies[e.Number]; ok {
		e.Message = strings.TrimSuffix(e.Message, ".") + ". " + remedy
	}
	return e
}

// classifyLoginError tells a refusal from an outage. The driver's errors often do
// not, and to retry a refused password could lock the user out.
func classifyLoginError(err error, accountHost string, last *exchange) *Error {
	// If the driver failed before its first request, it lacks a credential or has a
	// malformed one. If it failed just after it got a sign-on page, the browser did
	// not open, or the user did not answer in time.
	if last == nil || last.path == signOnPath && last.status == http.StatusOK {
		if _, isNumbered := errors.AsType[*sf.SnowflakeError](err); isNumbered || isBrokenExchange(err) {
			return translate(err)
		}
		return &Error{Message: "the login was not completed: " + err.Error()}
	}

	// In the wrong region, an account's name reaches a server with another's certificate.
	_, wrongCertificate := errors.AsType[x509.HostnameError](err)
	switch {
	case last.host == accountHost && last.status == http.StatusNotFound:
		return noSuchAccount(accountHost, "answers HTTP 404")
	case last.host == accountHost && wrongCertificate:
		return noSuchAccount(accountHost, "has a certificate for other names")
	case last.status == http.StatusRequestTimeout, last.status == http.StatusTooManyRequests, last.status >= 500:
		return noAnswer(fmt.Sprintf("%s replied with %s", last.host, last.statusText()))
	case last.status >= 400:
		message := fmt.Sprintf("%s refused the login with %s", last.host, last.statusText())
		// The rest of an identity provider's reply is left out, as it may quote the secret.
		if reply, ok := errors.AsType[*oauth2.RetrieveError](err); ok && reply.ErrorCode != "" {
			message += " (" + reply.ErrorCode + ")"
		}
		if last.host == accountHost {
			message += "; check account, and the account's network policy"
		}
		return &Error{Message: message}
	default:
		return translate(err)
	}
}

// isBrokenExchange reports whether err comes from the network or a garbled reply.
func isBrokenExchange(err error) bool {
	_, isNetwork := errors.AsType[net.Error](err)
	_, isGarbled := errors.AsType[*json.SyntaxError](err)
	return isNetwork || isGarbled || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func noSuchAccount(host, symptom string) *Error {
	return &Error{Message: fmt.Sprintf("no such account: %s %s; write account as myorg-myaccount, "+
		"or as a locator with its region, such as xy123.us-east-1", host, symptom)}
}
