package snowflake

import (
	"net/url"
	"strings"

	"github.com/trouve-sql/trouve/internal/config/envfile"
)

// QueryURL returns the Snowsight page of a query, or "" if the login does not
// say where the account's pages are.
func QueryURL(login envfile.Login, queryID string) string {
	if login.Host != "" && !strings.Contains(login.Host, ".snowflakecomputing.") {
		return ""
	}
	group, account := login.Region, login.AccountLocator
	if group == "" || account == "" {
		if locator, region, ok := strings.Cut(login.Account, "."); ok {
			group, account = region, locator
		} else if organization, name, ok := strings.Cut(login.Account, "-"); ok {
			group, account = organization, name
		} else {
			account = login.Account
		}
	}
	if group == "" {
		return ""
	}
	return "https://app.snowflake.com/" + url.PathEscape(group) + "/" + url.PathEscape(account) +
		"/#/compute/history/queries/" + url.PathEscape(queryID) + "/detail"
}
