// Package e2e tests Trouve from outside: the built programs, the public client,
// the commands in the manual and the files in deploy/.
package e2e
