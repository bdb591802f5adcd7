// Package reason names the reasons and codes that Trouve reports: the reason of
// a failed call or step, and the code of a diagnostic or notice.
//
// A name never changes its meaning, and more may be added. The constants are
// untyped, so they compare directly with the strings in the API's messages.
package reason

//go:generate go run ./internal/genpage
