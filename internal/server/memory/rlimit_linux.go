package memory

import "syscall"

// dataLimit returns RLIMIT_DATA, which on Linux counts all writable memory.
func dataLimit() (uint64, error) {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit)
	return limit.Cur, err
}
