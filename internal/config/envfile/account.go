package envfile

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// accountIdentifier matches myorg-myaccount, xy123 and xy123.us-east-2.aws.
var accountIdentifier = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

// accountHost matches the host name of an account, and captures its identifier.
var accountHost = regexp.MustCompile(`(?i)^(.+)\.snowflakecomputing\.(com|cn|mil)$`)

// normalizeAccount turns an account that was given as a host name or URL into its
// identifier, and keeps the address unless the login has its own. It reports
// whether the result is an identifier.
func normalizeAccount(login *Login) bool {
	login.Account = strings.TrimSpace(login.Account)
	text := login.Account
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return false
	}

	if strings.EqualFold(address.Hostname(), "app.snowflake.com") {
		login.Account = snowsightAccount(address.Path)
	} else if match := accountHost.FindStringSubmatch(address.Hostname()); match != nil {
		port, _ := strconv.Atoi(address.Port()) // 0 if the address has none
		login.Account = match[1]
		login.Host = cmp.Or(login.Host, address.Hostname())
		login.Port = cmp.Or(login.Port, port)
	}
	return accountIdentifier.MatchString(login.Account)
}

// snowsightAccount returns the account in the path of a Snowsight page, or "". The
// path starts with /organization/account or with /region/locator.
func snowsightAccount(path string) string {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	if len(parts) < 2 {
		return ""
	}
	// The name of an organization holds only letters and digits.
	if strings.ContainsAny(parts[0], "-.") {
		return parts[1] + "." + parts[0]
	}
	return parts[0] + "-" + parts[1]
}
