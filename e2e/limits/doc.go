// Package limits tests, from outside, that input past a stated limit is refused
// by name, and by a process whose memory is capped.
package limits
