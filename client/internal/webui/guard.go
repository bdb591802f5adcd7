package webui

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// The page loads only its own files, and the browser refuses to parse any string
// as HTML. The one Trusted Types policy names the script of the layout worker.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types layout"

// Hosts says which Host headers are answered, besides localhost and loopback
// addresses. Without that check, a web site could point its own name at this
// machine and read the project.
type Hosts struct {
	// Names are further host names, without ports.
	Names []string
	// AnyAddress admits every IP address, for a server that listens beyond loopback.
	AnyAddress bool
}

func (h Hosts) admit(hostport string) bool {
	host := (&url.URL{Host: hostport}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return h.AnyAddress || address.IsLoopback()
	}
	is := func(name string) bool { return strings.EqualFold(name, host) }
	return is("localhost") || slices.ContainsFunc(h.Names, is)
}

// guard sets the headers that confine the page, and refuses the requests that
// another site may have made.
func guard(hosts Hosts, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		switch {
		case !hosts.admit(r.Host):
			http.Error(w, "trouve docs does not answer to this host name: use localhost, or give the name as --host",
				http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/api/") && isForeign(r):
			http.Error(w, "trouve docs gives its data only to its own page", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isForeign reports whether a browser says that another origin made the request.
// That origin could not read the answer, but it could have the project's Python
// run.
func isForeign(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return site == "cross-site" || site == "same-site"
}
