package snowflake

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"strings"
	"time"

	sf "github.com/snowflakedb/gosnowflake/v2"

	"github.com/trouve-sql/trouve/internal/config/envfile"
)

const browserAuthenticator = "externalbrowser"

var authenticators = map[string]sf.AuthType{
	"snowflake":                 sf.AuthTypeSnowflake,
	"snowflake_jwt":             sf.AuthTypeJwt,
	"oauth":                     sf.AuthTypeOAuth,
	"programmatic_access_token": sf.AuthTypePat,
	"username_password_mfa":     sf.AuthTypeUsernamePasswordMFA,
	browserAuthenticator:        sf.AuthTypeExternalBrowser,
}

func driverConfig(login envfile.Login, o Options) (sf.Config, error) {
	o = withDefaults(o, login)
	config := sf.Config{
		Application: "trouve",
		Account:     login.Account,
		Region:      login.Region,
		Protocol:    login.Protocol,
		Host:        login.Host,
		Port:        login.Port,
		User:        login.User,
		Password:    string(login.Password),
		Token:       string(login.Token),
		Role:        o.Role,
		Warehouse:   o.Warehouse,
		Database:    o.Database,
		Schema:      o.Schema,
		Params:      sessionParameters(login.SessionParameters),

		ValidateDefaultParameters: sf.ConfigBoolFalse,
		// The Dialer sees to it that one login prompts at a time. The driver's own
		// lock for that cannot be cancelled.
		SingleAuthenticationPrompt: sf.ConfigBoolFalse,
		// The driver repeats a statement's request under the same id, which is
		// safe, and rides out a blip without losing a long query. Callers repeat
		// logins themselves, so those get no time for retries.
		MaxRetryCount: 3,
		LoginTimeout:  time.Nanosecond,
	}
	return config, setAuthenticator(&config, login, o.Interactive)
}

// withDefaults fills the names that the options leave out from the login.
func withDefaults(o Options, login envfile.Login) Options {
	o.Role = cmp.Or(o.Role, login.Role)
	o.Warehouse = cmp.Or(o.Warehouse, login.Warehouse)
	o.Database = cmp.Or(o.Database, login.Database)
	o.Schema = cmp.Or(o.Schema, login.Schema)
	return o
}

// sessionParameters lays the user's parameters over our defaults, and under the
// ones on which exactly-once loads rest.
func sessionParameters(users map[string]string) map[string]*string {
	params := map[string]*string{}
	for _, layer := range []map[string]string{
		{"LOCK_TIMEOUT": "600", "CLIENT_TELEMETRY_ENABLED": "false"},
		users,
		{"AUTOCOMMIT": "true", "TRANSACTION_ABORT_ON_ERROR": "true", "ABORT_DETACHED_QUERY": "true"},
	} {
		for name, value := range layer {
			params[strings.ToLower(name)] = &value
		}
	}
	return params
}

func setAuthenticator(config *sf.Config, login envfile.Login, interactive bool) (err error) {
	name := cmp.Or(login.Authenticator, "snowflake")
	if login.PrivateKey != "" {
		name = "snowflake_jwt"
	}
	authenticator, known := authenticators[name]
	config.Authenticator = authenticator

	switch {
	case strings.HasPrefix(name, "https://"):
		config.Authenticator = sf.AuthTypeOkta
		config.OktaURL, err = url.Parse(name)
	case !known:
		err = fmt.Errorf("there is no authenticator %q", name)
	case authenticator == sf.AuthTypeJwt:
		config.PrivateKey, err = parseKey(login.PrivateKey, login.PrivateKeyPassphrase)
	case authenticator == sf.AuthTypeUsernamePasswordMFA:
		config.ClientRequestMfaToken = sf.ConfigBoolTrue
	case authenticator == sf.AuthTypeExternalBrowser:
		config.ClientStoreTemporaryCredential = sf.ConfigBoolTrue
		if !interactive || !hasBrowser() {
			err = errors.New("externalbrowser needs someone at a browser, and this process has none; log in with a key pair or a token here")
		}
	}
	return err
}

// hasBrowser guesses whether this machine can show a page. It errs towards yes.
func hasBrowser() bool {
	return runtime.GOOS != "linux" ||
		cmp.Or(os.Getenv("DISPLAY"), os.Getenv("WAYLAND_DISPLAY"), os.Getenv("BROWSER"), os.Getenv("WSL_DISTRO_NAME")) != ""
}
